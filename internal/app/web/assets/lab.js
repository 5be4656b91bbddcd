// Requests to the lab.
import { byID, onShow } from "./dom.js";

export const token = new URLSearchParams(location.search).get("token") ?? "";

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

/** @template T @param {string} path @param {object} [body] makes it a POST @returns {Promise<T>} */
export async function request(path, body) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json", "Isrsim-Source": "panel" };
  const answer = await fetch(beside(path), { method: body ? "POST" : "GET", body: JSON.stringify(body), headers });
  if (answer.ok) return answer.json();
  // A proxy in front of the lab may refuse in plain text.
  /** @type {{errors?: {message: string}[], detail?: string}} */
  const problem = await answer.json().catch(() => ({}));
  throw new Refusal(answer.status, problem.errors?.[0]?.message ?? problem.detail ?? `${answer.status} ${answer.statusText}`);
}

/** @template {keyof API.Gets} P @param {P} path @param {Record<string, string>} query @returns {Promise<API.Gets[P]>} */
export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);

/** @template {keyof API.Posts} P @param {P} path @param {API.Posts[P]["body"]} body @returns {Promise<API.Posts[P]["answer"]>} */
export const post = (path, body) => request(path, body);

/** Gives undefined for what this token may not see. @template T @param {Promise<T>} asked */
export const ifAllowed = (asked) => asked.catch((error) => {
  if (error instanceof Refusal && error.status === 403) return undefined;
  throw error;
});

/** @param {string} path @param {Record<string, string>} query */
export const connect = (path, query) => new WebSocket(`${beside(path).replace(/^http/, "ws")}?${new URLSearchParams({ ...query, token })}`);

/** @param {unknown} error */
export const explain = (error) => (error instanceof Refusal ? error.message : "The lab did not answer.");

/** Shows the outcome of the last action. @param {string} text */
export function say(text, refused = false, place = "outcome") {
  byID(place).textContent = refused ? `Refused: ${text}` : text;
  byID(place).className = refused ? "refused" : "";
  if (refused && !onShow(byID(place))) say(text, true);
}

/** Asks the page to look at the lab again now. */
export const refresh = () => dispatchEvent(new Event("lab-changed"));

/**
 * Does something in the lab, and says how it went.
 * @template {keyof API.Posts} P @param {P} path @param {API.Posts[P]["body"]} body
 */
export async function act(path, body, place = "outcome") {
  try {
    const done = await post(path, body);
    say("message" in done ? done.message : "", false, place);
    return true;
  } catch (error) {
    say(explain(error), true, place);
    return false;
  } finally {
    refresh();
  }
}

/** The last of the requests that move the lab's time. @type {Promise<unknown>} */
let moving = Promise.resolve();

/** Runs such requests one after another. So each click counts, and they never hold all of the browser's few connections. @param {() => Promise<unknown>} work */
export function inTurn(work) {
  moving = moving.then(work).catch(reportError);
}
