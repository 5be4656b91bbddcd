// How each kind of mark in a profile's geometry is drawn. Units are millimetres.
import { svg } from "./dom.js";

/** @typedef {API.Mark} Mark */
/** @typedef {API.Face} Face */
/** @typedef {Mark["box"]} Box */

/** @param {string} kind @param {Box} box */
const rect = (kind, [x, y, width, height], rx = 0.8) => svg("rect", { class: kind, x, y, width, height, rx });

/** @param {string} kind @param {Box} box */
const disc = (kind, [x, y, width, height]) => svg("circle", { class: kind, cx: x + width / 2, cy: y + height / 2, r: Math.min(width, height) / 2 });

/** Text that fills a box, and shrinks if it is long. @param {string} text @param {Box} box */
function lettering(text, [x, y, width, height], kind = "") {
  const size = Math.min(height, (1.6 * width) / Math.max(text.length, 1));
  return svg("text", { class: kind, x: x + width / 2, y: y + height / 2, "font-size": size }, text);
}

/** @param {Mark} mark */
function caption({ label, box: [x, y, width, height] }) {
  const size = Math.min(8, height + 0.5);
  return label ? [lettering(label, [x - 20, y + height + 1, width + 40, size])] : [];
}

/** @param {Box} box @param {number} by @returns {Box} */
const inset = ([x, y, width, height], by) => [x + by, y + by, width - 2 * by, height - 2 * by];

/** Something that can be selected or pressed. @param {Mark} mark @param {Element[]} shapes */
function control({ draw, name = "", box }, ...shapes) {
  const attributes = { tabindex: -1, role: "button", "aria-label": name, "data-name": name, "data-draw": draw };
  return svg("g", attributes, svg("title", {}, name), ...shapes, rect("outline", inset(box, -0.5)));
}

/** @param {string} name @param {Box} box */
function led(name, box) {
  const lamp = disc("led", box);
  lamp.dataset.led = name;
  lamp.append(svg("title", {}, name));
  return lamp;
}

/** @param {Mark} mark */
function slot(mark) {
  const { box, face, upright, label = "" } = mark;
  const [x, y] = box;
  const [width, height] = upright ? [box[3], box[2]] : [box[2], box[3]];
  const place = upright ? `translate(${x + box[2]} ${y}) rotate(90)` : `translate(${x} ${y})`;
  const inside = svg("g", { transform: place }, rect("bay", [0, 0, width, height]));
  const group = control(mark, svg("g", { class: "contents" }, inside));
  if (face) {
    const scale = Math.min(width / face.size[0], height / face.size[1]);
    const centre = `translate(${(width - scale * face.size[0]) / 2} ${(height - scale * face.size[1]) / 2}) scale(${scale})`;
    inside.append(rect("plate", [0, 0, width, height]), svg("g", { transform: centre }, ...drawMarks(face)));
    group.querySelector(":scope > .outline")?.setAttribute("pointer-events", "none");
  } else {
    inside.append(lettering(`${label}: empty`, [0, height / 2 - 6, width, 12]));
  }
  return [group];
}

/** @param {Mark} mark */
function port(mark) {
  const { name = "", label = "", box: [x, y, width, height] } = mark;
  const lamp = 0.42 * height;
  /** @type {Box} */
  const socket = [x + lamp + 1.5, y, width - lamp - 2.5, height];
  return [control(mark,
    led(`${name}/physical`, [x, y + 0.3, lamp, lamp]), led(`${name}/logical`, [x, y + height - lamp - 0.3, lamp, lamp]),
    rect("socket", socket, 2), lettering(label, inset(socket, 0.14 * height)))];
}

/** A port's cable runs under its row to the nearer edge of the part. @param {Mark} mark @param {Face} face */
function cable({ name = "", box: [x, y, width, height] }, { size: [faceWidth] }) {
  const start = x + 0.6 * width, side = start < faceWidth / 2 ? -1 : 1, edge = side < 0 ? 0 : faceWidth;
  const sag = 1 + (2 * Math.abs(start - edge)) / (faceWidth / 2);
  const d = `M${start} ${y + height} q0 ${sag} ${5 * side} ${sag} H${edge} q${(4 + 3 * sag) * side} 0 ${(4 + 3 * sag) * side} 12`;
  return svg("path", { class: "cable", d, "data-port": name });
}

