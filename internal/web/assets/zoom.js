// Zoom for a drawing in a viewport, by its buttons or by Ctrl and the wheel.
import { byID } from "./dom.js";

const most = 10, step = 1.6;

/** @param {HTMLElement} drawing */
export function zoomable(drawing) {
  const viewport = drawing.parentElement ?? drawing;
  let zoom = 1;

  /** Keeps one point of the window where it is, or else brings it to the middle. @param {number} wanted @param {number} x @param {number} y */
  function change(wanted, x, y, centre = false) {
    const frame = viewport.getBoundingClientRect(), before = drawing.getBoundingClientRect();
    zoom = Math.min(Math.max(wanted, 1), most);
    drawing.style.setProperty("--zoom", String(zoom));
    viewport.scrollLeft = ((x - before.x) / before.width) * drawing.offsetWidth - (centre ? viewport.clientWidth / 2 : x - frame.x);
    viewport.scrollTop = ((y - before.y) / before.height) * drawing.offsetHeight - (centre ? viewport.clientHeight / 2 : y - frame.y);
  }

  for (const button of byID(`${drawing.id}-zoom`).querySelectorAll("button")) {
    button.addEventListener("click", () => {
      const { x, y, width, height } = ((zoom === 1 && drawing.querySelector(".selected")) || viewport).getBoundingClientRect();
      change(button.dataset.zoom === "in" ? zoom * step : button.dataset.zoom === "out" ? zoom / step : 1, x + width / 2, y + height / 2, true);
    });
  }
  viewport.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    change(zoom * step ** (-Math.sign(event.deltaY) / 2), event.clientX, event.clientY);
  }, { passive: false });
}
