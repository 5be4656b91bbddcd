// The fabric: chassis as boxes that hold their hosts, and the cables between them as lines.
import { byID, changes, set, svg } from "./dom.js";
import { get } from "./lab.js";
import { present } from "./roving.js";
import { inView, zoomable } from "./zoom.js";

/** @typedef {API.MapLink["health"]} Health */
/** @typedef {API.Mark["box"]} Box */

const view = byID("map");
const drawing = svg("svg", { role: "group", "aria-label": "Map of the fabric" });
/** Each trunk and chassis by all that it shows. Drawing a large map anew for one change would take a second. @type {Map<string, Element>} */
let pieces = new Map();
const mapChanged = changes(), selectionChanged = changes();
const cell = 10, heading = 17, padding = 4, adriftTitle = "no switch";
/** @type {Health[]} */
const worstFirst = ["down", "init", "degraded", "errors", "active", "untold"];
/** @type {Record<Health, string>} */
const words = { active: "Active", errors: "Active", degraded: "Active, below its rate", init: "link only", down: "down", untold: "cabled" };

/** @param {API.MapLink} link */
export const inWords = ({ health, errors }) => words[health] + (errors ? `, with ${errors}` : "");

/** @param {(name: string) => void} select */
export function startMap(select) {
  // However large the fabric, its names can be brought up to a size that is read with ease.
  zoomable(view, () => Math.max(10, drawing.viewBox.baseVal.width / 400));
  view.addEventListener("click", ({ target }) => {
    const name = target instanceof Element && target.closest("[data-name]")?.getAttribute("data-name");
    if (name) select(name);
  });
}

/** @param {string} selected @param {string} drawn what stands for it in a chassis */
export async function showMap(selected, drawn) {
  const map = await get("/panel/map");
  if (mapChanged(map)) draw(map);
  // A selection that is not drawn itself marks the host or the chassis that it is on.
  const standingFor = (/** @type {string} */ name) => [...view.querySelectorAll(`[data-name="${CSS.escape(name)}"], [data-ports~="${CSS.escape(name)}"]`)];
  const marked = [selected, drawn, selected.split("/")[0]].filter(Boolean).map(standingFor).find(({ length }) => length > 0) ?? [];
  for (const item of [...view.querySelectorAll(".selected"), ...marked]) item.classList.toggle("selected", marked.includes(item));
  if (selectionChanged(selected) && !marked.some(inView)) marked[0]?.scrollIntoView({ block: "center", inline: "center" });
}

