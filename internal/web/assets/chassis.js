// The drawing of the chassis on show, kept in step with the lab.
import { byID, changes, find, html, set } from "./dom.js";
import { act, get, refresh } from "./lab.js";
import { drawFace } from "./marks.js";
import { present } from "./roving.js";

const faces = byID("faces");
const side = find("#side", HTMLSelectElement);
const partsChanged = changes();

export const forgetDrawing = () => partsChanged(null);

/** @param {(name: string) => void} select */
export function startChassis(select) {
  let pressedAt = 0;
  side.addEventListener("change", refresh);
  faces.addEventListener("pointerdown", (event) => { pressedAt = event.timeStamp; });
  faces.addEventListener("click", (event) => {
    const control = event.target instanceof Element ? event.target.closest("[data-name]") : null;
    const { name = "", draw = "" } = control instanceof SVGElement ? control.dataset : {};
    if (draw !== "latch" && draw !== "button") return select(name);
    select(name.slice(0, name.lastIndexOf("/")));
    // From the keyboard a reset button is only selected: the inspector asks how long to hold it.
    if (draw === "latch") void act("/v1/press", { target: name });
    else if (event.detail > 0) void act("/v1/press", { target: name, hold: `${Math.round(event.timeStamp - pressedAt)}ms` });
  });
}

/** @param {Scene} scene @param {string} selected */
export async function showChassis({ view, leds, sensors }, selected) {
  const fitted = [view.name, view.title, side.value, view.slots.map((slot) => slot.model)];
  if (partsChanged(fitted)) await redraw(view.name).catch((error) => { forgetDrawing(); throw error; });

  const slots = new Map(view.slots.map((slot) => [slot.name, slot]));
  const sockets = new Map(view.slots.flatMap((slot) => slot.ports ?? []).map((port) => [port.name, port]));
  const jacks = new Map(view.slots.flatMap((slot) => slot.jacks ?? []).map((jack) => [jack.name, jack]));
  /** @param {{plugged: boolean, cable_to?: string} | undefined} socket */
  const cabling = (socket) => (socket?.plugged ? "in" : socket?.cable_to ? "loose" : "none");

  for (const element of faces.querySelectorAll("[data-name], [data-led], [data-port], [data-fan]")) {
    if (!(element instanceof SVGElement)) continue;
    const { name = "", draw, led, port, fan } = element.dataset;
    if (led) {
      set(element, "data-state", leds[led]?.state ?? "off");
      set(element, "data-color", leds[led]?.color ?? "");
    } else if (fan) {
      set(element, "data-turning", String(sensors[fan]?.value > 0));
    } else if (port) {
      set(element, "data-cable", cabling(sockets.get(port)));
    } else if (draw === "slot") {
      set(element, "data-condition", slots.get(name)?.condition ?? "");
      set(element, "aria-label", `${name}, ${slots.get(name)?.condition}`);
    } else if (draw === "port") {
      set(element, "data-cable", cabling(sockets.get(name)));
      set(element, "aria-label", `${name}, ${sockets.get(name)?.state}`);
    } else if (draw === "inlet" || draw === "jack") {
      set(element, "data-cable", slots.get(name)?.corded || jacks.get(name)?.plugged ? "in" : "none");
    }
    element.classList.toggle("selected", name === selected);
  }
}

/** @param {string} chassis */
async function redraw(chassis) {
  /** @type {Face[]} */
  const all = await get("/panel/faces", { chassis });
  const shown = all.filter((face) => all.length === 1 || side.value === "both" || face.side === side.value);
  faces.classList.toggle("stacked", shown.every(({ size: [width, height] }) => height < 0.7 * width));
  present(faces, ...shown.map((face) => html("figure", {}, html("figcaption", {}, `${chassis}, ${face.side}`), drawFace(face))));
}
