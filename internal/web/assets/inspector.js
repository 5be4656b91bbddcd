// What is selected: its readings, and what can be done to it.
import { byID, changes, html, onSubmit } from "./dom.js";
import { Refusal, act, get } from "./lab.js";

/** @typedef {[term: string, value: string, selectable?: string]} Fact */
/**
 * A button, with the inputs that fill in the rest of its request.
 * @typedef {{label: string, path: string, body: object, ask?: Question}} Action
 * @typedef {{field: string, label: string, choices?: string[], initial?: string}} Question
 * @typedef {{facts: Fact[], actions: Action[]}} Details
 */

const nameChanged = changes(), actionsChanged = changes(), factsChanged = changes();

/** @param {Scene | undefined} scene @param {string} name @param {(name: string) => void} select */
export async function showSelection(scene, name, select) {
  const { facts, actions } = await describe(scene, name);
  if (nameChanged(name)) byID("selected").replaceChildren(...trail(name, select));
  if (factsChanged(facts)) {
    const hadFocus = byID("facts").contains(document.activeElement);
    byID("facts").replaceChildren(...facts.map(([term, value, other]) =>
      html("div", {}, html("dt", {}, term), html("dd", {}, value, other ? link(other, other, select) : ""))));
    if (hadFocus) byID("facts").querySelector("button")?.focus();
  }
  if (actionsChanged(actions)) {
    const hadFocus = byID("actions").contains(document.activeElement);
    byID("actions").replaceChildren(...actions.map(form));
    if (hadFocus) byID("actions").querySelector("button")?.focus();
  }
}

/** A name whose leading parts lead up to the board and the chassis. @param {string} name @param {(name: string) => void} select */
function trail(name, select) {
  return name.split("/").flatMap((step, index, steps) => {
    if (index === steps.length - 1 || /^chip\d+$/.test(step)) return index === steps.length - 1 ? [step] : [step, "/"];
    return [link(step, steps.slice(0, index + 1).join("/"), select), "/"];
  });
}

/** @param {string} text @param {string} name @param {(name: string) => void} select */
function link(text, name, select) {
  const button = html("button", {}, text);
  button.addEventListener("click", () => select(name));
  return button;
}

/** @param {Action} action */
function form({ label, path, body, ask }) {
  const fields = [];
  if (ask?.choices) {
    fields.push(html("select", { name: ask.field, "aria-label": ask.label }, ...ask.choices.map((choice) => html("option", {}, choice))));
  } else if (ask) {
    fields.push(html("input", { name: ask.field, "aria-label": ask.label, placeholder: ask.label, value: ask.initial ?? "", size: ask.initial ? 3 : 12, required: "" }));
  }
  const button = html("button", { "data-action": label }, label);
  return onSubmit(html("form", {}, button, ...fields), (field) => void act(path, ask ? { ...body, [ask.field]: field(ask.field) } : body));
}

/** @param {Scene | undefined} scene @param {string} name @returns {Promise<Details>} */
async function describe(scene, name) {
  const slot = scene?.view.slots.find((candidate) => candidate.name === name);
  const jack = scene?.view.slots.flatMap((candidate) => candidate.jacks ?? []).find((candidate) => candidate.name === name);
  if (scene?.view.name === name) return chassisDetails(scene, slot);
  if (scene && slot) return { facts: [...partFacts(slot), ...indicators(scene, name)], actions: partActions(slot) };
  if (scene && jack) return { facts: [["Cable", jack.plugged ? "plugged in" : "none"], ...indicators(scene, name)], actions: [plugging(name, jack.plugged, "")] };
  // Alarms and events also name fans, sensors and chips, which are worked on through the part that they are on.
  const owner = name.slice(0, name.lastIndexOf("/"));
  if (scene && (Object.hasOwn(scene.sensors, name) || Object.hasOwn(scene.leds, name) || /\/chip\d+$/.test(name))) return describe(scene, owner);
  try {
    return name.includes("/") ? await portDetails(name) : await hostDetails(name);
  } catch (error) {
    if (error instanceof Refusal) return { facts: [["Not found", error.message]], actions: [] };
    throw error;
  }
}

/** @param {Scene} scene @param {SlotView | undefined} base @returns {Details} */
function chassisDetails(scene, base) {
  const { name, title, alarms } = scene.view;
  /** @type {Fact[]} */
  const alarmFacts = alarms.map(({ source, text }) => ["⚠ Alarm", `${source}: ${text}`]);
  return {
    facts: [["Model", title], ...(alarms.length ? alarmFacts : [/** @type {Fact} */ (["Alarms", "none"])]), ...indicators(scene, name)],
    actions: [...(base ? partActions(base) : []), ...powerActions(name), { label: "Clean intake", path: "/v1/clean", body: { target: name } }],
  };
}

