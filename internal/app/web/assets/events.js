// The lab's journal. The lab does the filtering, since the page holds only the end of it.
import { byID, changes, find, following, html } from "./dom.js";
import { get, refresh } from "./lab.js";

const list = byID("events");
const filter = find("#event-filter", HTMLInputElement);
const eventsChanged = changes();

filter.addEventListener("input", refresh);

export async function showEvents() {
  const { events, matched, kept } = await get("/panel/events", { filter: filter.value });
  const count = filter.value ? `${matched} of ${kept} events match.` : `${kept} events.`;
  byID("event-count").textContent = count + (matched > events.length ? ` The newest ${events.length} are shown; the filter searches all.` : "");
  if (!eventsChanged(events)) return;
  following(list, () => list.replaceChildren(...events.map(({ time, severity, source, text }) =>
    html("li", { class: severity }, `${time.slice(11, 19)} ${severity} ${source}: ${text}`))));
}
