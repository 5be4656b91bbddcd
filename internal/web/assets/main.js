// The page looks at the lab twice a second and after each action, which also finds it again after a restart.
import { showCharts } from "./charts.js";
import { forgetDrawing, showChassis, startChassis } from "./chassis.js";
import { showConsole } from "./console.js";
import { byID, changes, find, html, onSubmit } from "./dom.js";
import { forgetEvents, showEvents } from "./events.js";
import { forgetExercise, showExercise } from "./exercise.js";
import { showSelection } from "./inspector.js";
import { Refusal, act, get, refresh, say } from "./lab.js";
import { showMap, startMap } from "./map.js";
import { showTab, startTabs } from "./tabs.js";
import { showTools } from "./tools.js";

const pauseMilliseconds = 500;
const chassisChoice = find("#chassis", HTMLSelectElement);
const ambient = find("#ambient input", HTMLInputElement);
const search = find("#find input", HTMLInputElement);
const restarted = changes(), chassisListChanged = changes(), ambientChanged = changes(), exerciseBegan = changes();
let selected = "";

/** @param {string} name */
function select(name) {
  selected = name;
  const chassis = [...chassisChoice.options].find(({ value }) => name === value || name.startsWith(`${value}/`));
  if (chassis) chassisChoice.value = chassis.value;
  say("");
  refresh();
}

/** @param {Status} status */
function showStatus(status) {
  const alarms = status.chassis.reduce((sum, chassis) => sum + chassis.alarms, 0);
  document.title = `${status.lab} - isrsim`;
  byID("lab-name").textContent = status.lab;
  byID("summary").textContent = [
    `${status.active_hosts} of ${status.hosts} hosts Active`, status.settled ? "settled" : status.clock === "manual" ? "busy, but the clock is paused" : "busy",
    alarms ? `⚠ alarms: ${alarms}` : "no alarms",
  ].join(" · ");
  byID("time").textContent = status.time.slice(0, 19).replace("T", " ");
  for (const button of byID("clock").querySelectorAll("[data-clock]")) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-clock") === status.clock));
  }
  if (ambientChanged(status.ambient_celsius)) ambient.value = String(status.ambient_celsius);
  if (chassisListChanged(status.chassis.map(({ name, model }) => [name, model]))) {
    chassisChoice.replaceChildren(...status.chassis.map(({ name, model }) => html("option", { value: name }, `${name} (${model})`)));
    selected = "";
  }
}

/** @param {string} chassis @returns {Promise<Scene>} */
async function fetchScene(chassis) {
  return {
    view: await get("/v1/chassis", { chassis }),
    leds: await get("/v1/leds", { target: chassis }),
    sensors: await get("/v1/sensors", { target: chassis }),
  };
}

async function look() {
  /** @type {Status} */
  const status = await get("/v1/status");
  if (restarted(status.started)) {
    forgetEvents();
    forgetDrawing();
    forgetExercise();
    say("");
    selected = "";
  }
  if (exerciseBegan(status.exercise && status.started) && status.exercise) {
    forgetEvents();
    showTab("exercise-view");
  }
  showStatus(status);
  const visible = (/** @type {string} */ id) => !byID(id).hidden;
  const chassis = chassisChoice.value, scene = chassis ? await fetchScene(chassis) : undefined;
  if (scene) {
    await showChassis(scene, selected);
    showConsole(chassis, scene.view.slots.some((slot) => slot.kind === "management"));
    if (visible("charts-view")) showCharts(await get("/panel/trends", { chassis }));
  }
  await showSelection(scene, selected || chassis, select);
  if (visible("map-view")) await showMap();
  if (visible("events-view")) await showEvents();
  if (visible("tools-view")) await showTools();
  if (visible("exercise-view")) await showExercise(status.exercise);
}

async function watch() {
  for (;;) {
    const changed = new Promise((resolve) => addEventListener("lab-changed", resolve, { once: true }));
    try {
      if (!document.hidden) await look();
      byID("offline").hidden = true;
    } catch (error) {
      // Only a failed fetch is expected here; anything else is a bug, and must show as one.
      const unreachable = error instanceof TypeError && /fetch|network|load failed/i.test(error.message);
      if (!unreachable && !(error instanceof Refusal)) reportError(error);
      byID("offline").textContent = error instanceof Refusal ? error.message : "The lab is not answering. This page reconnects when it is back.";
      byID("offline").hidden = false;
    }
    await Promise.race([changed, new Promise((resolve) => setTimeout(resolve, pauseMilliseconds))]);
    refresh(); // uses up the listener
  }
}

for (const button of byID("clock").querySelectorAll("[data-clock]")) {
  button.addEventListener("click", () => act("/v1/clock", { clock: button.getAttribute("data-clock") }));
}
byID("advance").addEventListener("click", () => act("/v1/advance", { by: "5m" }));
onSubmit(find("#ambient", HTMLFormElement), (field) => void act("/v1/ambient", { celsius: Number(field("celsius")) }));
chassisChoice.addEventListener("change", () => select(chassisChoice.value));

/** @param {string} prefix @returns {Promise<string[]>} */
const namesFrom = (prefix) => get("/v1/names", { prefix, kinds: "chassis,host,part,port,chip-port" }).catch(() => []);
search.addEventListener("input", async () => {
  byID("names").replaceChildren(...(await namesFrom(search.value)).slice(0, 50).map((value) => html("option", { value })));
});
onSubmit(find("#find", HTMLFormElement), async (field) => {
  const typed = field("name");
  select((await namesFrom(typed)).find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed);
  showTab("chassis-view");
});

startTabs();
startChassis(select);
startMap(select);
void watch();
