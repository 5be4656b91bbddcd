// The instructor's page. Names come from a roster, so they only ever go into the page as text.
import { agreed, byID, changes, find, following, html, setText, suggests } from "../../web/assets/dom.js";
import { request, token } from "../../web/assets/lab.js";
import { Screen } from "../../web/assets/screen.js";

const refreshInterval = 1000;

/**
 * @typedef {{name: string, web: string, ssh: string, ssh_password_prefix?: string, path: string, state: "starting" | "up" | "busy", attempt?: API.Attempt}} Seat
 * @typedef {{seat: string, error?: string}} Assigned
 * @typedef {{exercises: API.Entry[], levels: string[], faults: {name: string, target: string, summary: string}[]}} Choices
 * @typedef {{id: number, kind: string, target: string, state: string}} Fault
 * @typedef {ReturnType<typeof addRow>} Row
 */

const exerciseList = find("#exercise", HTMLSelectElement), kindList = find("#kind", HTMLSelectElement), table = find("#seats", HTMLTableSectionElement);
const [allChosen, link, targetField] = ["#all", "#link", "#target"].map((selector) => find(selector, HTMLInputElement));
const plantedChanged = changes(), choicesChanged = changes();

/** The table's rows by seat name, each with what was last heard of its seat. @type {Map<string, Row>} */
const rows = new Map();
let watched = "";
let lost = false;

/** @param {string} text */
function say(text, bad = false) {
  byID("message").textContent = text;
  byID("message").className = bad ? "bad" : "";
}

/** @param {unknown} error */
const explain = (error) => (error instanceof Error ? error.message : String(error));

/** @param {Seat} seat */
function addRow(seat) {
  const { name } = seat, tr = table.insertRow();
  const cell = (/** @type {string} */ className) => Object.assign(tr.insertCell(), { className });
  const box = Object.assign(html("input", { type: "checkbox", "aria-label": `Choose ${name}` }), { onchange: showChoice });
  cell("choice").append(box);
  cell("name").append(Object.assign(html("button", {}, name), { onclick: () => watch(name) }));
  const exercise = cell("exercise"), bar = html("progress"), goals = html("span");
  cell("goals").append(bar, goals);
  return { seat, tr, box, exercise, bar, goals, result: cell("result"), hints: cell("hints"), practice: cell("practice bad"), time: cell("time") };
}

/** @param {string} name @returns {Seat} */
function seatNamed(name) {
  const row = rows.get(name);
  if (!row) throw new Error(`there is no seat ${name}`);
  return row.seat;
}

/** @param {Seat} seat */
function outcome({ state, attempt }) {
  if (state !== "up") return state;
  if (!attempt) return "";
  if (attempt.earned) return `passed, ${attempt.score}`;
  if (attempt.solution_shown) return attempt.solved ? `solution shown, ${attempt.score}` : "solution shown";
  return attempt.goals_met === attempt.goals_total ? "not checked yet" : "working";
}

/** @param {Seat} seat */
function showSeat(seat) {
  const row = rows.get(seat.name) ?? addRow(seat);
  rows.set(seat.name, row);
  // A seat that is too busy to answer keeps its last line.
  const attempt = seat.state === "up" ? seat.attempt : row.seat.attempt;
  row.seat = { ...seat, attempt };
  setText(row.exercise, attempt ? `${attempt.exercise}, seed ${attempt.seed}${attempt.assigned === false ? " (practice)" : ""}` : "none");
  Object.assign(row.bar, { hidden: !attempt, max: attempt?.goals_total || 1, value: attempt?.goals_met ?? 0 });
  setText(row.goals, attempt ? `${attempt.goals_met} of ${attempt.goals_total}` : "");
  setText(row.result, outcome(row.seat) + (attempt?.unsaved ? " (not saved)" : ""));
  row.result.title = attempt?.unsaved ?? "";
  row.result.classList.toggle("good", Boolean(attempt?.earned));
  setText(row.hints, String(attempt?.hints_used ?? ""));
  const deductions = attempt?.deductions ?? [];
  setText(row.practice, deductions.map((each) => `${each.practice.replaceAll("-", " ")} −${each.points}`).join(", "));
  row.practice.title = deductions.map((each) => each.reason).join("\n");
  setText(row.time, attempt?.time ?? "");
}

