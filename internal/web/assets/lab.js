// Requests to the lab.
import { byID } from "./dom.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

/** A route's address beside the page, which a class serves under a seat's own path. @param {string} path */
const beside = (path) => new URL(`.${path}`, location.href).href;

/** The lab answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** @template T @param {string} path @param {RequestInit} options @returns {Promise<T>} */
async function request(path, options) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const answer = await fetch(beside(path), { ...options, headers });
  const body = await answer.json();
  if (!answer.ok) throw new Refusal(answer.status, body.errors?.[0]?.message ?? body.detail);
  return body;
}

/** @template T @param {string} path @param {Record<string, string>} query @returns {Promise<T>} */
export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`, {});

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export const post = (path, body) => request(path, { method: "POST", body: JSON.stringify(body) });

/** @param {string} path @param {Record<string, string>} query */
export const connect = (path, query) => new WebSocket(`${beside(path).replace(/^http/, "ws")}?${new URLSearchParams({ ...query, token })}`);

/** @param {unknown} error */
export const explain = (error) => (error instanceof Refusal ? error.message : "The lab did not answer.");

/** Shows the outcome of the last action. @param {string} text */
export function say(text, refused = false) {
  byID("outcome").textContent = refused ? `Refused: ${text}` : text;
  byID("outcome").className = refused ? "refused" : "";
}

/** Asks the page to look at the lab again now. */
export const refresh = () => dispatchEvent(new Event("lab-changed"));

/** Does something in the lab, and says how it went. @param {string} path @param {object} body */
export async function act(path, body) {
  try {
    /** @type {{message?: string}} */
    const done = await post(path, body);
    say(done.message ?? "");
  } catch (error) {
    say(explain(error), true);
  }
  refresh();
}
