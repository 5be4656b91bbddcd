// A drawing is one stop for Tab; within it the arrow keys move to the nearest thing.

/** @type {Record<string, [number, number]>} */
const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A part is entered at its corner, so that it comes before what is on it. @param {Element} element */
function corner(element) {
  const { x, y } = (element.querySelector(":scope > .outline") ?? element).getBoundingClientRect();
  return [x, y];
}

/** @param {SVGGElement[]} items @param {Element} from @param {[number, number]} direction */
function nearest(items, from, [dx, dy]) {
  const [x, y] = corner(from);
  let best, bestCost = Infinity;
  for (const item of items) {
    const [itemX, itemY] = corner(item);
    const along = (itemX - x) * dx + (itemY - y) * dy;
    const cost = along + 3 * Math.abs((itemX - x) * dy + (itemY - y) * dx);
    if (along > 0.5 && cost < bestCost) [best, bestCost] = [item, cost];
  }
  return best;
}

/**
 * Changes a container's drawings, and keeps the focus on the thing of the same name.
 * @param {HTMLElement} container @param {() => void} change
 */
export function present(container, change) {
  const focused = container.contains(document.activeElement) && document.activeElement?.getAttribute("data-name");
  container.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
  change();
  const items = [...container.querySelectorAll("g")].filter((item) => item.hasAttribute("tabindex"));
  let current = items.find((item) => item.dataset.name === focused) ?? items[0];
  current?.setAttribute("tabindex", "0");
  if (focused) current?.focus();
  container.onkeydown = (event) => {
    if (!(event.target instanceof SVGElement)) return;
    if (event.key === "Enter" || event.key === " ") {
      event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    } else if (event.key in directions) {
      const next = nearest(items, event.target, directions[event.key]) ?? current;
      current.setAttribute("tabindex", "-1");
      next.setAttribute("tabindex", "0");
      current = next;
      current.focus();
    } else {
      return;
    }
    event.preventDefault();
  };
}