/** Follows a roster that has changed since the page was opened. @param {Seat[]} seats */
function showSeats(seats) {
  for (const [name, row] of rows) {
    if (seats.some((seat) => seat.name === name)) continue;
    row.tr.remove();
    rows.delete(name);
  }
  seats.forEach(showSeat);
  seats.forEach(({ name }, index) => {
    const tr = rows.get(name)?.tr;
    if (tr && table.rows[index] !== tr) table.insertBefore(tr, table.rows[index]);
  });
  if (watched && !rows.has(watched)) {
    watched = "";
    byID("nobody").hidden = false;
    byID("watched").hidden = true;
  }
  showChoice();
}

const chosen = () => [...rows.values()].filter((row) => row.box.checked);

/** @returns {void} */
function showChoice() {
  const count = chosen().length;
  setText(byID("assign"), count ? `Assign to ${count} chosen` : "Assign to all");
  Object.assign(allChosen, { checked: count === rows.size, indeterminate: count > 0 && count < rows.size });
}

/** @param {string} id @param {string} text */
const showLog = (id, text) => following(byID(id), () => setText(byID(id), text));

const seatPath = (/** @type {string} */ name) => seatNamed(name).path;

/** Leaves an unchanged list alone, so that a button keeps the focus. @param {string} name @param {Fault[]} faults */
function showPlanted(name, faults) {
  if (!plantedChanged([name, faults])) return;
  byID("planted").replaceChildren(...faults.map(({ id, kind, target, state }) => {
    const button = html("button", {}, "Take back");
    onPress(button, async () => {
      /** @type {API.Done} */
      const done = await request(`${seatPath(name)}/v1/scenario/faults/clear`, { id });
      say(`${name}: ${done.message}.`);
      await refreshWatched();
    });
    return html("li", {}, `${kind} at ${target} (${state}) `, button);
  }));
}

async function refreshWatched() {
  const name = watched;
  if (!name || seatNamed(name).state !== "up") return;
  /** @type {[{console: string}, API.Input[], Fault[]]} */
  const [output, history, faults] = await Promise.all([
    request("/class/watch", { seat: name }), request(`${seatPath(name)}/v1/history`).catch(() => []), request(`${seatPath(name)}/v1/scenario/faults`).catch(() => [])]);
  if (name !== watched) return;
  showPlanted(name, faults);
  const screen = new Screen();
  screen.write(output.console);
  showLog("console", screen.lines.join("\n") || "Nothing has been typed in this seat's page yet.");
  showLog("history", history.slice(-200).map((line) => `${line.time.slice(11, 19)}  ${line.source.padEnd(8)} ${line.text}`).join("\n"));
}

/** @param {string} name @returns {void} */
function watch(name) {
  watched = name;
  const seat = seatNamed(name);
  for (const [other, row] of rows) row.tr.classList.toggle("watched", other === name);
  byID("nobody").hidden = true;
  byID("watched").hidden = false;
  byID("name").textContent = name;
  find("#panel", HTMLAnchorElement).href = `.${seatPath(name)}/?${new URLSearchParams({ token })}`;
  link.value = seat.web;
  byID("ssh").textContent = `SSH at ${seat.ssh}${seat.ssh_password_prefix ? `, password prefix ${seat.ssh_password_prefix}` : ""}`;
  byID("console").textContent = byID("history").textContent = "";
  showPlanted(name, []);
  refreshWatched().catch((error) => say(explain(error), true));
}

