// The lab's journal.
import { byID, find, following, html } from "./dom.js";
import { get } from "./lab.js";

const kept = 1000;
const list = byID("events");
const filter = find("#event-filter", HTMLInputElement);
let last = 0;

/** @param {HTMLLIElement} row */
function sift(row) {
  row.hidden = !row.textContent?.toLowerCase().includes(filter.value.toLowerCase());
  return row;
}

filter.addEventListener("input", () => list.querySelectorAll("li").forEach(sift));

export function forgetEvents() {
  last = 0;
  list.replaceChildren();
}

export async function showEvents() {
  /** @type {LabEvent[]} */
  const events = await get("/v1/events", { after: String(last) });
  following(list, () => {
    for (const { seq, time, severity, source, text } of events.slice(-kept)) {
      list.append(sift(html("li", { class: severity }, `${time.slice(11, 19)} ${severity} ${source}: ${text}`)));
      last = seq;
    }
    while (list.childElementCount > kept) list.firstElementChild?.remove();
  });
}
