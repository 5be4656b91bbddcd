// The switch's console, with its real login.
import { byID, copies, find, following, setText } from "./dom.js";
import { connect } from "./lab.js";
import { keep, recall } from "./memory.js";
import { Screen } from "./screen.js";

/** @typedef {{screen: Screen, socket?: WebSocket, used?: boolean}} Line */

const element = byID("screen");
const encoder = new TextEncoder();
/** Each chassis's line stays open, and logged in, while another is on show. @type {Map<string, Line>} */
const lines = new Map();
/** @type {Line | undefined} */
let shown;

/** @type {Record<string, string>} */
const keys = {
  Enter: "\r", Backspace: "\x7f", Tab: "\t", Delete: "\x1b[3~", Home: "\x1b[H", End: "\x1b[F",
  ArrowUp: "\x1b[A", ArrowDown: "\x1b[B", ArrowRight: "\x1b[C", ArrowLeft: "\x1b[D",
};

/** @param {Line} line @param {string} text */
function print(line, text) {
  line.screen.write(text);
  if (line === shown) following(element, () => element.replaceChildren(...line.screen.render()));
}

/** The screen's size as xterm reports it, so that the switch can fit its tables. */
function sizeReport() {
  const cell = element.querySelector(".cursor")?.getBoundingClientRect(), { paddingLeft, paddingRight } = getComputedStyle(element);
  if (!cell?.width) return "";
  const room = element.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
  return `\x1b[8;${Math.floor(element.clientHeight / cell.height)};${Math.floor(room / cell.width)}t`;
}

/** @param {string} text */
function send(text) {
  if (shown?.socket?.readyState === WebSocket.OPEN) {
    shown.socket.send(encoder.encode(/[\r\n]/.test(text) ? sizeReport() + text : text));
    shown.used = true;
  }
  element.scrollTop = element.scrollHeight;
}

/** What a key sends, or "" for one that is the browser's. @param {KeyboardEvent} event */
function keystroke({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  if (metaKey || (key === "Tab" && shiftKey)) return "";
  // Browsers keep Ctrl-W for themselves.
  if (key === "Backspace" && (ctrlKey || altKey)) return "\x17";
  if (!ctrlKey || altKey) return keys[key] ?? (key.length === 1 ? key : "");
  const copying = key === "c" && !getSelection()?.isCollapsed;
  return /^[a-fklnpuw]$/.test(key) && !copying ? String.fromCharCode(key.charCodeAt(0) - 96) : "";
}

element.addEventListener("keydown", (event) => {
  if (event.key === "Escape") find("#desk [role=tab]", HTMLElement).focus();
  const text = keystroke(event);
  if (!text) return;
  event.preventDefault();
  send(text);
});

document.addEventListener("paste", (event) => {
  if (document.activeElement === element) send(event.clipboardData?.getData("text") ?? "");
});

copies("console-copy", element);

addEventListener("pagehide", () => {
  for (const [chassis, { screen, used }] of lines) {
    if (used) keep(`console ${chassis}`, [...screen.lines, "[the page was loaded again; log in again]"]);
  }
});

/** Another lab's lines may not have closed yet. */
export function forgetConsoles() {
  for (const { socket } of lines.values()) socket?.close();
  lines.clear();
  shown = undefined;
  element.replaceChildren();
}

/** Keeps the console attached to a chassis. @param {string} chassis @param {API.Login | undefined} login */
export function showConsole(chassis, login) {
  const managed = login !== undefined;
  const factory = Object.entries(login?.factory_passwords ?? {}).map(([user, password]) => `${user} / ${password}`).join(", ");
  setText(byID("console-logins"), factory && `Factory logins: ${factory}.`);
  const before = () => (managed ? recall(`console ${chassis}`, /** @type {string[]} */ ([])) : [`${chassis} is externally managed: it has no console.`]);
  const line = lines.get(chassis) ?? { screen: new Screen(before()) };
  lines.set(chassis, line);
  if (line !== shown) {
    // A line on which nothing was typed would only take up one of the switch's sessions.
    if (shown && !shown.used) {
      shown.socket?.close();
      lines.forEach((other, name) => other === shown && lines.delete(name));
    }
    shown = line;
    byID("console-help").hidden = !managed;
    print(line, "");
    element.scrollTop = element.scrollHeight;
  }
  if (line.socket || !managed) return;
  const socket = connect("/v1/console", { chassis });
  line.socket = socket;
  const decoder = new TextDecoder();
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => print(line, decoder.decode(data, { stream: true }));
  socket.onopen = () => socket.addEventListener("close", () => print(line, "\r\n[the line was closed]\r\n"));
  socket.onclose = () => { line.socket = undefined; };
}
