// What the pointer does on a chassis: select, press a latch, hold a button, and drag a plug to another port.
import { byID } from "./dom.js";
import { act } from "./lab.js";

const dragPixels = 6;
const note = byID("gesture");
/** The second press of a double click would switch a blade or its UID back. */
let isSecondClick = false;

/** @param {EventTarget | null} target */
function controlAt(target) {
  const control = target instanceof Element ? target.closest("[data-name]") : null;
  return control instanceof SVGElement ? control : undefined;
}

/** @param {string} name */
const ownerOf = (name) => name.slice(0, name.lastIndexOf("/"));

/** @param {PointerEvent} event @param {string} text */
function tell({ clientX, clientY }, text) {
  Object.assign(note.style, { left: `${clientX}px`, top: `${clientY}px` });
  note.textContent = text;
  note.hidden = false;
}

/**
 * Follows the pointer, wherever it goes, until it lets go.
 * @param {(event: PointerEvent) => void} move @param {(event: PointerEvent, cancelled: boolean) => void} end
 */
function follow(move, end) {
  const gesture = new AbortController(), options = { signal: gesture.signal };
  addEventListener("pointermove", move, options);
  for (const ending of /** @type {const} */ (["pointerup", "pointercancel"])) {
    addEventListener(ending, (event) => {
      gesture.abort();
      note.hidden = true;
      end(event, ending === "pointercancel");
    }, options);
  }
}

/** @param {string} target @param {PointerEvent} down */
function hold(target, down) {
  let last = down;
  isSecondClick = false;
  const show = () => tell(last, `held for ${((performance.now() - down.timeStamp) / 1000).toFixed(1)} s`);
  const ticking = setInterval(show, 100);
  show();
  follow((event) => { last = event; }, (up, cancelled) => {
    clearInterval(ticking);
    if (!cancelled && !isSecondClick) void act("/v1/press", { target, hold: `${Math.max(Math.round(up.timeStamp - down.timeStamp), 1)}ms` });
  });
}

/** @param {string} target @param {PointerEvent} down @param {(name: string) => void} select */
function drag(target, down, select) {
  /** @type {SVGElement | undefined} */
  let over;
  follow((event) => {
    if (note.hidden && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < dragPixels) return;
    over?.classList.remove("drop");
    const control = controlAt(document.elementFromPoint(event.clientX, event.clientY));
    over = control?.dataset.draw === "port" && control.dataset.name !== target ? control : undefined;
    over?.classList.add("drop");
    tell(event, `the plug of ${target} → ${over?.dataset.name ?? "a free port"}`);
  }, async (_, cancelled) => {
    over?.classList.remove("drop");
    const to = over?.dataset.name;
    if (!to || cancelled) return;
    select(to);
    await act("/v1/move", { target, to });
  });
}

/** @param {HTMLElement} faces @param {(name: string) => void} select */
export function startHands(faces, select) {
  let gestured = false;
  faces.addEventListener("pointerdown", (event) => {
    const { name = "", draw, cable } = controlAt(event.target)?.dataset ?? {};
    gestured = event.button === 0 && (draw === "button" || (draw === "port" && cable !== "none"));
    if (!gestured) return;
    select(draw === "button" ? ownerOf(name) : name);
    if (draw === "button") hold(name, event);
    else drag(name, event, select);
  });
  // A pointer's events do not count clicks, and the mouse's follow them.
  faces.addEventListener("mousedown", ({ detail }) => { isSecondClick = detail > 1; });
  faces.addEventListener("click", (event) => {
    if (event.detail > 1 || (event.detail === 1 && gestured)) return;
    const { name = "", draw } = controlAt(event.target)?.dataset ?? {};
    // From the keyboard a reset button is only selected: the inspector asks how long to hold it.
    select(draw === "latch" || draw === "button" ? ownerOf(name) : name);
    if (draw === "latch") void act("/v1/press", { target: name });
  });
}
