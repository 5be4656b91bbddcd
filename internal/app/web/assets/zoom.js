// Zoom for a drawing in a viewport, by its buttons or by Ctrl and the wheel.
import { byID } from "./dom.js";

const step = 1.6;

/** @param {Element} item */
export function inView(item) {
  const box = item.getBoundingClientRect(), frame = (item.closest(".viewport") ?? item).getBoundingClientRect();
  return box.right > frame.left && box.left < frame.right && box.bottom > frame.top && box.top < frame.bottom;
}

/** @param {HTMLElement} drawing @param {() => number} most the greatest zoom */
export function zoomable(drawing, most = () => 10) {
  const viewport = drawing.parentElement ?? drawing;
  let zoom = 1;

  /** Keeps one point of the window where it is, or else brings it to the middle. @param {number} wanted @param {number} x @param {number} y */
  function change(wanted, x, y, centre = false) {
    const frame = viewport.getBoundingClientRect(), before = drawing.getBoundingClientRect();
    zoom = Math.min(Math.max(wanted, 1), most());
    drawing.style.setProperty("--zoom", String(zoom));
    viewport.scrollLeft = ((x - before.x) / before.width) * drawing.offsetWidth - (centre ? viewport.clientWidth / 2 : x - frame.x);
    viewport.scrollTop = ((y - before.y) / before.height) * drawing.offsetHeight - (centre ? viewport.clientHeight / 2 : y - frame.y);
  }

  for (const button of byID(`${drawing.id}-zoom`).querySelectorAll("button")) {
    button.addEventListener("click", () => {
      const marked = drawing.querySelector(".selected");
      const { x, y, width, height } = (marked && inView(marked) ? marked : viewport).getBoundingClientRect();
      change(button.dataset.zoom === "in" ? zoom * step : button.dataset.zoom === "out" ? zoom / step : 1, x + width / 2, y + height / 2, true);
    });
  }
  viewport.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    change(zoom * step ** (-Math.sign(event.deltaY) / 2), event.clientX, event.clientY);
  }, { passive: false });
}
