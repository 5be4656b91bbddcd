// The lab pushes its LEDs and word of each event. The page then looks at the rest, as it does after
// each action and once a second, for the clock and the readings, and to find the lab again after a restart.
import { showCharts } from "./charts.js";
import { forgetDrawing, lookAt, showChassis, startChassis } from "./chassis.js";
import { forgetConsoles, showConsole } from "./console.js";
import { byID, changes, find, html, onSubmit } from "./dom.js";
import { showEvents } from "./events.js";
import { announceExercise, forgetExercise, showExercise } from "./exercise.js";
import { showSelection } from "./inspector.js";
import { Refusal, act, explain, get, refresh, say } from "./lab.js";
import { showMap, startMap } from "./map.js";
import { forgetAll, keep, recall } from "./memory.js";
import { showTab, startTabs } from "./tabs.js";
import { showTimeline, wentBack } from "./timeline.js";
import { forgetTools, showTools } from "./tools.js";

const restMilliseconds = 1000, stirMilliseconds = 200;
const chassisChoice = find("#chassis", HTMLSelectElement);
const ambient = find("#ambient input", HTMLInputElement);
const search = find("#find input", HTMLInputElement);
const chassisListChanged = changes(), ambientChanged = changes();
let selected = recall("selected", ""), started = recall("started", "");
/** The chassis that have alarms. @type {string[]} */
let alarmed = [];

/** @param {string} name */
function showChassisOf(name) {
  const chassis = [...chassisChoice.options].find(({ value }) => name === value || name.startsWith(`${value}/`));
  if (chassis) chassisChoice.value = chassis.value;
}

/** @param {string} name */
function select(name) {
  keep("selected", (selected = name));
  showChassisOf(name);
  say("");
  refresh();
}

/** @param {API.LabStatus} status */
function showStatus(status) {
  const alarms = status.chassis.reduce((sum, chassis) => sum + chassis.alarms, 0);
  // An exercise's lab is named after its cause.
  const lab = (status.seat ? `${status.seat}: ` : "") + (status.exercise ? "exercise" : status.lab);
  document.title = `${lab} - isrsim`;
  document.body.classList.toggle("exercise", status.exercise);
  byID("lab-name").textContent = lab;
  byID("health").textContent = [
    `${status.active_hosts} of ${status.hosts} hosts Active`, status.settled ? "settled" : status.clock === "manual" ? "busy, but paused" : "busy",
    // During an exercise the alarms are for the trainee to find.
    ...(status.exercise ? [] : [alarms ? "" : "no alarms"]),
  ].join(" · ");
  alarmed = status.chassis.filter((chassis) => chassis.alarms > 0).map(({ name }) => name);
  byID("alarms").textContent = alarmed.length ? `⚠ alarms: ${alarms}` : "";
  byID("alarms").hidden = alarmed.length === 0;
  byID("time").textContent = status.time.slice(0, 19).replace("T", " ");
  for (const button of byID("clock").querySelectorAll("[data-clock]")) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-clock") === status.clock));
  }
  if (ambientChanged(status.ambient_celsius)) ambient.value = String(status.ambient_celsius);
  const choices = status.chassis.map(({ name, model, login }) => [name, `${name} (${model}${login ? ", console" : ""})`]);
  if (chassisListChanged(choices)) {
    chassisChoice.replaceChildren(...choices.map(([value, label]) => html("option", { value }, label)));
    showChassisOf(selected);
  }
}

/** Drops what the page holds of the lab before. @param {API.LabStatus} status */
async function meetNewLab(status) {
  forgetAll();
  forgetConsoles();
  forgetTools();
  forgetExercise();
  chassisListChanged(null);
  say("", false, "timeline-outcome");
  selected = search.value = "";
  if (status.exercise) await announceExercise();
}

async function look() {
  const status = await get("/v1/status");
  if (status.started !== started) {
    if (!wentBack()) await meetNewLab(status);
    keep("started", (started = status.started));
    forgetDrawing();
    say("");
  }
  showStatus(status);
  const visible = (/** @type {string} */ id) => !byID(id).hidden;
  const chassis = chassisChoice.value, scene = chassis ? await lookAt(chassis, status.exercise) : undefined;
  if (scene) {
    await showChassis(scene, selected);
    showConsole(chassis, status.chassis.find(({ name }) => name === chassis)?.login);
    if (visible("charts-view")) showCharts(await get("/panel/trends", { chassis }));
  }
  await showSelection(scene, selected || chassis, select);
  if (visible("map-view")) await showMap(selected);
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
    const [changed, stirred] = ["lab-changed", "lab-stirred"].map((name) => new Promise((resolve) => addEventListener(name, resolve, { signal: round.signal })));
    try {
      if (!document.hidden) await look();
      byID("offline").hidden = true;
    } catch (error) {
      // Only a failed fetch is expected here; anything else is a bug, and must show as one.
      const unreachable = error instanceof TypeError && /fetch|network|load failed/i.test(error.message);
      if (!unreachable && !(error instanceof Refusal)) reportError(error);
      byID("offline").textContent = error instanceof Refusal && error.status < 500 ? error.message : "The lab is not answering. This page reconnects when it is back.";
      byID("offline").hidden = false;
    }
    await Promise.race([changed, Promise.all([stirred, pause(stirMilliseconds)]), pause(restMilliseconds)]);
    round.abort();
  }
}

for (const button of byID("clock").querySelectorAll("button")) {
  const { clock, advance: by } = button.dataset;
  button.addEventListener("click", () => (clock ? act("/v1/clock", { clock }) : by ? act("/v1/advance", { by }) : act("/v1/wait", {})));
}
onSubmit(find("#ambient", HTMLFormElement), (field) => void act("/v1/ambient", { celsius: Number(field("celsius")) }));
chassisChoice.addEventListener("change", () => select(chassisChoice.value));
// Each click goes on to the next chassis that has any.
byID("alarms").addEventListener("click", () => select(alarmed[(alarmed.indexOf(selected) + 1) % alarmed.length]));

search.addEventListener("input", async () => {
  const names = await get("/v1/names", { prefix: search.value, kinds: "chassis,host,part,port,chip-port" }).catch(() => []);
  byID("names").replaceChildren(...names.slice(0, 50).map((value) => html("option", { value })));
});
onSubmit(find("#find", HTMLFormElement), async (field) => {
  // Tools print a LID as a bare number.
  const typed = field("name"), name = typed.replace(/^(?:lid[ :]*)?(\d+)(?:[ /]+(?:port +)?(\d+))?$/i, (_, lid, port) => `lid:${lid}${port ? `/${port}` : ""}`);
  try {
    select((await get("/panel/find", { target: name })).name);
  } catch (error) {
    // The selection knows sensors and LEDs too, and says so if it is neither.
    if (/^(lid:|0x)/i.test(name)) return say(explain(error), true);
    select(typed);
  }
  if (byID("map-view").hidden) showTab("chassis-view");
});

startTabs();
startChassis(select);
startMap(select);
void watch();
