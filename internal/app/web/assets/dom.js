// Elements are built, never parsed from markup, so that names from users and dumps stay text.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {string} selector @param {new () => E} type
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/** @param {string} id */
export const byID = (id) => find(`#${id}`, HTMLElement);

/** Leaves an unchanged attribute alone, so that animations run on. @param {Element} element @param {string} name @param {string} value */
export function set(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/** Leaves equal text alone, so that a selection in it stays. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Offers names for what is typed in a field that has a list. @param {HTMLInputElement} field @param {(typed: string) => Promise<string[]>} ask */
export function suggests(field, ask) {
  field.addEventListener("input", async () => {
    const typed = field.value, names = await ask(typed).catch(() => []);
    // The answer to an earlier key may arrive after that to a later one.
    if (typed === field.value) field.list?.replaceChildren(...names.slice(0, 50).map((value) => html("option", { value })));
  });
}

/** @param {HTMLFormElement} form @param {(field: (name: string) => string) => void} handle */
export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const data = new FormData(form);
    handle((name) => String(data.get(name) ?? "").trim());
  });
  return form;
}

/** Returns a function that says whether a value differs from the last one that it was given. */
export function changes() {
  let last = "";
  return (/** @type {unknown} */ value) => {
    const before = last;
    last = JSON.stringify(value);
    return last !== before;
  };
}

/** The logs whose reader has scrolled up. @type {WeakSet<HTMLElement>} */
const scrolledBack = new WeakSet();

/** Changes a log, and keeps its end in view if it was when it was last on show. @param {HTMLElement} log @param {() => void} change */
export function following(log, change = () => {}) {
  if (log.clientHeight > 0 && log.dataset.behind === undefined) {
    if (log.scrollHeight - log.scrollTop - log.clientHeight < 30) scrolledBack.delete(log);
    else scrolledBack.add(log);
  }
  change();
  log.toggleAttribute("data-behind", log.clientHeight === 0);
  if (!scrolledBack.has(log)) log.scrollTop = log.scrollHeight;
}

/** Asks before something that cannot be taken back. @param {string} question @param {string} yes @returns {Promise<boolean>} */
export function agreed(question, yes) {
  const dialog = find("#question", HTMLDialogElement);
  byID("question-text").textContent = question;
  byID("question-yes").textContent = yes;
  dialog.returnValue = "";
  dialog.showModal();
  // The close event comes a frame late, so that of an earlier question may arrive while this one stands.
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (!dialog.open) resolve(dialog.returnValue === "yes");
    };
  });
}

/** Makes a button copy an element's text, or select it where the browser allows no more. @param {string} id @param {HTMLElement} source */
export function copies(id, source) {
  const button = byID(id);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(source);
      button.textContent = "Press Ctrl-C";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  });
}

/** Whether an element is on a tab that is chosen, in a pane that no other covers. @param {Element} element */
export const onShow = (element) => !element.closest("[hidden], [inert]");

/**
 * Replaces what a container holds. A focus within it goes to the button with the same text, and never to whichever has taken its place.
 * @param {HTMLElement} container @param {(Node | string)[]} children @param {HTMLElement} otherwise
 */
export function refill(container, children, otherwise) {
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  container.replaceChildren(...children);
  if (focused) ([...container.querySelectorAll("button")].find(({ textContent }) => textContent === focused.textContent) ?? otherwise).focus();
}

// The second click of a double click would act twice, or land on the button that has taken the first one's place.
addEventListener("click", (event) => {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("button:not([data-repeats])")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
