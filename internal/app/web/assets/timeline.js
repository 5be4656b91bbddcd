// What has been done to the lab, and the ways back.
import { byID, changes, find, following, html, ignoreDoubleClicks, onSubmit } from "./dom.js";
import { act, get, ifAllowed, say } from "./lab.js";

const shownLines = 1000, place = "timeline-outcome";
const list = byID("timeline");
const historyChanged = changes();
let goingBack = false;

/** Says, once, that the lab's new start is a rewind asked for here, and no other lab. */
export function wentBack() {
  const asked = goingBack;
  goingBack = false;
  return asked;
}

/** @param {() => Promise<boolean>} ask */
async function goBack(ask) {
  say("Going back…", false, place);
  goingBack = true;
  if (!(await ask())) goingBack = false;
}

/** @param {string} to */
const rewind = (to) => void goBack(() => act("/v1/rewind", { to }, place));

ignoreDoubleClicks(byID("timeline-view"));
byID("undo").addEventListener("click", () => goBack(() => act("/v1/undo", {}, place)));
onSubmit(find("#rewind", HTMLFormElement), (field) => rewind(field("to")));
onSubmit(find("#snapshot", HTMLFormElement), async (field) => {
  if (await act("/v1/snapshot", { name: field("name") }, place)) say(`This moment is marked as ${field("name")}.`, false, place);
});

/** @param {API.Input} input */
function row({ time, source, text, action }) {
  const item = html("li", { class: action ? "" : "aside" }, `${time.slice(11, 19)} ${source}: ${text}`);
  const mark = /^snapshot (\S+)$/.exec(text)?.[1];
  if (mark) item.appendChild(html("button", { "data-mark": mark }, "Rewind to here")).addEventListener("click", () => rewind(mark));
  return item;
}

export async function showTimeline() {
  const inputs = await ifAllowed(get("/v1/history"));
  if (!historyChanged(inputs ?? null)) return;
  const rows = inputs?.slice(-shownLines).map(row) ?? [];
  const remark = !inputs ? "This link may not read the history." : inputs.length === 0 ? "Nothing has been done yet."
    : inputs.length > shownLines ? `${inputs.length - shownLines} older lines are left out.` : "";
  following(list, () => list.replaceChildren(...(remark ? [html("li", { class: "aside" }, remark)] : []), ...rows));
}
