// What all views share.

import { Busy, Refused } from "./api.js";

/** @import { Status } from "./protocol.js" */

export const state = {
  /** @type {Status | null} */
  status: null,
  /** @type {"connecting" | "live" | "busy" | "gone"} */
  link: "connecting",
  /** Why the last action failed, if it has no field to say so at. */
  notice: "",
};

/** Fires `redraw` when only the page has changed, and `reload` when the game may have. */
export const events = new EventTarget();

export function redraw() {
  events.dispatchEvent(new Event("redraw"));
}

/**
 * Sees through a request that changes the game.
 * @param {Promise<unknown>} request
 * @param {(message: string) => void} [onRefusal]
 */
export function act(request, onRefusal = (message) => (state.notice = message)) {
  state.notice = "";
  void request
    .catch((/** @type {unknown} */ error) => {
      onRefusal(error instanceof Refused || error instanceof Busy ? error.message : "the game cannot be reached.");
    })
    .finally(() => {
      redraw();
      events.dispatchEvent(new Event("reload"));
    });
}
