// The exercise that is running, and the list to start one from.
import { agreed, byID, changes, find, html, onSubmit } from "./dom.js";
import { explain, get, ifAllowed, post, refresh } from "./lab.js";
import { keep, recall } from "./memory.js";
import { paragraphs } from "./prose.js";

const levels = /** @type {const} */ (["beginner", "intermediate", "advanced", "expert"]);
const choice = find("#exercise-start select", HTMLSelectElement);
const result = byID("exercise-result"), outcome = byID("exercise-outcome"), played = byID("exercise-played");
const ticketChanged = changes(), gradeChanged = changes(), listChanged = changes(), standingChanged = changes();
/** @type {API.Ticket | undefined} */
let ticket;
let checked = false;

export function forgetExercise() {
  outcome.replaceChildren();
  played.replaceChildren();
  standingChanged(null);
}

/** @param {() => Promise<unknown>} work */
async function attempt(work) {
  outcome.replaceChildren("Working…");
  try {
    await work();
    outcome.replaceChildren();
  } catch (error) {
    outcome.replaceChildren(html("p", { class: "critical" }, explain(error)));
    outcome.scrollIntoView({ block: "nearest" });
  }
  refresh();
}

/** @param {API.Grade} grade */
function verdict({ solved, earned, score, goals }) {
  if (!solved) return html("h3", { class: "warning" }, `✘ Not solved yet: ${goals.filter(({ met }) => met).length} of ${goals.length} goals met at the last check`);
  if (!earned) return html("h3", { class: "warning" }, "Mended, but not passed: the solution was played for this seed. Try another seed.");
  return html("h3", { class: "met" }, `✔ Solved: ${score} of 100 points`);
}

/** @param {API.Grade} grade */
function showGrade(grade) {
  const { goals, problems, deductions, debrief, did = [], solution, unsaved } = grade;
  const remarks = [...problems, ...deductions.map(({ points, reason }) => `−${points}: ${reason}`)];
  const side = (/** @type {string} */ title, /** @type {Element[]} */ items) => html("div", {}, html("h3", {}, title), html("ol", {}, ...items));
  const sides = solution && html("div", { class: "sides" },
    side("What you did", did.map((line) => html("li", {}, html("code", {}, line)))),
    side("The worked solution", solution.map(({ why, command }) => html("li", {}, why ? `${why} ` : "", html("code", {}, command)))));
  result.replaceChildren(
    verdict(grade),
    unsaved ? html("p", { class: "critical" }, `Warning: ${unsaved}.`) : "",
    html("ul", { class: "goals" }, ...goals.map(({ text, met }) => html("li", { class: met ? "met" : "warning" }, `${met ? "✔" : "✘"} ${text}`))),
    html("ul", {}, ...remarks.map((remark) => html("li", {}, remark))),
    ...paragraphs(debrief ?? ""), sides ?? "");
}

/** @param {API.Played[]} steps */
function showPlayed(steps) {
  keep("played", steps);
  played.replaceChildren(...steps.flatMap(({ why, command, output }) => [html("p", {}, why ?? ""), html("pre", {}, `$ isrsim ${command}\n${output}`)]));
}

onSubmit(find("#exercise-start", HTMLFormElement), async (field) => {
  const name = field("name"), seed = Number(field("seed")), level = levels.find((each) => name === `drill ${each}`);
  if (ticket && !ticket.grade?.solved && !(await agreed(`"${ticket.title}" is not solved yet. Starting another exercise drops what you have done in it.`, "Drop it and start"))) return;
  await attempt(() => (level ? post("/v1/scenario/drill", { level, seed }) : post("/v1/scenario/start", { name, seed })));
});
byID("exercise-hint").addEventListener("click", () => attempt(() => post("/v1/scenario/hint", {})));
byID("exercise-check").addEventListener("click", () => attempt(async () => {
  await post("/v1/scenario/check", {});
  checked = true;
}));
byID("exercise-solve").addEventListener("click", async () => {
  if (!(await agreed("Once the solution has been played, this exercise can no longer be passed with this seed.", "Play the solution"))) return;
  await attempt(async () => {
    showPlayed((await post("/v1/scenario/solve", {})).steps);
    checked = true;
  });
});
find("#exercise-start input", HTMLInputElement).value = String(1 + Math.floor(Math.random() * 999));
showPlayed(recall("played", /** @type {API.Played[]} */ ([])));

async function showStanding() {
  const all = await ifAllowed(get("/v1/scenario/list")), attempts = (await ifAllowed(get("/v1/scenario/results"))) ?? [];
  byID("exercise-start").hidden = !all;
  if (all && listChanged(all)) {
    const chosen = choice.value;
    choice.replaceChildren(
      ...all.map(({ name, title, level, passed }) => html("option", { value: name }, `${passed ? "✔ " : ""}${title} (${level})`)),
      html("optgroup", { label: "A new incident from each seed" }, ...levels.map((level) => html("option", { value: `drill ${level}` }, `Drill (${level})`))));
    if (chosen) choice.value = chosen;
  }
  const row = (/** @type {"th" | "td"} */ tag, /** @type {unknown[]} */ cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, String(cell))));
  byID("attempts").hidden = attempts.length === 0;
  find("#attempts table", HTMLTableElement).replaceChildren(row("th", ["Exercise", "Seed", "Result", "Hints", "Rewinds"]), ...attempts.map((each) =>
    row("td", [all?.find(({ name }) => name === each.exercise)?.title ?? each.exercise, each.seed, each.earned ? `✔ ${each.score} points` : each.solution_shown ? "solution played" : "not solved", each.hints_used, each.rewinds])));
}

/** @param {boolean} running */
export async function showExercise(running) {
  const justChecked = checked;
  checked = false;
  const now = running ? await get("/v1/scenario") : undefined;
  if (standingChanged([now])) await showStanding().catch((error) => { standingChanged(null); throw error; });
  ticket = now;
  byID("exercise-running").hidden = !now;
  if (gradeChanged(now?.grade ?? null)) {
    if (now?.grade) showGrade(now.grade);
    else result.replaceChildren();
  }
  if (justChecked) result.scrollIntoView({ block: "start" });
  if (!now || !ticketChanged([now.name, now.seed, now.hints])) return;
  if ([...choice.options].some(({ value }) => value === now.name)) choice.value = now.name;
  find("#exercise-hint", HTMLButtonElement).disabled = now.hints_left === 0;
  byID("exercise-solve").hidden = Boolean(now.solution_withheld);
  byID("exercise-ticket").replaceChildren(
    html("h3", {}, `${now.title} (seed ${now.seed})`), html("blockquote", {}, ...paragraphs(now.ticket)),
    html("ol", {}, ...now.hints.map((hint) => html("li", {}, ...paragraphs(hint)))));
}