/** @param {Mark} mark */
function fan({ name = "", box }) {
  const [x, y, size] = box, r = size / 2;
  const blade = `M0 0 C${0.5 * r} ${-0.3 * r} ${0.5 * r} ${-0.75 * r} ${0.2 * r} ${-0.86 * r} L${-0.25 * r} ${-0.85 * r} Z`;
  const blades = [0, 60, 120, 180, 240, 300].map((angle) => svg("path", { d: blade, transform: `rotate(${angle})` }));
  const rotor = svg("g", { transform: `translate(${x + r} ${y + r})` }, svg("g", { class: "rotor" }, ...blades));
  return [svg("g", { "data-fan": name }, svg("title", {}, name), disc("hole", box), rotor, disc("dark", inset(box, 0.36 * size)), disc("outline", box))];
}

/** @param {Mark} mark */
function rack({ box }) {
  const [, , width, height] = box, units = Math.max(1, Math.round(height / 44.45));
  const holes = Array.from({ length: units }, (_, unit) => [6, width - 14].map((x) => rect("hole", [x, (unit + 0.5) * (height / units) - 2.5, 8, 5], 2.5)));
  return [rect("rack", box, 3), rect("plate", [20, 1, width - 40, height - 2]), ...holes.flat()];
}

/** @type {Record<string, (mark: Mark) => Element[]>} */
const painters = {
  rack, slot, port, fan,
  led: (mark) => [led(mark.name ?? "", mark.box), ...caption(mark)],
  latch: (mark) => {
    const [x, y, width, height] = mark.box;
    return [control(mark, rect("dark", mark.box, 2), rect("red", [x + 1.5, y + 0.32 * height, width - 3, 0.36 * height], 1.5))];
  },
  button: (mark) => [control(mark, disc("metal", mark.box), disc("dark", inset(mark.box, 1.6))), ...caption(mark)],
  jack: (mark) => [control(mark, rect("socket", mark.box)), ...caption(mark)],
  inlet: (mark) => {
    const [x, y, width, height] = mark.box;
    const pins = [0.27, 0.5, 0.73].map((at) => rect("rack", [x + at * width - 1, y + (at === 0.5 ? 0.25 : 0.45) * height, 2, 0.3 * height]));
    return [control(mark, rect("socket", mark.box, 4), ...pins)];
  },
  serial: (mark) => [rect("serial", mark.box, 4), ...caption(mark)],
  name: ({ label = "", box }) => [lettering(label, box, "name")],
  badge: ({ label = "", box }) => [rect("badge", box), lettering(label, inset(box, 0.18 * box[3]))],
  grille: ({ box }) => [rect("grille", box)],
  handle: ({ box }) => [rect("dark", box, box[3] / 2)],
  screw: ({ box }) => [disc("metal", box), rect("dark", [box[0] + 1, box[1] + box[3] / 2 - 0.5, box[2] - 2, 1], 0)],
};

/** @param {Face} face @returns {Element[]} */
function drawMarks(face) {
  const cables = face.marks.filter((mark) => mark.draw === "port").map((mark) => cable(mark, face));
  const [behind, before] = [true, false].map((isRack) => face.marks.filter((mark) => (mark.draw === "rack") === isRack));
  const paint = (/** @type {Mark} */ mark) => painters[mark.draw](mark);
  return [...behind.flatMap(paint), ...cables, ...before.flatMap(paint)];
}

/** @param {Face} face */
export function drawFace(face) {
  const mesh = svg("pattern", { id: "mesh", width: 4.4, height: 4.4, patternUnits: "userSpaceOnUse" }, disc("dark", [0.5, 0.5, 3.4, 3.4]));
  return svg("svg", { viewBox: `-2 -2 ${face.size[0] + 4} ${face.size[1] + 4}`, role: "group", "aria-label": face.side ?? "" }, mesh, ...drawMarks(face));
}
