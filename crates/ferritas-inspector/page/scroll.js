// Back and Forward return to where each scrolling part was. The browser does that only for the document.

/** By entry of the browser's history, the positions of the parts. @type {Map<unknown, number[]>} */
const positions = new Map();
let entry = currentEntry();
/** @type {number[] | undefined} */
let toRestore;

/** @returns {unknown} */
function currentEntry() {
  if (history.state === null) history.replaceState(Math.random(), "");
  return history.state;
}

function parts() {
  return ["main .scroll", "aside"].map((selector) => document.querySelector(selector));
}

/** Call it when the route has changed, before anything is drawn. */
export function leaveEntry() {
  positions.set(entry, toRestore ?? parts().map((part) => part?.scrollTop ?? 0));
  entry = currentEntry();
  toRestore = positions.get(entry);
}

/** Call it once the route's content is drawn. */
export function restoreScrolling() {
  if (toRestore) parts().forEach((part, position) => part?.scrollTo({ top: toRestore?.[position] }));
  toRestore = undefined;
}
