// The switch's console, with its real login.
import { byID, following } from "./dom.js";
import { connect } from "./lab.js";
import { Screen } from "./screen.js";

const element = byID("screen");
const encoder = new TextEncoder();
let screen = new Screen();
let attachedTo = "";
/** @type {WebSocket | undefined} */
let socket;

/** @type {Record<string, string>} */
const keys = {
  Enter: "\r", Backspace: "\x7f", Tab: "\t", Delete: "\x1b[3~", Home: "\x1b[H", End: "\x1b[F",
  ArrowUp: "\x1b[A", ArrowDown: "\x1b[B", ArrowRight: "\x1b[C", ArrowLeft: "\x1b[D",
};

/** @param {string} text */
function print(text) {
  screen.write(text);
  following(element, () => element.replaceChildren(...screen.render()));
}

/** @param {string} text */
function send(text) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(encoder.encode(text));
  element.scrollTop = element.scrollHeight;
}

/** What a key sends, or "" for one that is the browser's. @param {KeyboardEvent} event */
function keystroke({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  if (metaKey || (key === "Tab" && shiftKey)) return "";
  if (!ctrlKey || altKey) return keys[key] ?? (key.length === 1 ? key : "");
  const copying = key === "c" && !getSelection()?.isCollapsed;
  return /^[acdeku]$/.test(key) && !copying ? String.fromCharCode(key.charCodeAt(0) - 96) : "";
}

element.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector("#desk [role=tablist]")?.querySelector("button")?.focus();
  const text = keystroke(event);
  if (!text) return;
  event.preventDefault();
  send(text);
});

document.addEventListener("paste", (event) => {
  if (document.activeElement === element) send(event.clipboardData?.getData("text") ?? "");
});

/** Keeps the console attached to a chassis, also after the lab has restarted. @param {string} chassis @param {boolean} managed */
export function showConsole(chassis, managed) {
  if (chassis !== attachedTo) {
    socket?.close();
    [socket, screen, attachedTo] = [undefined, new Screen(), chassis];
    byID("console-help").hidden = !managed;
    print(managed ? "" : `${chassis} is externally managed: it has no console.\r\n`);
  }
  if (socket || !managed) return;
  const opened = (socket = connect("/v1/console", { chassis }));
  const decoder = new TextDecoder();
  opened.binaryType = "arraybuffer";
  opened.onmessage = ({ data }) => socket === opened && print(decoder.decode(data, { stream: true }));
  opened.onclose = () => {
    if (socket !== opened) return;
    socket = undefined;
    print("\r\n[the line was closed]\r\n");
  };
}
