import { byID, following } from "./dom.js";
import { refresh } from "./lab.js";
import { keep, recall } from "./memory.js";

/** @param {Element} tab */
function choose(tab) {
  for (const other of tab.parentElement?.children ?? []) {
    other.setAttribute("aria-selected", String(other === tab));
    other.setAttribute("tabindex", other === tab ? "0" : "-1");
    byID(other.getAttribute("aria-controls") ?? "").hidden = other !== tab;
  }
  for (const log of document.querySelectorAll("[data-behind]")) {
    if (log instanceof HTMLElement) following(log);
  }
  keep(tab.parentElement?.getAttribute("aria-label") ?? "", tab.getAttribute("aria-controls"));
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
    const before = recall(list.getAttribute("aria-label") ?? "", "");
    choose(tabs.find((tab) => tab.getAttribute("aria-controls") === before) ?? tabs[0]);
  }
  for (const button of document.querySelectorAll(".maximise")) {
    button.addEventListener("click", () => button.setAttribute("aria-pressed", String(button.closest("section")?.classList.toggle("maximised"))));
  }
}
