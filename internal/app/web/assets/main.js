// The lab pushes its LEDs and word of each event. The page then looks at the rest, as it does after
// each action and once a second, for the clock and the readings, and to find the lab again after a restart.
import { showBays } from "./bays.js";
import { showCharts } from "./charts.js";
import { lookAt, showChassis, startChassis } from "./chassis.js";
import { forgetConsoles, showConsole } from "./console.js";
import { byID, changes, find, html, onShow, onSubmit, suggests } from "./dom.js";
import { showEvents } from "./events.js";
import { announceExercise, forgetExercise, showExercise } from "./exercise.js";
import { forgetSelection, showSelection } from "./inspector.js";
import { Refusal, explain, get, refresh, say } from "./lab.js";
import { showMap, startMap } from "./map.js";
import { forgetAll, keep, recall } from "./memory.js";
import { showTab, startTabs, uncover } from "./tabs.js";
import { showTimeline } from "./timeline.js";
import { forgetTools, showTools } from "./tools.js";
import { showTopBar } from "./topbar.js";

const restMilliseconds = 1000, eventMilliseconds = 200;
const chassisChoice = find("#chassis", HTMLSelectElement);
const search = find("#find input", HTMLInputElement);
const chassisListChanged = changes();
let selected = recall("selected", ""), started = recall("started", "");
/** Counts the selections, since the page turns to each just once. */
let selections = 0, turnedTo = -1;
/** The chassis that have alarms. @type {string[]} */
let alarmed = [];

/** @param {string} name */
function select(name) {
  selected = name;
  keep("selected", selected);
  selections++;
  say(onShow(byID("inspector")) ? "" : `${name} is selected. Its readings and actions are on show while no other pane is maximised.`);
  refresh();
}

/** @param {API.LabStatus} status */
function listChassis(status) {
  alarmed = status.chassis.filter((chassis) => chassis.alarms > 0).map(({ name }) => name);
  const choices = status.chassis.map(({ name, model, login }) => [name, `${name} (${model}${login ? ", console" : ""})`]);
  if (!chassisListChanged(choices)) return;
  chassisChoice.replaceChildren(...choices.map(([value, label]) => html("option", { value }, label)));
  turnedTo = -1;
}

/** Finds what is selected, and turns to its chassis if it is new. A refusal says why it is gone, as when its board has been pulled. */
async function locate() {
  const name = selected || chassisChoice.value, number = selections, isNew = number !== turnedTo;
  const found = await get("/panel/find", { name }).catch((error) => {
    if (error instanceof Refusal && error.status < 500) return error;
    throw error;
  });
  if (isNew && number === selections && !(found instanceof Refusal) && found.chassis) chassisChoice.value = found.chassis;
  turnedTo = number;
  return { name, found, isNew, drawn: found instanceof Refusal ? "" : found.drawn ?? "" };
}

/** Drops what the page holds of the lab before. A rewind leaves the lab the same. */
function forgetLab() {
  forgetAll();
  forgetConsoles();
  forgetTools();
  forgetExercise();
  forgetSelection();
  find("#question", HTMLDialogElement).close();
  chassisListChanged(null);
  say("");
  say("", false, "timeline-outcome");
  selected = search.value = "";
}

async function look() {
  const status = await get("/v1/status");
  if (status.started !== started) {
    // A page that has only just been opened has nothing to forget, and its user may be typing already.
    if (started) forgetLab();
    if (status.exercise) await announceExercise();
    started = status.started;
    keep("started", started);
  }
  showTopBar(status);
  listChassis(status);
  const visible = (/** @type {string} */ id) => !byID(id).hidden;
  const { name, found, isNew, drawn } = await locate();
  const chassis = chassisChoice.value, scene = chassis ? await lookAt(chassis, status.exercise) : undefined;
  const hasBays = scene?.slots.some(({ kind }) => kind === "server");
  byID("bays-tab").hidden = !hasBays;
  if (!hasBays && visible("bays-view")) showTab("chassis-view");
  if (scene) {
    await showChassis(scene, drawn, isNew);
    showConsole(chassis, status.chassis.find((each) => each.name === chassis)?.login);
    if (visible("charts-view")) showCharts(await get("/panel/trends", { chassis }));
    if (visible("bays-view")) await showBays(chassis, name, select);
  }
  await showSelection(scene, name, found, select);
  if (visible("map-view")) await showMap(name, drawn);
  if (visible("events-view")) await showEvents();
  if (visible("tools-view")) await showTools();
  if (visible("exercise-view")) await showExercise(status.exercise);
  if (visible("timeline-view")) await showTimeline();
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function watch() {
  for (;;) {
    const round = new AbortController();
    const [changed, hadEvent] = ["lab-changed", "lab-event"].map((name) => new Promise((resolve) => addEventListener(name, resolve, { signal: round.signal })));
    try {
      // A look that began at one lab and ended at the next is refused, and only needs to begin again.
      if (!document.hidden) await look().catch((error) => (error instanceof Refusal ? look() : Promise.reject(error)));
      byID("offline").hidden = true;
    } catch (error) {
      // Only a failed fetch is expected here; anything else is a bug, and must show as one.
      const unreachable = error instanceof TypeError && /fetch|network|load failed/i.test(error.message);
      if (!unreachable && !(error instanceof Refusal)) reportError(error);
      byID("offline").textContent = error instanceof Refusal && error.status < 500 ? error.message : "The lab is not answering. This page reconnects when it is back.";
      byID("offline").hidden = false;
    }
    await Promise.race([changed, Promise.all([hadEvent, pause(eventMilliseconds)]), pause(restMilliseconds)]);
    round.abort();
  }
}

chassisChoice.addEventListener("change", () => select(chassisChoice.value));
// Each click goes on to the next chassis that has any.
byID("alarms").addEventListener("click", () => {
  uncover("inspector");
  select(alarmed[(alarmed.indexOf(selected) + 1) % alarmed.length]);
});

suggests(search, (prefix) => get("/v1/names", { prefix, kinds: "chassis,host,part,port,chip-port" }));
onSubmit(find("#find", HTMLFormElement), async (field) => {
  // Tools print a LID as a bare number.
  const name = field("name").replace(/^(\d+)(?:[ /]+(?:port +)?(\d+))?$/i, (_, lid, port) => `lid:${lid}${port ? `/${port}` : ""}`);
  if (!name) return;
  try {
    select((await get("/panel/find", { name, chassis: chassisChoice.value })).name);
    if (!byID("charts-view").hidden) showTab("chassis-view");
  } catch (error) {
    say(explain(error), true);
  }
});

startTabs();
startChassis(select);
startMap(select);
void watch();
