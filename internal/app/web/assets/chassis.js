// The drawing of the chassis on show, kept in step with the lab.
import { byID, find, html, set } from "./dom.js";
import { startHands } from "./hands.js";
import { connect, get, ifAllowed, refresh } from "./lab.js";
import { drawFace } from "./marks.js";
import { present } from "./roving.js";
import { zoomable } from "./zoom.js";

const faces = byID("faces");
const side = find("#side", HTMLSelectElement);
/** The lab's news of the chassis on show. @type {{chassis: string, socket: WebSocket, leds?: Record<string, API.LED>} | undefined} */
let live;
/** Each side of the chassis on show. @type {API.Face[]} */
let sides = [];
let drawn = { sides, side: "" }, partsDrawn = "";

/** @typedef {API.ChassisViews & {leds: Record<string, API.LED>, sensors?: Record<string, API.Reading>}} Scene */

/** All that the page knows of a chassis. @param {string} chassis @param {boolean} exercise @returns {Promise<Scene>} */
export async function lookAt(chassis, exercise) {
  const [view, sensors] = await Promise.all([get("/v1/chassis", { chassis }), exercise ? undefined : ifAllowed(get("/v1/sensors", { target: chassis }))]);
  const owners = view.slots.flatMap((slot) => [slot, ...(slot.ports ?? [])]);
  return { ...view, sensors, leds: Object.fromEntries(owners.flatMap(({ name, leds }) => (leds ?? []).map((led) => [`${name}/${led.name}`, led]))) };
}

/** @param {(name: string) => void} select */
export function startChassis(select) {
  side.addEventListener("change", refresh);
  zoomable(faces);
  startHands(faces, select);
}

/** @param {string} chassis */
function listen(chassis) {
  if (live?.chassis === chassis && live.socket.readyState <= WebSocket.OPEN) return;
  live?.socket.close();
  /** @type {NonNullable<typeof live>} */
  live = { chassis, socket: connect("/panel/live", { chassis }) };
  const opened = live;
  opened.socket.onmessage = ({ data }) => {
    /** @type {{leds?: Record<string, API.LED>}} */
    const { leds } = JSON.parse(data);
    if (leds && live === opened) {
      opened.leds = leds;
      light(leds);
    }
    dispatchEvent(new Event("lab-event"));
  };
}

/** @param {Record<string, API.LED>} leds */
function light(leds) {
  for (const lamp of faces.querySelectorAll("[data-led]")) {
    const led = leds[lamp.getAttribute("data-led") ?? ""];
    set(lamp, "data-state", led?.state ?? "off");
    set(lamp, "data-color", led?.color ?? "");
  }
}

/** @param {API.Face} face @param {string} name @returns {boolean} */
const has = (face, name) => face.marks.some((mark) => mark.name === name || (mark.face !== undefined && has(mark.face, name)));

/** @param {Scene} view @param {string} selected @param {boolean} isNew the selection is to be brought into view */
export async function showChassis(view, selected, isNew) {
  listen(view.name);
  const slots = new Map(view.slots.map((slot) => [slot.name, slot]));
  // The drawing is asked for after the parts, so it may lack one that was out for just that moment.
  const isStale = sides.some(({ marks }) => marks.some(({ draw, name = "", face }) => draw === "slot" && !face !== !slots.get(name)?.model));
  const parts = JSON.stringify([view.name, view.title, view.slots.map((slot) => slot.model)]);
  if (isStale || parts !== partsDrawn) {
    sides = await get("/panel/faces", { chassis: view.name });
    partsDrawn = parts;
  }
  const having = sides.filter((face) => has(face, selected)).map((face) => face.side ?? "both");
  if (isNew && side.value !== "both" && having.length > 0 && !having.includes(side.value)) side.value = having[0];
  if (sides !== drawn.sides || side.value !== drawn.side) redraw(view.name);

  const sockets = new Map(view.slots.flatMap((slot) => slot.ports ?? []).map((port) => [port.name, port]));
  const jacks = new Map(view.slots.flatMap((slot) => slot.jacks ?? []).map((jack) => [jack.name, jack]));
  /** @param {{plugged: boolean, cable_to?: string} | undefined} socket */
  const cabling = (socket) => (socket?.plugged ? "in" : socket?.cable_to ? "loose" : "none");

  for (const element of faces.querySelectorAll("[data-name], [data-port], [data-fan]")) {
    if (!(element instanceof SVGElement)) continue;
    const { name = "", draw, port, fan } = element.dataset;
    if (fan) {
      set(element, "data-turning", String(view.slots.some(({ turning }) => turning?.includes(fan))));
    } else if (port) {
      set(element, "data-cable", cabling(sockets.get(port)));
    } else if (draw === "slot") {
      set(element, "data-condition", slots.get(name)?.condition ?? "");
      set(element, "aria-label", `${name}, ${slots.get(name)?.condition}`);
    } else if (draw === "port") {
      set(element, "data-cable", cabling(sockets.get(name)));
      set(element, "aria-label", `${name}, cable: ${cabling(sockets.get(name))}`);
    } else if (draw === "inlet" || draw === "jack") {
      set(element, "data-cable", slots.get(name)?.corded || jacks.get(name)?.plugged ? "in" : "none");
    }
    element.classList.toggle("selected", selected !== "" && (fan ?? name) === selected);
  }
  // What was pushed is never older than what was asked for.
  light(live?.leds ?? view.leds);
  if (isNew) faces.querySelector(".selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {string} chassis */
function redraw(chassis) {
  drawn = { sides, side: side.value };
  const shown = sides.filter((face) => sides.length === 1 || side.value === "both" || face.side === side.value);
  faces.classList.toggle("stacked", shown.every(({ size: [width, height] }) => height < 0.7 * width));
  const figures = shown.map((face) => html("figure", {}, html("figcaption", {}, `${chassis}, ${face.side}`), drawFace(face)));
  present(faces, () => faces.replaceChildren(...figures));
}
