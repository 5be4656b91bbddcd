// What is selected: its readings, and what can be done to it.
import { byID, changes, html, onSubmit, refill } from "./dom.js";
import { Refusal, act, get } from "./lab.js";

/** @typedef {import("./chassis.js").Scene} Scene */
/** @typedef {[term: string, value: string, selectable?: string]} Fact */
/**
 * A button, with the inputs that fill in the rest of its request.
 * @typedef {{label: string, run: (answer: string) => unknown, ask?: Question}} Action
 * @typedef {{label: string, choices?: string[], initial?: string}} Question
 * @typedef {{facts: Fact[], actions: Action[]}} Details
 */

const nameChanged = changes(), actionsChanged = changes(), factsChanged = changes();
const heading = byID("selected");

/** Takes the focus from a button, where the next Enter would act on something that the user did not choose. */
export function forgetSelection() {
  if (byID("actions").contains(document.activeElement)) heading.focus();
}

/** @param {Scene | undefined} scene @param {string} name @param {API.Finding | Refusal} found @param {(name: string) => void} select */
export async function showSelection(scene, name, found, select) {
  const { facts, actions } = await describe(scene, found);
  if (nameChanged(name)) {
    forgetSelection();
    refill(heading, trail(name, select), heading);
  }
  if (factsChanged(facts)) {
    refill(byID("facts"), facts.map(([term, value, other]) =>
      html("div", {}, html("dt", {}, term), html("dd", {}, value, other ? link(other, other, select) : ""))), heading);
  }
  if (actionsChanged([name, actions])) refill(byID("actions"), actions.map(form), heading);
}

/** A name whose leading parts lead up to the board and the chassis. @param {string} name @param {(name: string) => void} select */
function trail(name, select) {
  return name.split("/").flatMap((step, index, steps) => {
    if (index === steps.length - 1 || /^chip\d+$/.test(step)) return index === steps.length - 1 ? [step] : [step, "/"];
    return [link(step, steps.slice(0, index + 1).join("/"), select), "/"];
  });
}

/** @param {string} text @param {string} name @param {(name: string) => void} select */
export function link(text, name, select) {
  const button = html("button", { class: "link" }, text);
  button.addEventListener("click", () => select(name));
  return button;
}

/** @param {Action} action */
function form({ label, run, ask }) {
  const fields = [];
  if (ask?.choices) {
    fields.push(html("select", { name: "answer", "aria-label": ask.label }, ...ask.choices.map((choice) => html("option", {}, choice))));
  } else if (ask) {
    fields.push(html("input", { name: "answer", "aria-label": ask.label, placeholder: ask.label, value: ask.initial ?? "", size: ask.initial ? 3 : 12, required: "" }));
  }
  const button = html("button", { "data-action": label }, label);
  return onSubmit(html("form", {}, button, ...fields), (field) => void run(field("answer")));
}

/** @param {Refusal} refusal @returns {Details} */
const gone = ({ message }) => ({ facts: [["Not found", message]], actions: [] });

/** @param {Scene | undefined} scene @param {API.Finding | Refusal} found @returns {Promise<Details>} */
async function describe(scene, found) {
  if (found instanceof Refusal) return gone(found);
  const { subject: name, kind } = found;
  const slot = scene?.slots.find((candidate) => candidate.name === name);
  const jack = scene?.slots.flatMap((candidate) => candidate.jacks ?? []).find((candidate) => candidate.name === name);
  if (scene?.name === name) return chassisDetails(scene, slot);
  if (scene && slot) return { facts: [...partFacts(slot), ...indicators(scene, name)], actions: partActions(slot) };
  if (scene && jack) return { facts: [["Cable", jack.plugged ? "plugged in" : "none"], ...indicators(scene, name)], actions: [plugging(name, jack.plugged, "")] };
  try {
    return kind === "host" ? await hostDetails(found, scene) : await portDetails(name);
  } catch (error) {
    if (error instanceof Refusal) return gone(error);
    throw error;
  }
}

