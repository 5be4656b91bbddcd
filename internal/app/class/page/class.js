// The instructor's page. Names come from a roster, so they only ever go into the page as text.

const token = new URLSearchParams(location.search).get("token") ?? "";
const refreshInterval = 1000;

/**
 * @typedef {{name: string, web: string, ssh: string, ssh_password_prefix?: string, path: string, state: "starting" | "up" | "busy", attempt?: API.Attempt}} Seat
 * @typedef {{seat: string, error?: string}} Assigned
 * @typedef {{exercises: API.Entry[], levels: string[], faults: {name: string, target: string, summary: string}[]}} Choices
 * @typedef {{id: number, kind: string, target: string, state: string}} Fault
 * @typedef {ReturnType<typeof addRow>} Row
 */

/** @template {Element} E @param {string} id @param {new () => E} type */
function find(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

const element = (/** @type {string} */ id) => find(id, HTMLElement);
const input = (/** @type {string} */ id) => find(id, HTMLInputElement);
const exerciseList = find("exercise", HTMLSelectElement), kindList = find("kind", HTMLSelectElement);

/** The table's rows by seat name, each with what was last heard of its seat. @type {Map<string, Row>} */
const rows = new Map();
let watched = "";
let lost = false;

/** @template T @param {string} path @param {object} [body] @returns {Promise<T>} */
async function call(path, body) {
  const answer = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const result = await answer.json();
  if (!answer.ok) throw new Error(result.detail);
  return result;
}

/** @param {string} text */
function say(text, bad = false) {
  element("message").textContent = text;
  element("message").className = bad ? "bad" : "";
}

/** @param {unknown} error */
const explain = (error) => (error instanceof Error ? error.message : String(error));

/** Leaves equal text alone, so that a selection in it stays. @param {Node} node @param {string} text */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Seat} seat */
function addRow(seat) {
  const { name } = seat, tr = find("seats", HTMLTableSectionElement).insertRow();
  const cell = (/** @type {string} */ className) => Object.assign(tr.insertCell(), { className });
  const box = Object.assign(document.createElement("input"), { type: "checkbox", ariaLabel: `Choose ${name}`, onchange: showChoice });
  cell("choice").append(box);
  cell("name").append(Object.assign(document.createElement("button"), { textContent: name, onclick: () => watch(name) }));
  const exercise = cell("exercise"), bar = document.createElement("progress"), goals = document.createElement("span");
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
  const table = find("seats", HTMLTableSectionElement);
  seats.forEach(({ name }, index) => {
    const tr = rows.get(name)?.tr;
    if (tr && table.rows[index] !== tr) table.insertBefore(tr, table.rows[index]);
  });
  if (watched && !rows.has(watched)) {
    watched = "";
    element("nobody").hidden = false;
    element("watched").hidden = true;
  }
  showChoice();
}

const chosen = () => [...rows.values()].filter((row) => row.box.checked);

/** @returns {void} */
function showChoice() {
  const count = chosen().length;
  setText(element("assign"), count ? `Assign to ${count} chosen` : "Assign to all");
  Object.assign(input("all"), { checked: count === rows.size, indeterminate: count > 0 && count < rows.size });
}

