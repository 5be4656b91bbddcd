// What outlasts a reload of this tab. It belongs to one run of one lab.

const prefix = `${location.pathname} `;

/** @param {string} name @param {unknown} value */
export function keep(name, value) {
  try {
    sessionStorage.setItem(prefix + name, JSON.stringify(value));
  } catch {
    // The storage is full or switched off, and the page works without it.
  }
}

/** @template T @param {string} name @param {T} otherwise @returns {T} */
export function recall(name, otherwise) {
  try {
    return JSON.parse(sessionStorage.getItem(prefix + name) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function forgetAll() {
  try {
    for (const name of Object.keys(sessionStorage)) if (name.startsWith(prefix)) sessionStorage.removeItem(name);
  } catch {
    // Then nothing was kept.
  }
}
