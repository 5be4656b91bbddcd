// Host tools from the lab's fixed list. Each run keeps its own output.
import { byID, copies, find, html, onSubmit } from "./dom.js";
import { explain, get, post, refresh } from "./lab.js";
import { keep, recall } from "./memory.js";

/** @typedef {{command: string, output?: string}} Run */

const runsKept = 10, charactersKept = 200_000;
const choice = find("#tool select", HTMLSelectElement);
const earlier = find("#tool-runs", HTMLSelectElement);
const filter = find("#tool-filter", HTMLInputElement);
const output = byID("tool-output");
/** Newest first. */
let runs = recall("tools", /** @type {Run[]} */ ([]));

function showRun() {
  const run = runs[earlier.selectedIndex], wanted = filter.value.toLowerCase();
  const lines = (run?.output ?? "running…").split("\n"), matching = lines.filter((line) => line.toLowerCase().includes(wanted));
  const count = wanted ? ` [${matching.length} of ${lines.length} lines]` : "";
  output.textContent = run ? `$ ${run.command}${count}\n${matching.join("\n")}` : "";
}

function listRuns() {
  earlier.replaceChildren(...runs.map(({ command }) => html("option", {}, command)));
  earlier.hidden = runs.length === 0;
  showRun();
}

export function forgetTools() {
  runs = [];
  listRuns();
}

onSubmit(find("#tool", HTMLFormElement), async (field) => {
  const request = { tool: field("tool"), arguments: field("arguments").match(/(?:"[^"]*"|\S)+/g) ?? [], host: field("host") };
  /** @type {Run} */
  const run = { command: [request.tool, ...request.arguments].join(" ") + (request.host ? `  # on ${request.host}` : "") };
  runs = [run, ...runs].slice(0, runsKept);
  listRuns();
  try {
    const result = await post("/panel/tools", request);
    run.output = result.output + (result.status > 0 ? `\n[exit status ${result.status}]` : "");
  } catch (error) {
    run.output = explain(error);
  }
  if (run === runs[earlier.selectedIndex]) showRun();
  refresh();
});

addEventListener("pagehide", () => keep("tools", runs.map(({ command, output: text = "[stopped when the page was loaded again]" }) =>
  ({ command, output: text.length > charactersKept ? `${text.slice(0, charactersKept)}\n[cut when the page was loaded again]` : text }))));
earlier.addEventListener("change", showRun);
filter.addEventListener("input", showRun);
copies("tool-copy", output);
listRuns();

export async function showTools() {
  if (choice.length > 0) return;
  const tools = await get("/panel/tools");
  choice.append(...tools.map(({ name }) => html("option", {}, name)));
  const describe = () => {
    const { purpose, usage } = tools[choice.selectedIndex];
    byID("tool-help").textContent = `${purpose} ${usage}`;
  };
  choice.addEventListener("change", describe);
  describe();
}
