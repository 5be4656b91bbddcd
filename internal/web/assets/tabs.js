import { byID } from "./dom.js";
import { refresh } from "./lab.js";

/** @param {Element} tab */
function choose(tab) {
  for (const other of tab.parentElement?.children ?? []) {
    other.setAttribute("aria-selected", String(other === tab));
    other.setAttribute("tabindex", other === tab ? "0" : "-1");
    byID(other.getAttribute("aria-controls") ?? "").hidden = other !== tab;
  }
  refresh();
}

/** @param {string} panel */
export function showTab(panel) {
  document.querySelectorAll(`[role=tab][aria-controls=${panel}]`).forEach(choose);
}

export function startTabs() {
  for (const list of document.querySelectorAll("div[role=tablist]")) {
    const tabs = [...list.querySelectorAll("button")];
    tabs.forEach((tab, index) => {
      tab.addEventListener("click", () => choose(tab));
      tab.addEventListener("keydown", ({ key }) => {
        if (key !== "ArrowLeft" && key !== "ArrowRight") return;
        const next = tabs[(index + (key === "ArrowRight" ? 1 : tabs.length - 1)) % tabs.length];
        choose(next);
        next.focus();
      });
    });
    choose(tabs[0]);
  }
}