/** @param {Scene} scene @param {API.SlotView | undefined} base @returns {Details} */
function chassisDetails(scene, base) {
  const { name: target, title, alarms, sensors } = scene;
  /** @type {Fact[]} */
  const alarmFacts = alarms.map(({ source, text }) => ["⚠ Alarm", `${text}: `, source]);
  if (alarms.length === 0 && sensors) alarmFacts.push(["Alarms", "none"]);
  return {
    facts: [["Model", title], ...alarmFacts, ...indicators(scene, target)],
    actions: [...(base ? partActions(base) : []), ...powerActions(target), { label: "Clean intake", run: () => act("/v1/clean", { target }) }],
  };
}

/** @param {API.SlotView} slot @returns {Fact[]} */
function partFacts({ model, serial, condition, corded, host }) {
  /** @type {Fact[]} */
  const facts = model ? [["Model", model], ["Serial", serial ?? ""], ["State", condition]] : [["State", condition]];
  if (corded !== undefined) facts.push(["Cord", corded ? "plugged in" : "out"]);
  if (host) facts.push(["Host", "", host]);
  return facts;
}

/** What is directly on something, by the rest of its name. @template T @param {Record<string, T>} all @param {string} owner @returns {[string, T][]} */
const ownedBy = (all, owner) => Object.entries(all).flatMap(([name, value]) => {
  const rest = name.slice(owner.length + 1);
  return name.startsWith(`${owner}/`) && !rest.includes("/") ? [[rest, value]] : [];
});

/** @param {Record<string, API.LED>} leds @param {string} owner @returns {Fact[]} */
const inWords = (leds, owner) => ownedBy(leds, owner).map(([name, { color, state }]) => [`${name} LED`, state === "off" ? "○ off" : `${state === "on" ? "● on" : "◐ blinking"}, ${color}`]);

/** @param {Scene} scene @param {string} owner @returns {Fact[]} */
const indicators = ({ sensors = {}, leds }, owner) => [
  ...ownedBy(sensors, owner).map(([name, { value, unit, state }]) => /** @type {Fact} */ ([name, `${value} ${unit === "C" ? "°C" : unit}, ${state}`])),
  ...inWords(leds, owner),
];

/** @param {string} part @param {string} button @returns {Action[]} */
function pressing(part, button) {
  const target = `${part}/${button}`, press = { label: `Press ${button}`, run: () => act("/v1/press", { target }) };
  /** @param {string} initial @returns {Action} */
  const holding = (initial) => ({ label: `Hold ${button} for`, run: (hold) => act("/v1/press", { target, hold }), ask: { label: "How long", initial } });
  if (button === "latch" || button === "uid") return [press];
  // A press asks a blade to shut down, and holding on cuts its power.
  return button === "power" ? [press, holding("5s")] : [holding("3s")];
}

/** @param {API.SlotView} slot @returns {Action[]} */
function partActions({ name: target, kind, model, condition, accepts, fixed, corded, buttons = [] }) {
  const actions = buttons.flatMap((button) => pressing(target, button));
  if (condition === "badly-seated") actions.push({ label: "Push home", run: () => act("/v1/insert", { target }) });
  if (model && !fixed) actions.push({ label: "Pull", run: () => act("/v1/pull", { target }) }, replacing("Replace", target));
  if (!model) {
    actions.push(
      { label: "Insert", run: () => act("/v1/insert", { target }) },
      { label: "Insert partly", run: () => act("/v1/insert", { target, partly: true }) },
      { label: "Fit new", run: (chosen) => act("/v1/insert", { target, model: chosen }), ask: { label: "Model", choices: accepts } },
      { label: "Fit the one from", run: async (from) => act("/v1/insert", { target, from: await beside(target, from) }), ask: { label: "slot" } });
    if (kind === "server") actions.push({ label: "Move its adapter to mezzanine", run: (slot) => act("/v1/mezzanine", { target, slot: Number(slot) }), ask: { label: "Mezzanine slot", choices: ["2", "1"] } });
  }
  if (corded !== undefined) actions.push(plugging(target, corded, " cord"));
  return actions;
}

/**
 * Reads a name as someone means it who stands at a part or port: a bare number is a port of that board, and a place is in that chassis.
 * What is not found stays as it was typed, for the action to refuse.
 * @param {string} here @param {string} typed
 */
