// The exercise that is running, and the list to start one from.
import { byID, changes, find, html, onSubmit } from "./dom.js";
import { explain, get, post, refresh } from "./lab.js";

const choice = find("#exercise-start select", HTMLSelectElement);
const result = byID("exercise-result");
const ticketChanged = changes();

export const forgetExercise = () => result.replaceChildren();

/** @template T @param {string} path @param {object} body @param {(answer: T) => Element[]} show */
async function ask(path, body, show) {
  result.replaceChildren("Working…");
  try {
    result.replaceChildren(...show(await post(path, body)));
  } catch (error) {
    result.replaceChildren(html("p", { class: "critical" }, explain(error)));
  }
  result.scrollIntoView({ block: "start" });
  refresh();
}

/** What an author puts between backticks is to be typed. @param {string} text */
const withCode = (text) => text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));

/** Authors break their lines for a terminal; only an empty line or an indented one stays a break. @param {string} text */
const paragraphs = (text) => text.trim().split(/\n\n+/).map((paragraph) => html("p", { class: "prose" }, ...withCode(paragraph.replace(/\n(?! )/g, " "))));

/** @param {Grade} grade */
function showGrade({ solved, score, problems, deductions, debrief }) {
  const remarks = [...problems, ...deductions.map(({ points, reason }) => `−${points}: ${reason}`)];
  return [
    html("h3", { class: solved ? "" : "warning" }, solved ? `✔ Solved: ${score} of 100 points` : "✘ Not solved yet"),
    html("ul", {}, ...remarks.map((remark) => html("li", {}, remark))),
    ...paragraphs(debrief ?? ""),
  ];
}

/** @param {Walkthrough} played */
function showWalkthrough({ steps, grade }) {
  const shown = steps.flatMap(({ why, command, output }) => [html("p", {}, why ?? ""), html("pre", {}, `$ isrsim ${command}\n${output}`)]);
  return [...shown, ...showGrade(grade)];
}

onSubmit(find("#exercise-start", HTMLFormElement), (field) => void ask("/v1/scenario/start", { name: field("name"), seed: Number(field("seed")) }, () => []));
byID("exercise-hint").addEventListener("click", () => ask("/v1/scenario/hint", {}, () => []));
byID("exercise-check").addEventListener("click", () => ask("/v1/scenario/check", {}, showGrade));
byID("exercise-solve").addEventListener("click", () => ask("/v1/scenario/solve", {}, showWalkthrough));
find("#exercise-start input", HTMLInputElement).value = String(1 + Math.floor(Math.random() * 999));

/** @param {boolean} running */
export async function showExercise(running) {
  if (choice.length === 0) {
    /** @type {{name: string, title: string, level: string}[]} */
    const all = await get("/v1/scenario/list");
    choice.append(...all.map(({ name, title, level }) => html("option", { value: name }, `${title} (${level})`)));
  }
  /** @type {Ticket | undefined} */
  const ticket = running ? await get("/v1/scenario") : undefined;
  byID("exercise-running").hidden = !ticket;
  if (!ticket || !ticketChanged(ticket)) return;
  choice.value = ticket.name;
  find("#exercise-hint", HTMLButtonElement).disabled = ticket.hints_left === 0;
  byID("exercise-ticket").replaceChildren(
    html("h3", {}, `${ticket.title} (seed ${ticket.seed})`), html("blockquote", {}, ...paragraphs(ticket.ticket)),
    html("ol", {}, ...ticket.hints.map((hint) => html("li", {}, ...paragraphs(hint)))));
}
