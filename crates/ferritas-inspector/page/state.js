// What all views share.

import { Busy, Refused } from "./api.js";

/** @import { Status } from "./protocol.js" */

/**
 * @typedef {object} Notice
 * @property {string} text
 * @property {boolean} [bad]
 * @property {{ label: string, run: () => void }} [offer] What the user may do all the same.
 */

export const state = {
  /** @type {Status | null} */
  status: null,
  /** @type {"connecting" | "live" | "busy" | "gone"} */
  link: "connecting",
  /** Whether the user has just paused or resumed, until the status shows it. @type {boolean | null} */
  wantsPause: null,
  /** Likewise, the frame that the user has just asked for. @type {number | null} */
  wantsFrame: null,
  /** About the last action, if that has no field to say it at. @type {Notice | null} */
  notice: null,
  /** The field being typed in has vanished, so the next keys were meant for it and are no shortcuts. */
  keysMuted: false,
};

/** Fires `redraw` when only the page has changed, and `reload` when the game may have. */
export const events = new EventTarget();

export function redraw() {
  events.dispatchEvent(new Event("redraw"));
}

/** Asks the game again, for a view that now needs other answers. */
export function reload() {
  events.dispatchEvent(new Event("reload"));
}

/** Whether the game refuses all that would change it. */
export function isReadOnly() {
  return state.status?.readOnly ?? false;
}

/** The frames that the user can go to. */
export function reach() {
  return isReadOnly() ? null : (state.status?.timeline ?? null);
}

/** @param {Notice | null} notice */
export function notify(notice) {
  state.notice = notice;
  redraw();
}

let actions = Promise.resolve();
let begun = 0;
let finished = 0;

/**
 * Sees through a request that changes the game. It waits for the earlier ones, which it could overtake.
 * @param {() => Promise<unknown>} request
 * @param {(message: string) => void} [onRefusal]
 */
export function act(request, onRefusal = (text) => (state.notice = { text, bad: true })) {
  state.notice = null;
  begun++;
  actions = actions.then(async () => {
    try {
      await request();
    } catch (error) {
      onRefusal(error instanceof Refused || error instanceof Busy ? error.message : "the game cannot be reached.");
    }
    finished++;
    redraw();
    reload();
  });
}

/** Call it before asking the game. The function that it returns says whether the answer reflects every action. */
export function watchActions() {
  const before = finished;
  return () => begun === before;
}
