// The exercise that is running, and the list to start one from.
import { agreed, byID, changes, find, html, onSubmit, svg } from "./dom.js";
import { explain, get, ifAllowed, post, refresh } from "./lab.js";
import { keep, recall } from "./memory.js";
import { paragraphs } from "./prose.js";
import { showTab } from "./tabs.js";

const levels = /** @type {const} */ (["beginner", "intermediate", "advanced", "expert"]);
const choice = find("#exercise-start select", HTMLSelectElement);
const result = byID("exercise-result"), outcome = byID("exercise-outcome"), played = byID("exercise-played");
const ticketChanged = changes(), gradeChanged = changes(), listChanged = changes(), standingChanged = changes();
/** @type {API.Ticket | undefined} */
let ticket;
let checked = false, announced = recall("announced", "");

const row = (/** @type {"th" | "td"} */ tag, /** @type {unknown[]} */ cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, String(cell))));

export function forgetExercise() {
  outcome.replaceChildren();
  played.replaceChildren();
  standingChanged(null);
}

let working = false;

/** Does one thing at a time, so that a double click acts once. @param {() => Promise<unknown>} work */
async function attempt(work) {
  if (working) return;
  working = true;
  outcome.replaceChildren("Working…");
  try {
    await work();
    outcome.replaceChildren();
  } catch (error) {
    outcome.replaceChildren(html("p", { class: "critical" }, explain(error)));
    outcome.scrollIntoView({ block: "nearest" });
  }
  working = false;
  refresh();
}

/** @param {API.Grade} grade */
function verdict({ solved, marked, earned, score, goals }) {
  const met = `${goals.filter(({ met }) => met).length} of ${goals.length} goals met at the last check`;
  if (!marked) return html("h3", { class: "warning" }, `✘ Not solved yet: ${met}`);
  if (!earned) return html("h3", { class: "warning" }, `Mended with ${score} points, but not passed: the solution was played or read for this seed. Try another seed.`);
  return html("h3", { class: "met" }, `✔ Solved: ${score} of 100 points${solved ? "" : `. That mark stands, though the lab has trouble again: ${met}`}`);
}

/** @param {API.Goal[]} goals */
const listGoals = (goals) => html("ul", { class: "goals" }, ...goals.map(({ text, met }) => html("li", { class: met ? "met" : "warning" }, `${met ? "✔" : "✘"} ${text}`)));

