// Where the user is. It lives in the URL's fragment, so links, reloads and the back button work.

/**
 * `among` is `retained`, `sources` or the position of a collector. With a batch, `entity` is the one being followed,
 * and `home` its context. `top` is the entity whose sources by `relation` are listed, or whose branch is shown. `only`
 * is the component whose changes are shown, and `skip` and `until` are where a list of changes starts.
 * @typedef {"view" | "context" | "entity" | "matcher" | "search" | "among" | "page" | "system" | "batch" | "home"
 *   | "phase" | "relation" | "top" | "only" | "skip" | "until"} Key
 */
/** @typedef {Partial<Record<Key, string>>} Route */

/** @returns {Route} */
export function here() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/**
 * Whether the user has gone elsewhere since something was loaded for `route`.
 * @param {Route} route
 * @param {...Key} keys The parts that it depends on.
 */
export function hasLeft(route, ...keys) {
  const now = here();
  return keys.some((key) => now[key] !== route[key]);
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

/**
 * A whole number that the user may have typed into the URL.
 * @param {string | undefined} text
 */
export function whole(text) {
  return /^\d{1,15}$/.test(text ?? "") ? Number(text) : null;
}
