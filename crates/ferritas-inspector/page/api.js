// Talking to the game.

/** @import { ContextRequests, Requests } from "./protocol.js" */

/** The game understood the request and said no. */
export class Refused extends Error {}

/** The game is there, but does not get round to answering. */
export class Busy extends Error {}

/** A game that is stopped, as at a breakpoint, does not even refuse. After this long, it counts as such. */
const PATIENCE = 1500;

/** Fires `silence` when a request has waited that long. */
export const connection = new EventTarget();

let spent = 0;

/** The milliseconds that the game has spent on answers since the last call. */
export function takeCost() {
  const cost = spent;
  spent = 0;
  return cost;
}

/** @param {object} request */
async function post(request) {
  const timer = setTimeout(() => connection.dispatchEvent(new Event("silence")), PATIENCE);
  const sent = fetch("api", { method: "POST", body: JSON.stringify(request) });
  const response = await sent.finally(() => clearTimeout(timer));
  if (!response.ok) {
    const message = await response.text();
    if (response.status === 503) throw new Busy(message);
    throw response.status === 403 ? new Error(message) : new Refused(message);
  }
  /** @type {unknown} */
  const body = await response.json();
  const { cost, value } = /** @type {{ cost: number, value: unknown }} */ (body);
  spent += cost;
  return value;
}

/**
 * @template {keyof Requests} K
 * @param {K} name
 * @param {Requests[K][0]} args
 */
export function ask(name, args) {
  return /** @type {Promise<Requests[K][1]>} */ (post({ ask: name, ...args }));
}

/**
 * @template {keyof ContextRequests} K
 * @param {string} context
 * @param {K} name
 * @param {ContextRequests[K][0]} args
 */
export function askIn(context, name, args) {
  const request = { ask: "in_context", context, request: { ask: name, ...args } };
  return /** @type {Promise<ContextRequests[K][1]>} */ (post(request));
}

/**
 * Makes a refusal a value, for a view that shows it in place.
 * @template T
 * @param {Promise<T>} answer
 * @returns {Promise<T | Refused>}
 */
export async function orRefusal(answer) {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof Refused) return error;
    throw error;
  }
}

/** Keeps a pause and the recordings going for as long as the page is open, hidden or not. */
export async function keepAttached() {
  for (;;) {
    const response = await fetch("heartbeat").catch(() => null);
    if (!response?.ok) await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}