/** The hosts that were cut off, as a chart and as a table. @param {API.Moment[]} moments @param {number} hosts */
function outage(moments, hosts) {
  const worst = Math.max(...moments.map((each) => each.cut_off));
  if (worst === 0) return [html("p", {}, "No host was cut off.")];
  const end = Math.max(moments[moments.length - 1].seconds, 1), width = 400, height = 60;
  const area = (/** @type {"cut_off" | "by_trainee"} */ count) => svg("path", {
    class: count, d: `M0 ${height}${moments.map((each) => `H${(each.seconds / end) * width}V${height - (each[count] && Math.max((each[count] / worst) * height, 3))}`).join("")}V${height}Z`,
  });
  const clock = (/** @type {number} */ seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return [
    html("h3", {}, `The outage: up to ${worst} of ${hosts} hosts, over ${clock(end)} min`),
    svg("svg", { class: "outage", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", role: "img", "aria-label": "Hosts that were cut off, over time" }, area("cut_off"), area("by_trainee")),
    html("p", { class: "legend" }, "Red is what you caused, and grey the rest."),
    html("table", { class: "outage" }, row("th", ["Time", "Cut off", "By you", "After"]),
      ...moments.map((each) => row("td", [clock(each.seconds), each.cut_off, each.by_trainee, each.after ?? ""]))),
  ];
}

/** @param {API.Grade} grade */
function showGrade(grade) {
  const { goals, problems, deductions, debrief, did = [], solution, unsaved } = grade;
  const remarks = [...problems, ...deductions.map(({ points, reason }) => `−${points}: ${reason}`)];
  if (grade.rewinds) remarks.push(`Undos and rewinds: ${grade.rewinds}. Harm that was taken back is not counted.`);
  const side = (/** @type {string} */ title, /** @type {Element[]} */ items) => html("div", {}, html("h3", {}, title), html("ol", {}, ...items));
  const sides = solution && html("div", { class: "sides" },
    side("What you did", did.map((line) => html("li", {}, html("code", {}, line)))),
    side("The worked solution", solution.map(({ why, command }) => html("li", {}, why ? `${why} ` : "", html("code", {}, command)))));
  result.replaceChildren(
    verdict(grade),
    unsaved ? html("p", { class: "critical" }, `Warning: ${unsaved}.`) : "",
    listGoals(goals.filter(({ met }) => !met)),
    html("details", {}, html("summary", {}, `Goals that are met: ${goals.filter(({ met }) => met).length}`), listGoals(goals.filter(({ met }) => met))),
    html("ul", {}, ...remarks.map((remark) => html("li", {}, remark))),
    ...paragraphs(debrief ?? ""), ...(grade.outage ? outage(grade.outage, grade.hosts ?? 0) : []), sides ?? "");
}

/** @param {API.Played[]} steps */
function showPlayed(steps) {
  keep("played", steps);
  played.replaceChildren(...steps.flatMap(({ why, command, output }) => [html("p", {}, why ?? ""), html("pre", {}, `$ isrsim ${command}\n${output}`)]));
}

/** Asks before an exercise that is not solved is ended. @param {string} yes */
const mayEnd = async (yes) => !ticket || ticket.grade?.marked ||
  agreed(`"${ticket.title}" is not solved yet. It will be graded as it stands${ticket.assigned ? ", and only your instructor can assign it again" : ""}.`, yes);

onSubmit(find("#exercise-start", HTMLFormElement), async (field) => {
  const name = field("name"), seed = Number(field("seed")), level = levels.find((each) => name === `drill ${each}`);
  if (!(await mayEnd("End it and start"))) return;
  await attempt(() => (level ? post("/v1/scenario/drill", { level, seed }) : post("/v1/scenario/start", { name, seed })));
});
byID("exercise-leave").addEventListener("click", async () => {
  if (await mayEnd("End it")) await attempt(() => post("/v1/scenario/leave", {}));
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

/** @param {API.Attempt[]} attempts */
async function showStanding(attempts) {
  const all = await ifAllowed(get("/v1/scenario/list"));
  byID("exercise-start").hidden = !all;
  if (all && listChanged(all)) {
    const chosen = choice.value;
    choice.replaceChildren(
      ...all.map(({ name, title, level, passed, problem }) => html("option", { value: name }, problem ? `${name} (its file has a mistake)` : `${passed ? "✔ " : ""}${title} (${level})`)),
      html("optgroup", { label: "A new incident from each seed" }, ...levels.map((level) => html("option", { value: `drill ${level}` }, `Drill (${level})`))));
    if (chosen) choice.value = chosen;
  }
  byID("attempts").hidden = attempts.length === 0;
  find("#attempts table", HTMLTableElement).replaceChildren(row("th", ["Exercise", "Seed", "Result", "Hints", "Rewinds"]), ...attempts.map((each) =>
    row("td", [all?.find(({ name }) => name === each.exercise)?.title ?? each.exercise, each.seed,
      (each.earned ? `✔ ${each.score} points` : each.solution_shown ? "solution played or read" : "not solved") + (each.assigned ? ", assigned" : ""), each.hints_used, each.rewinds])));
}

/** @param {boolean} running */
export async function showExercise(running) {
  const justChecked = checked;
  checked = false;
  const now = running ? await get("/v1/scenario") : undefined;
  const attempts = (await ifAllowed(get("/v1/scenario/results"))) ?? [];
  if (standingChanged([now, attempts.at(-1)?.rewinds])) await showStanding(attempts).catch((error) => { standingChanged(null); throw error; });
  ticket = now;
  byID("exercise-running").hidden = !now;
  if (gradeChanged(now?.grade ?? null)) {
    if (now?.grade) showGrade(now.grade);
    else result.replaceChildren();
  }
  if (justChecked) result.scrollIntoView({ block: "start" });
  if (!now || !ticketChanged([now.name, now.seed, now.hints, now.assigned, now.ticket])) return;
  if ([...choice.options].some(({ value }) => value === now.name)) choice.value = now.name;
  find("#exercise-hint", HTMLButtonElement).disabled = now.hints_left === 0;
  byID("exercise-solve").hidden = Boolean(now.solution_withheld);
  byID("exercise-ticket").replaceChildren(
    html("h3", {}, `${now.title} (seed ${now.seed}${now.assigned ? ", assigned" : ""})`), html("blockquote", {}, ...paragraphs(now.ticket)),
    html("ol", {}, ...now.hints.map((hint) => html("li", {}, ...paragraphs(hint)))));
}

/** Brings a new exercise's ticket into view, and takes the focus from any button that would now act on another lab. */
export async function announceExercise() {
  showTab("exercise-view");
  await showExercise(true);
  byID("exercise-ticket").focus();
  // A lab that is only started again, or rewound from elsewhere, has the same attempt.
  const attempts = await get("/v1/scenario/results"), before = announced;
  announced = attempts.at(-1)?.id ?? "";
  keep("announced", announced);
  if (!ticket?.assigned || ticket.grade || announced === before) return;
  byID("assigned-text").textContent = `Your instructor has assigned "${ticket.title}". It has a fresh lab, in place of the one that you had.`;
  const dialog = find("#assigned", HTMLDialogElement);
  if (!dialog.open) dialog.showModal();
}