async function beside(here, typed) {
  const owner = await get("/panel/find", { name: here }).catch(() => undefined), socket = owner?.drawn ?? "";
  if (/^\d+$/.test(typed) && /\/\d+$/.test(socket)) return socket.replace(/\d+$/, typed);
  const found = await get("/panel/find", { name: typed, chassis: owner?.chassis ?? "" }).catch(() => undefined);
  return found?.name.includes("/") ? found.name : typed;
}

/** @param {string} label @param {string} target @returns {Action} */
const replacing = (label, target) => ({ label, run: () => act("/v1/replace", { target }) });

/** @param {string} target @param {boolean} plugged @param {string} what @returns {Action} */
const plugging = (target, plugged, what) => ({ label: (plugged ? "Unplug" : "Plug") + what, run: () => act(plugged ? "/v1/unplug" : "/v1/plug", { target }) });

/** @param {string} target @returns {Action[]} */
const powerActions = (target) => /** @type {const} */ (["off", "on", "cycle"]).map((action) => ({ label: `Power ${action}`, run: () => act("/v1/power", { target, action }) }));

/** What only the port's chip can tell. @param {API.PortView} port @returns {Promise<Fact[]>} */
async function chipFacts(port) {
  const counted = Object.entries(port.counters).filter(([, count]) => count > 0);
  // A bad link may be counted at its other end alone.
  const far = port.peer ? (await get("/panel/port", { target: port.peer })).inside : undefined;
  const farErrors = Object.entries(far?.counters ?? {}).filter(([name, count]) => count > 0 && !/Data|Packets|Wait/.test(name));
  return [
    ["State", `${port.state}, ${port.physical_state}`],
    ["Link", port.peer ? `${port.width} ${port.speed}` : "none"],
    ...(port.peer && !port.socket ? [/** @type {Fact} */ (["Peer", "", port.peer])] : []),
    ["Chip", `${port.chip}, port ${port.chip_port}, LID ${port.lid}`],
    ["GUID", port.guid],
    ...counted.map(([name, count]) => /** @type {Fact} */ ([name, count.toLocaleString("en")])),
    [counted.length ? "Others" : "Counters", "0"],
    ...farErrors.map(([name, count]) => /** @type {Fact} */ (["Far end", `${count.toLocaleString("en")} ${name}`])),
  ];
}

/** @param {string} name @returns {Promise<Details>} */
async function portDetails(name) {
  const { name: target, socket, plugged, cable_to: far, leds, inside } = await get("/panel/port", { target: name });
  /** @type {Fact} */
  const cable = far ? ["Cable", plugged ? "plugged in; leads to " : "hangs loose; leads to ", far] : ["Cable", plugged ? "its other end is loose" : socket ? "none" : "none: it faces the midplane"];
  const ask = { label: "port" };
  /** @type {Action[]} */
  const actions = [];
  if (plugged || far) actions.push(plugging(target, plugged, ""), replacing("Replace cable", target));
  /** @param {string} label @param {string} end @returns {Action} */
  const moving = (label, end) => ({ label, run: async (to) => act("/v1/move", { target: end, to: await beside(end, to) }), ask });
  if (far) actions.push(moving("Move this end to", target), moving("Move the far end to", far));
  else if (socket) actions.push({ label: plugged ? "Plug its other end into" : "Cable to", run: async (to) => act("/v1/plug", { target, to: await beside(target, to) }), ask });
  return { facts: [cable, ...inWords(leds, target), ...(inside ? await chipFacts(inside) : [])], actions };
}

/** @param {API.Finding} host @param {Scene | undefined} scene @returns {Promise<Details>} */
async function hostDetails({ subject: target, ports = [] }, scene) {
  const [first, ...others] = ports, { facts, actions } = await portDetails(first);
  const bay = scene?.slots.find((slot) => slot.host === target);
  if (bay) facts.unshift(["Bay", "", bay.name]);
  for (const port of others) facts.push(["Other port", "", port]);
  return { facts, actions: [...powerActions(target), replacing("Replace adapter", target), ...actions] };
}