/** @param {API.FabricMap} map */
function draw({ nodes, trunks, adrift }) {
  // The hosts that no switch has get a box of their own, which has no name.
  const nowhere = { name: "", alarms: 0, hosts: adrift, loose: [], midplane: { links: 0, troubled: [] } };
  const map = { nodes: adrift.length ? [...nodes, nowhere] : nodes, trunks };
  const boxes = arrange(map);
  const [left, top] = [0, 1].map((axis) => Math.min(0, ...boxes.map((box) => box[axis])) - 10);
  const [right, bottom] = [0, 1].map((axis) => Math.max(0, ...boxes.map((box) => box[axis] + box[axis + 2])) + 10);
  const before = pieces, ends = (/** @type {API.MapTrunk} */ { from, to }) => [boxes[from], boxes[to]];
  pieces = new Map();
  /** @param {unknown} shown @param {() => Element} drawAnew */
  const piece = (shown, drawAnew) => {
    const key = JSON.stringify(shown);
    pieces.set(key, before.get(key) ?? drawAnew());
  };
  for (const trunk of map.trunks) piece([trunk, ends(trunk)], () => drawTrunk(trunk, ends(trunk)));
  map.nodes.forEach((node, index) => piece([node, boxes[index]], () => drawNode(node, boxes[index])));
  set(drawing, "viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
  present(view, () => {
    for (const [key, element] of before) if (!pieces.has(key)) element.remove();
    let next = drawing.firstElementChild;
    for (const element of pieces.values()) {
      if (element === next) next = next.nextElementSibling;
      else drawing.insertBefore(element, next);
    }
    if (!drawing.isConnected) view.append(drawing);
  });
}

/** Chassis with more neighbours than theirs have go in the middle, the rest on a ring, and hosts without one below. @param {Omit<API.FabricMap, "adrift">} map @returns {Box[]} */
function arrange({ nodes, trunks }) {
  const neighbours = nodes.map(() => /** @type {number[]} */ ([]));
  for (const { from, to } of trunks) {
    neighbours[from].push(to);
    if (to !== from) neighbours[to].push(from);
  }
  const central = nodes.map((_, index) => neighbours[index].length > 0 && neighbours[index].every((other) => neighbours[other].length < neighbours[index].length));
  /** @type {Box[]} */
  const boxes = nodes.map(({ name, hosts, loose, midplane }) => {
    const marks = hosts.length + loose.length;
    const columns = Math.max(Math.ceil(Math.sqrt(marks / 1.5) / 6) * 6, Math.ceil(0.8 * (name || adriftTitle).length) + 1, midplane.links ? 15 : 0);
    const rows = Math.ceil(marks / columns) + (midplane.links ? 2 : 0);
    return [0, 0, columns * cell + 2 * padding, heading + rows * cell + padding];
  });
  let inside = 0;
  for (const ring of [true, false].map((middle) => boxes.filter((_, index) => nodes[index].name && central[index] === middle))) {
    const widest = Math.max(0, ...ring.map(([, , width, height]) => Math.max(width, height))) + 14;
    const radius = inside === 0 && ring.length <= 1 ? 0 : Math.max((ring.length * widest) / (2 * Math.PI), inside + widest);
    ring.forEach((box, index) => {
      const angle = (2 * Math.PI * index) / ring.length;
      box[0] = 1.25 * radius * Math.sin(angle) - box[2] / 2;
      box[1] = -radius * Math.cos(angle) - box[3] / 2;
    });
    inside = ring.length ? radius + widest / 2 : 0;
  }
  const adrift = boxes.find((_, index) => !nodes[index].name);
  if (adrift) [adrift[0], adrift[1]] = [-adrift[2] / 2, Math.max(0, ...boxes.filter((box) => box !== adrift).map(([, y, , height]) => y + height)) + cell];
  return boxes;
}

/** @param {string} name @param {string} label @param {API.MapLink[]} links @param {Element[]} shapes */
function control(name, label, links, ...shapes) {
  const attributes = { tabindex: -1, role: "button", "aria-label": label, "data-name": name, "data-ports": links.map(({ port }) => port).join(" ") };
  return svg("g", attributes, svg("title", {}, label), ...shapes);
}

/** @param {API.MapLink[]} links */
const worstOf = (links) => [...links].sort((a, b) => worstFirst.indexOf(a.health) - worstFirst.indexOf(b.health))[0];

/** @param {API.MapLink[]} links */
const listed = (links) => links.map((link) => `${link.port}: ${inWords(link)}`).join("\n");

/** @param {API.MapTrunk} trunk @param {Box[]} ends */
function drawTrunk({ links }, ends) {
  const worst = worstOf(links);
  const [[x1, y1], [x2, y2]] = ends.map(([x, y, width, height]) => [x + width / 2, y + height / 2]);
  return control(worst.port, listed(links), links,
    svg("line", { class: "reach", x1, y1, x2, y2 }),
    svg("line", { class: `trunk ${worst.health}`, x1, y1, x2, y2, "stroke-width": Math.min(1 + links.length / 3, 5) }),
    svg("circle", { class: "outline", cx: (x1 + x2) / 2, cy: (y1 + y2) / 2, r: 7 }));
}

/** @param {API.MapNode} node @param {Box} box */
function drawNode({ name, alarms, hosts, loose, midplane }, [x, y, width, height]) {
  const columns = Math.round((width - 2 * padding) / cell);
  const shapes = [
    svg("rect", { class: name ? "node" : "nowhere", x, y, width, height, rx: 4 }),
    svg("text", { x: x + width / 2, y: y + heading / 2 }, alarms ? `⚠ ${name}` : name || adriftTitle)];
  const box = name ? control(name, alarms ? `${name}, ${alarms} alarms` : name, [], ...shapes, svg("rect", { class: "outline", x, y, width, height, rx: 4 })) : svg("g", {}, ...shapes);
  box.classList.toggle("alarmed", alarms > 0);
  const inside = midplane.links ? [drawMidplane(midplane, [x + padding, y + height - padding - 1.6 * cell, width - 2 * padding, 1.6 * cell])] : [];
  const marks = [
    ...hosts.map(({ name: host, link }) => ({ name: host, link, label: `${host} ${name ? `on ${link.port}` : "has no cable to a switch"}: ${inWords(link)}` })),
    ...loose.map((link) => ({ name: link.port, link, label: `${link.port}: the other end of its cable is free` }))];
  return svg("g", {}, box, ...inside, ...marks.map((mark, index) => drawMark(mark, x + padding + cell * (index % columns), y + heading + cell * Math.floor(index / columns))));
}

/** A midplane with a bad link is a bar that leads to its port. @param {API.MapMidplane} midplane @param {Box} box */
function drawMidplane({ links, troubled }, [x, y, width, height]) {
  const caption = (/** @type {string} */ text) => svg("text", { x: x + width / 2, y: y + height / 2 }, text);
  if (troubled.length === 0) return caption(`midplane ${links}/${links}`);
  const worst = worstOf(troubled);
  return control(worst.port, listed(troubled), troubled, svg("rect", { class: `midplane ${worst.health}`, x, y, width, height, rx: 2 }),
    caption(`⚠ midplane: ${troubled.length} of ${links} bad`), svg("rect", { class: "outline", x, y, width, height }));
}

/** @type {Record<Health, string>} */
const paths = { errors: "m3.5 0 l3.5 3.5 l-3.5 3.5 l-3.5 -3.5 Z", untold: "h7 v7 h-7 Z", active: "h7 v7 h-7 Z", init: "h7 v7 h-7 Z", degraded: "m3.5 0 l3.5 7 h-7 Z", down: "l7 7 m-7 0 l7 -7" };

/** A host, or a cable that leads nowhere. @param {{name: string, label: string, link: API.MapLink}} mark @param {number} x @param {number} y */
function drawMark({ name, label, link }, x, y) {
  const { health } = link;
  return control(name, label, [link],
    ...(health === "active" || health === "untold" ? [] : [svg("circle", { class: "trouble", cx: x + cell / 2, cy: y + cell / 2, r: 0.8 * cell })]),
    svg("path", { class: `mark ${health}`, d: `M${x + 1.5} ${y + 1.5} ${paths[health]}` }),
    svg("rect", { class: "outline", x, y, width: cell, height: cell }));
}