/** @param {SlotView} slot @returns {Fact[]} */
function partFacts({ model, serial, condition }) {
  return model ? [["Model", model], ["Serial", serial ?? ""], ["State", condition]] : [["State", condition]];
}

/** The sensors and LEDs that are directly on something. @param {Scene} scene @param {string} owner @returns {Fact[]} */
function indicators({ sensors, leds }, owner) {
  /** @template T @param {Record<string, T>} all @returns {[string, T][]} */
  const own = (all) => Object.entries(all).flatMap(([name, value]) => {
    const rest = name.slice(owner.length + 1);
    return name.startsWith(`${owner}/`) && !rest.includes("/") ? [[rest, value]] : [];
  });
  return [
    ...own(sensors).map(([name, { value, unit, state }]) => /** @type {Fact} */ ([name, `${value} ${unit === "C" ? "°C" : unit}, ${state}`])),
    ...own(leds).map(([name, { color, state }]) => /** @type {Fact} */ ([`${name} LED`, state === "off" ? "○ off" : `${state === "on" ? "● on" : "◐ blinking"}, ${color}`])),
  ];
}

/** @param {SlotView} slot @returns {Action[]} */
function partActions({ name: target, model, condition, accepts, fixed, corded, buttons = [] }) {
  /** @type {Action[]} */
  const actions = buttons.map((button) => (button === "latch"
    ? { label: "Press latch", path: "/v1/press", body: { target: `${target}/latch` } }
    : { label: `Hold ${button} for`, path: "/v1/press", body: { target: `${target}/${button}` }, ask: { field: "hold", label: "How long", initial: "3s" } }));
  if (condition === "badly-seated") actions.push({ label: "Push home", path: "/v1/insert", body: { target } });
  if (model && !fixed) actions.push({ label: "Pull", path: "/v1/pull", body: { target } }, { label: "Replace", path: "/v1/replace", body: { target } });
  if (!model) {
    actions.push(
      { label: "Insert", path: "/v1/insert", body: { target } },
      { label: "Insert partly", path: "/v1/insert", body: { target, partly: true } },
      { label: "Fit new", path: "/v1/insert", body: { target }, ask: { field: "model", label: "Model", choices: accepts } },
      { label: "Fit the one from", path: "/v1/insert", body: { target }, ask: { field: "from", label: "slot" } });
  }
  if (corded !== undefined) actions.push(plugging(target, corded, " cord"));
  return actions;
}

/** @param {string} target @param {boolean} plugged @param {string} what @returns {Action} */
const plugging = (target, plugged, what) => ({ label: (plugged ? "Unplug" : "Plug") + what, path: plugged ? "/v1/unplug" : "/v1/plug", body: { target } });

/** @param {string} target @returns {Action[]} */
const powerActions = (target) => ["off", "on", "cycle"].map((action) => ({ label: `Power ${action}`, path: "/v1/power", body: { target, action } }));

/** @param {string} target @returns {Promise<Details>} */
async function portDetails(target) {
  /** @type {PortView} */
  const port = await get("/v1/port", { target });
  const counted = Object.entries(port.counters).filter(([, count]) => count > 0);
  /** @type {Fact[]} */
  const facts = [
    ["State", `${port.state}, ${port.physical_state}`],
    ["Link", port.peer ? `${port.width} ${port.speed}` : "none"],
    ["Peer", port.peer ? "" : port.cable_to ? "none; its cable leads to " : "none", port.peer ?? port.cable_to],
    ["Chip", `${port.chip}, port ${port.chip_port}, LID ${port.lid}`],
    ["GUID", port.guid],
    ...counted.map(([name, count]) => /** @type {Fact} */ ([name, count.toLocaleString("en")])),
    [counted.length ? "Others" : "Counters", "0"],
  ];
  /** @type {Action[]} */
  const actions = [];
  if (port.plugged || port.cable_to) actions.push(plugging(target, port.plugged, ""), { label: "Replace cable", path: "/v1/replace", body: { target } });
  if (port.socket) actions.push({ label: "Cable to", path: "/v1/plug", body: { target }, ask: { field: "to", label: "port" } });
  return { facts, actions };
}

/** @param {string} target @returns {Promise<Details>} */
async function hostDetails(target) {
  /** @type {Record<string, LED>} */
  const leds = await get("/v1/leds", { target });
  const { facts, actions } = await portDetails(`${target}/1`);
  return {
    facts: [...facts, ...Object.entries(leds).map(([name, { state }]) => /** @type {Fact} */ ([`${name} LED`, state]))],
    actions: [...powerActions(target), { label: "Replace adapter", path: "/v1/replace", body: { target } }, ...actions],
  };
}