async function refresh() {
  try {
    /** @type {Seat[]} */
    const seats = await request("/class/seats");
    showSeats(seats);
    await showChoices();
    const passed = seats.filter((seat) => seat.attempt?.earned).length;
    setText(byID("summary"), `${seats.filter((seat) => seat.state !== "starting").length} of ${seats.length} seats up, ${passed} passed`);
    await refreshWatched();
    if (lost) say("");
    lost = false;
  } catch (error) {
    lost = true;
    say(`The class does not answer: ${explain(error)}`, true);
  }
  setTimeout(refresh, refreshInterval);
}

/** Keeps a button from being pressed again until its work is done. @param {HTMLButtonElement} button @param {() => Promise<void>} work */
function onPress(button, work) {
  button.onclick = async () => {
    button.disabled = true;
    await work().catch((error) => say(explain(error), true));
    button.disabled = false;
  };
}

onPress(find("#assign", HTMLButtonElement), async () => {
  const exercise = exerciseList.value;
  // The roster may change while the question stands, and no names would mean all seats.
  const names = chosen().map((row) => row.seat.name);
  const working = (names.length ? chosen() : [...rows.values()]).filter(({ seat }) => seat.attempt && !seat.attempt.solved).length;
  if (working && !(await agreed(`At ${working} of these seats an exercise is not solved yet. It will be graded as it stands. Assign ${exercise} in its place?`, "Assign"))) return;
  say(`Starting ${exercise}…`);
  /** @type {Assigned[]} */
  const all = await request("/class/assign", { exercise, seats: names });
  const failures = all.filter((done) => done.error).map((done) => `${done.seat}: ${done.error}`);
  say([`${exercise} has started at ${all.length - failures.length} of ${all.length} seats.`, ...failures].join("\n"), failures.length > 0);
});

onPress(find("#plant", HTMLButtonElement), async () => {
  const name = watched;
  const [target, ...settings] = targetField.value.trim().split(/\s+/);
  const params = Object.fromEntries(settings.map((setting) => [setting.split("=")[0], setting.split("=")[1] ?? ""]));
  /** @type {API.Done} */
  const done = await request(`${seatPath(name)}/v1/scenario/fault`, { kind: kindList.value, target, params });
  say(`${name}: ${done.message}.`);
});

suggests(targetField, async (prefix) => {
  /** @type {string[]} */
  const names = await request(`${seatPath(watched)}/v1/names?${new URLSearchParams({ prefix })}`);
  return names.sort((a, b) => a.length - b.length);
});

allChosen.onchange = () => {
  for (const row of rows.values()) row.box.checked = allChosen.checked;
  showChoice();
};
link.onfocus = () => link.select();
find("#export", HTMLAnchorElement).href = `class/results.csv?${new URLSearchParams({ token })}`;

/** @type {Choices | undefined} */
let choices;

/** Follows the folder of exercises, which may change while the class runs. */
async function showChoices() {
  /** @type {Choices} */
  const now = await request("/class/choices");
  if (!choicesChanged(now)) return;
  choices = now;
  const { exercises, levels, faults } = now, before = exerciseList.selectedOptions[0]?.value;
  exerciseList.replaceChildren(...levels.map((level) => {
    const group = html("optgroup", { label: level });
    group.append(...exercises.filter((each) => each.level === level).map((each) => new Option(`${each.name}: ${each.title}${each.closed ? " (closed to trainees)" : ""}`, each.name)));
    group.append(new Option(`drill-${level}: a generated incident`, `drill-${level}`));
    return group;
  }), new Option("plain-lab: no exercise", "plain-lab"));
  if (before) exerciseList.value = before;
  const problems = exercises.flatMap(({ problem }) => (problem ? [`This exercise cannot be used: ${problem}`] : []));
  byID("problems").textContent = problems.join("\n");
  byID("problems").hidden = problems.length === 0;
  if (kindList.length === 0) kindList.append(...faults.map((kind) => new Option(kind.name)));
  showKind();
}

function showKind() {
  const kind = choices?.faults[kindList.selectedIndex];
  if (!kind) return;
  targetField.placeholder = kind.target;
  byID("about").textContent = `${kind.name}: ${kind.summary}. Settings such as start=2m go after the target.`;
}
kindList.onchange = showKind;
refresh();
