// Host tools from the lab's fixed list.
import { byID, find, html, onSubmit } from "./dom.js";
import { explain, get, post, refresh } from "./lab.js";

const choice = find("#tool select", HTMLSelectElement);
const output = byID("tool-output");

onSubmit(find("#tool", HTMLFormElement), async (field) => {
  const request = { tool: field("tool"), arguments: field("arguments").split(/\s+/).filter(Boolean), host: field("host") };
  const heading = `$ ${[request.tool, ...request.arguments].join(" ")}\n`;
  output.textContent = `${heading}running…`;
  try {
    /** @type {{output: string, status: number}} */
    const result = await post("/panel/tools", request);
    output.textContent = heading + result.output + (result.status ? `\n[exit status ${result.status}]` : "");
  } catch (error) {
    output.textContent = heading + explain(error);
  }
  refresh();
});

export async function showTools() {
  if (choice.length > 0) return;
  /** @type {Tool[]} */
  const tools = await get("/panel/tools");
  choice.append(...tools.map(({ name }) => html("option", {}, name)));
  const describe = () => {
    const { purpose, usage } = tools[choice.selectedIndex];
    byID("tool-help").textContent = `${purpose} ${usage}`;
  };
  choice.addEventListener("change", describe);
  describe();
}
