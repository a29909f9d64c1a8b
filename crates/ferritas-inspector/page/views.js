// The views, in the order of the navigation.

import { loadEntities } from "./entities.js";
import { count } from "./format.js";
import { loadOverview } from "./overview.js";
import { loadRecordings } from "./recordings.js";
import { loadStateFields } from "./state-fields.js";
import { loadSystems } from "./systems.js";

/** @import { View } from "./dom.js" */
/** @import { Route } from "./route.js" */
/** @import { Status } from "./protocol.js" */

/**
 * @typedef {object} ViewType
 * @property {string} name In the route.
 * @property {string} label
 * @property {(route: Route) => Promise<() => View[]>} load Asks the game, and returns what draws the answers.
 * @property {(context: Status["contexts"][number]) => string} [detail] Shown beside its label, for one context.
 */

/** @type {ViewType[]} */
export const GAME_VIEWS = [
  { name: "systems", label: "Systems", load: loadSystems },
  { name: "state", label: "State", load: loadStateFields },
  { name: "recordings", label: "Recordings", load: loadRecordings },
];

/** Each context has these. @type {ViewType[]} */
export const CONTEXT_VIEWS = [
  { name: "entities", label: "Entities", load: loadEntities, detail: ({ entities }) => count(entities) },
  { name: "overview", label: "Overview", load: loadOverview },
];

/** @param {Route} route */
export function loadView(route) {
  return ([...GAME_VIEWS, ...CONTEXT_VIEWS].find(({ name }) => name === route.view)?.load ?? loadSystems)(route);
}
