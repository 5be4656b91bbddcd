// What has been done to the lab, and the ways back.
import { byID, changes, find, following, html, onSubmit } from "./dom.js";
import { act, get, ifAllowed, inTurn, say } from "./lab.js";

const shownLines = 1000, place = "timeline-outcome";
const list = byID("timeline");
const historyChanged = changes();

/** @param {() => Promise<boolean>} ask */
const goBack = (ask) => inTurn(() => {
  say("");
  say("Going back…", false, place);
  return ask();
});

/** @param {string} to @param {number} [seq] which of several marks with that name */
const rewind = (to, seq) => goBack(() => act("/v1/rewind", { to, seq }, place));

byID("undo").addEventListener("click", () => goBack(() => act("/v1/undo", {}, place)));
onSubmit(find("#rewind", HTMLFormElement), (field) => rewind(field("to")));
onSubmit(find("#snapshot", HTMLFormElement), async (field) => {
  if (await act("/v1/snapshot", { name: field("name") }, place)) say(`This moment is marked as ${field("name")}.`, false, place);
});

/** @param {API.Input} input */
function row({ seq, time, source, text, action }) {
  const item = html("li", { class: action ? "" : "aside" }, `${time.slice(11, 19)} ${source}: ${text}`);
  const mark = /^snapshot (\S+)$/.exec(text)?.[1];
  if (mark) item.appendChild(html("button", { "data-mark": mark }, "Rewind to here")).addEventListener("click", () => rewind(mark, seq));
  return item;
}

export async function showTimeline() {
  const inputs = await ifAllowed(get("/v1/history"));
  if (!historyChanged(inputs ?? null)) return;
  const rows = inputs?.slice(-shownLines).map(row) ?? [];
  const remark = !inputs ? "This link may not read the history." : inputs.length === 0 ? "Nothing has been done yet."
    : inputs.length > shownLines ? `${inputs.length - shownLines} older lines are left out.` : "";
  following(list, () => {
    const hadFocus = list.contains(document.activeElement);
    list.replaceChildren(...(remark ? [html("li", { class: "aside" }, remark)] : []), ...rows);
    if (hadFocus) list.focus();
  });
}
