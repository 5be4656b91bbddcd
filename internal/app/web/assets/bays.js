// An enclosure's table of bay against switch port.
import { byID, changes, html, refill } from "./dom.js";
import { link } from "./inspector.js";
import { get } from "./lab.js";
import { inWords } from "./map.js";

const baysChanged = changes();

/** @param {string} chassis @param {string} selected @param {(name: string) => void} select */
export async function showBays(chassis, selected, select) {
  const bays = await get("/panel/bays", { chassis });
  if (!baysChanged([bays, selected])) return;
  const within = (/** @type {string} */ name) => link(name.slice(chassis.length + 1), name, select);
  const rows = bays.map(({ bay, host, links, note = "" }) => html("tr", { class: [bay, host, ...links.map(({ port }) => port)].includes(selected) ? "selected" : "" },
    html("td", {}, within(bay)), html("td", {}, host ? link(host, host, select) : "empty"),
    html("td", {}, ...links.map((each) => html("span", { class: each.health }, within(each.port), each.health === "untold" ? "" : ` ${inWords(each)}`)), note)));
  const heading = html("tr", {}, ...["Bay", "Host", "Switch port"].map((text) => html("th", {}, text)));
  refill(byID("bays"), [heading, ...rows], byID("bays"));
}