/** Returns the text that a terminal's output leaves on its screen. @param {string} output */
function screenText(output) {
  /** @type {string[][]} */
  const lines = [[]];
  let column = 0;
  for (const [piece, count, command] of output.matchAll(/\x1b\[\??([\d;]*)([A-Za-z])|[^]/gu)) {
    const line = lines[lines.length - 1];
    const steps = Number.parseInt(count) || 1;
    if (piece === "\n") lines.push([]);
    if (piece === "\n" || piece === "\r") column = 0;
    else if (piece === "\b" || command === "D") column = Math.max(column - steps, 0);
    else if (command === "C") column += Math.min(steps, 500);
    else if (command === "K" || command === "J") line.length = Math.min(line.length, column);
    else if (!command && piece >= " ") line[column++] = piece;
  }
  return lines.map((line) => Array.from(line, (character) => character ?? " ").join("")).join("\n");
}

/** Follows the end, unless the reader has scrolled up. @param {HTMLElement} node @param {string} text */
function showLog(node, text) {
  const atEnd = node.scrollTop + node.clientHeight >= node.scrollHeight - 4;
  setText(node, text);
  if (atEnd) node.scrollTop = node.scrollHeight;
}

const seatPath = (/** @type {string} */ name) => `.${seatNamed(name).path}`;

/** Leaves an unchanged list alone, so that a button keeps the focus. @param {string} name @param {Fault[]} faults */
function showPlanted(name, faults) {
  const list = element("planted"), shown = JSON.stringify([name, faults]);
  if (list.dataset.shown === shown) return;
  list.dataset.shown = shown;
  list.replaceChildren(...faults.map(({ id, kind, target, state }) => {
    const item = document.createElement("li"), button = Object.assign(document.createElement("button"), { textContent: "Take back" });
    onPress(button, async () => {
      /** @type {API.Done} */
      const done = await call(`${seatPath(name)}/v1/scenario/faults/clear`, { id });
      say(`${name}: ${done.message}.`);
      await refreshWatched();
    });
    item.append(`${kind} at ${target} (${state}) `, button);
    return item;
  }));
}

async function refreshWatched() {
  const name = watched;
  if (!name || seatNamed(name).state !== "up") return;
  /** @type {[{console: string}, API.Input[], Fault[]]} */
  const [screen, history, faults] = await Promise.all([
    call("class/watch", { seat: name }), call(`${seatPath(name)}/v1/history`).catch(() => []), call(`${seatPath(name)}/v1/scenario/faults`).catch(() => [])]);
  if (name !== watched) return;
  showPlanted(name, faults);
  showLog(element("console"), screenText(screen.console) || "Nothing has been typed in this seat's page yet.");
  showLog(element("history"), history.slice(-200).map((line) => `${line.time.slice(11, 19)}  ${line.source.padEnd(8)} ${line.text}`).join("\n"));
}

/** @param {string} name @returns {void} */
function watch(name) {
  watched = name;
  const seat = seatNamed(name);
  for (const [other, row] of rows) row.tr.classList.toggle("watched", other === name);
  element("nobody").hidden = true;
  element("watched").hidden = false;
  element("name").textContent = name;
  find("panel", HTMLAnchorElement).href = `${seatPath(name)}/?${new URLSearchParams({ token })}`;
  input("link").value = seat.web;
  element("ssh").textContent = `SSH at ${seat.ssh}${seat.ssh_password_prefix ? `, password prefix ${seat.ssh_password_prefix}` : ""}`;
  element("console").textContent = element("history").textContent = "";
  showPlanted(name, []);
  refreshWatched().catch((error) => say(explain(error), true));
}

async function refresh() {
  try {
    /** @type {Seat[]} */
    const seats = await call("class/seats");
    showSeats(seats);
    await showChoices();
    const passed = seats.filter((seat) => seat.attempt?.earned).length;
    setText(element("summary"), `${seats.filter((seat) => seat.state !== "starting").length} of ${seats.length} seats up, ${passed} passed`);
    await refreshWatched();
    if (lost) say("");
    lost = false;
  } catch (error) {
    lost = true;
    say(`The class does not answer: ${explain(error)}`, true);
  }
  setTimeout(refresh, refreshInterval);
}

/** @param {string} question @returns {Promise<boolean>} */
function confirmed(question) {
  const dialog = find("ask", HTMLDialogElement);
  element("question").textContent = question;
  element("yes").onclick = () => dialog.close("yes");
  element("no").onclick = () => dialog.close();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/** Keeps a button from being pressed again until its work is done. @param {HTMLButtonElement} button @param {() => Promise<void>} work */
function onPress(button, work) {
  button.onclick = async () => {
    button.disabled = true;
    await work().catch((error) => say(explain(error), true));
    button.disabled = false;
  };
}

onPress(find("assign", HTMLButtonElement), async () => {
  const exercise = exerciseList.value;
  const seats = (chosen().length ? chosen() : [...rows.values()]).map((row) => row.seat);
  const working = seats.filter((seat) => seat.attempt && !seat.attempt.solved).length;
  if (working && !(await confirmed(`At ${working} of these seats an exercise is not solved yet. It will be graded as it stands. Assign ${exercise} in its place?`))) return;
  say(`Starting ${exercise}…`);
  /** @type {Assigned[]} */
  const all = await call("class/assign", { exercise, seats: chosen().map((row) => row.seat.name) });
  const failures = all.filter((done) => done.error).map((done) => `${done.seat}: ${done.error}`);
  say([`${exercise} has started at ${all.length - failures.length} of ${all.length} seats.`, ...failures].join("\n"), failures.length > 0);
});

onPress(find("plant", HTMLButtonElement), async () => {
  const name = watched;
  const [target, ...settings] = input("target").value.trim().split(/\s+/);
  const params = Object.fromEntries(settings.map((setting) => [setting.split("=")[0], setting.split("=")[1] ?? ""]));
  /** @type {API.Done} */
  const done = await call(`${seatPath(name)}/v1/scenario/fault`, { kind: kindList.value, target, params });
  say(`${name}: ${done.message}.`);
});

input("target").oninput = async () => {
  /** @type {string[]} */
  const names = await call(`${seatPath(watched)}/v1/names?${new URLSearchParams({ prefix: input("target").value })}`).catch(() => []);
  element("targets").replaceChildren(...names.sort((a, b) => a.length - b.length).slice(0, 50).map((name) => new Option(name)));
};

input("all").onchange = () => {
  for (const row of rows.values()) row.box.checked = input("all").checked;
  showChoice();
};
input("link").onfocus = () => input("link").select();
find("export", HTMLAnchorElement).href = `class/results.csv?${new URLSearchParams({ token })}`;

/** @type {Choices | undefined} */
let choices;

/** Follows the folder of exercises, which may change while the class runs. */
async function showChoices() {
  /** @type {Choices} */
  const now = await call("class/choices");
  if (JSON.stringify(now) === JSON.stringify(choices)) return;
  choices = now;
  const { exercises, levels, faults } = now, before = exerciseList.selectedOptions[0]?.value;
  exerciseList.replaceChildren(...levels.map((level) => {
    const group = Object.assign(document.createElement("optgroup"), { label: level });
    group.append(...exercises.filter((each) => each.level === level).map((each) => new Option(`${each.name}: ${each.title}${each.closed ? " (closed to trainees)" : ""}`, each.name)));
    group.append(new Option(`drill-${level}: a generated incident`, `drill-${level}`));
    return group;
  }), new Option("plain-lab: no exercise", "plain-lab"));
  if (before) exerciseList.value = before;
  const problems = exercises.flatMap(({ problem }) => (problem ? [`This exercise cannot be used: ${problem}`] : []));
  element("problems").textContent = problems.join("\n");
  element("problems").hidden = problems.length === 0;
  if (kindList.length === 0) kindList.append(...faults.map((kind) => new Option(kind.name)));
  showKind();
}

function showKind() {
  const kind = choices?.faults[kindList.selectedIndex];
  if (!kind) return;
  input("target").placeholder = kind.target;
  element("about").textContent = `${kind.name}: ${kind.summary}. Settings such as start=2m go after the target.`;
}
kindList.onchange = showKind;
refresh();
