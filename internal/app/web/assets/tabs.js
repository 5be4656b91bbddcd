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

const panes = [...document.querySelectorAll("section")];

/** What a maximised pane covers is also out of the keyboard's reach. @param {Element | null} wanted none restores them all */
function maximise(wanted) {
  for (const pane of panes) {
    pane.classList.toggle("maximised", pane === wanted);
    pane.querySelector(".maximise")?.setAttribute("aria-pressed", String(pane === wanted));
    pane.inert = wanted !== null && pane !== wanted;
  }
}

/** Restores a maximised pane that covers an element. @param {string} id */
export function uncover(id) {
  if (byID(id).closest("[inert]")) maximise(null);
}

/** @param {string} panel */
export function showTab(panel) {
  uncover(panel);
  document.querySelectorAll(`[role=tab][aria-controls=${panel}]`).forEach(choose);
}

export function startTabs() {
  for (const list of document.querySelectorAll("div[role=tablist]")) {
    const tabs = [...list.querySelectorAll("button")];
    for (const tab of tabs) {
      tab.addEventListener("click", () => choose(tab));
      tab.addEventListener("keydown", ({ key }) => {
        if (key !== "ArrowLeft" && key !== "ArrowRight") return;
        const shown = tabs.filter(({ hidden }) => !hidden);
        const next = shown[(shown.indexOf(tab) + (key === "ArrowRight" ? 1 : shown.length - 1)) % shown.length];
        choose(next);
        next.focus();
      });
    }
    const before = recall(list.getAttribute("aria-label") ?? "", "");
    choose(tabs.find((tab) => tab.getAttribute("aria-controls") === before) ?? tabs[0]);
  }
  for (const pane of panes) {
    pane.querySelector(".maximise")?.addEventListener("click", () => maximise(pane.classList.contains("maximised") ? null : pane));
  }
}
