// Where the user is. It lives in the URL's fragment, so links, reloads and the back button work.

/** @typedef {"view" | "context" | "entity" | "matcher" | "search" | "page" | "system" | "batch" | "phase"} Key */
/** @typedef {Partial<Record<Key, string>>} Route */

/** @returns {Route} */
export function here() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Route} route */
export function href(route) {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value)).toString()}`;
}

/** @param {Route} route */
export function go(route) {
  location.hash = href(route);
}

/**
 * Changes a part of the route without a step in the browser's history.
 * @param {Route} change
 */
export function adjust(change) {
  location.replace(href({ ...here(), ...change }));
}
