// Keyboard shortcuts. A button takes one by naming it in `aria-keyshortcuts`.

import { redraw, state } from "./state.js";

const MOVES = new Map([
  ["j", 1],
  ["k", -1],
  ["arrowdown", 1],
  ["arrowup", -1],
]);
const SIDESTEPS = new Map([
  ["arrowright", 1],
  ["arrowleft", -1],
]);

/** @param {Element | null} element */
export function takesText(element) {
  return element?.matches("input:not([type=range]), textarea, select") ?? false;
}

export function unmuteKeys() {
  if (!state.keysMuted) return;
  state.keysMuted = false;
  redraw();
}

/** @param {number} step */
function rowBeside(step) {
  const links = [...document.querySelectorAll("main a.pick")];
  const current = links.findIndex((link) => link.closest("[aria-current]"));
  return links[current < 0 ? 0 : current + step];
}

/**
 * @param {string} key
 * @param {HTMLElement} target
 */
function controlFor(key, target) {
  // Elsewhere the arrows scroll.
  const step = key.startsWith("arrow") && !target.matches("a.pick") ? undefined : MOVES.get(key);
  if (step) return rowBeside(step);
  return document.querySelector(key === "/" ? "#matcher" : `[aria-keyshortcuts="${CSS.escape(key)}"]`);
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { target, repeat } = event;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof HTMLElement)) return;
  if (key === "escape" || key === "tab") unmuteKeys();
  if (takesText(target)) {
    if (key === "escape") target.blur();
    return;
  }
  if (state.keysMuted) return;
  if (repeat && key === "enter" && !target.matches("[data-repeats]")) event.preventDefault();
  // A toolbar is one stop for Tab, and the arrows move within it.
  const sidestep = target.parentElement?.role === "toolbar" && SIDESTEPS.get(key);
  const sibling = sidestep && (sidestep > 0 ? target.nextElementSibling : target.previousElementSibling);
  const control = sibling || controlFor(key, target);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (repeat && !sibling && control.matches("button:not([data-repeats])")) return;
  if (sibling || !control.matches("button")) control.focus();
  if (!sibling) control.click();
}

/**
 * What the first click of a double click does may put another control under the second.
 * @param {MouseEvent} event
 */
export function ignoreSecondClick(event) {
  if (event.detail < 2 || !(event.target instanceof Element)) return;
  if (event.target.closest("button:not([data-repeats]), a")) {
    event.preventDefault();
    event.stopPropagation();
  }
}
