// Keyboard shortcuts. A button takes one by naming it in `aria-keyshortcuts`.

const MOVES = new Map([
  ["j", 1],
  ["k", -1],
  ["ArrowDown", 1],
  ["ArrowUp", -1],
]);

/** @param {number} step */
function rowBeside(step) {
  const links = [...document.querySelectorAll("main a.pick")];
  const current = links.findIndex((link) => link.closest("[aria-current]"));
  return links[current < 0 ? 0 : current + step];
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof HTMLElement)) return;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  // Elsewhere the arrows scroll.
  const step = key.startsWith("Arrow") && !target.matches("a.pick") ? undefined : MOVES.get(key);
  const selector = key === "/" ? "#matcher" : `[aria-keyshortcuts="${CSS.escape(key)}"]`;
  const control = step ? rowBeside(step) : document.querySelector(selector);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (!control.matches("button")) control.focus();
  control.click();
}
