// Tickets, hints and debriefs, which their authors write for a terminal.
import { html } from "./dom.js";

/** Where the page has what a command does. @type {Record<string, string>} */
const places = {
  advance: "+30 s or +5 min in the top bar",
  ambient: "Room in the top bar",
  clean: "select the chassis, then Clean intake",
  cli: "the Console tab",
  exec: "the Host tools tab",
  insert: "select the slot, then Insert or Push home",
  leds: "select the part",
  mezzanine: "select the bay of the pulled blade, then Move its adapter to mezzanine",
  move: "select the port, then Move this end to",
  plug: "select the port or PSU, then Plug, or Move this end to",
  port: "select the port to see its cable; ibstat under Host tools gives its state",
  power: "select it, then a Power button",
  press: "click the latch or button",
  pull: "select the part, then Pull",
  reach: "reach under Host tools",
  replace: "select it, then Replace",
  sensors: "temperature show in the Console",
  show: "the Chassis tab",
  status: "the list of chassis, which marks those with a console",
  unplug: "select the port or PSU, then Unplug",
  wait: "Settle in the top bar",
};

/** @param {string} typed */
function code(typed) {
  const command = /^isrsim (\w+)/.exec(typed)?.[1] ?? /^(plug|unplug|move)\b/.exec(typed)?.[1] ?? "";
  return [html("code", {}, typed), ...(Object.hasOwn(places, command) ? [html("span", { class: "place" }, ` [here: ${places[command]}]`)] : [])];
}

/** What an author puts between backticks is to be typed. @param {string} text */
const withCode = (text) => text.split(/`([^`]+)`/).flatMap((piece, index) => /** @type {(Node | string)[]} */ (index % 2 ? code(piece) : [piece]));

/** Of the breaks in a paragraph, only those before an indented line and around the items of a list stay. @param {string} paragraph */
const unwrapped = (paragraph) => paragraph.replace(/(?<!^- .*)\n(?! |- )/gm, " ");

/** @param {string} text */
export const paragraphs = (text) => text.trim().split(/\n\n+/).map((paragraph) => html("p", { class: "prose" }, ...withCode(unwrapped(paragraph))));
