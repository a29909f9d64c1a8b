// The views, in the order of the navigation.

import { loadChanges } from "./changes.js";
import { loadEntities } from "./entities.js";
import { count } from "./format.js";
import { loadMessages } from "./messages.js";
import { loadOverview } from "./overview.js";
import { loadRecordings } from "./recordings.js";
import { loadStateFields } from "./state-fields.js";
import { state } from "./state.js";
import { loadSystems } from "./systems.js";
import { loadTree } from "./tree.js";

/** @import { View } from "./dom.js" */
/** @import { Route } from "./route.js" */
/** @import { Status } from "./protocol.js" */

/**
 * @typedef {object} ViewType
 * @property {string} name In the route.
 * @property {string} label
 * @property {(route: Route) => Promise<() => View[]>} load Asks the game, and returns what draws the answers.
 * @property {(context: Status["contexts"][number]) => string} [detail] Shown beside its label, for one context.
 * @property {(context: Status["contexts"][number]) => boolean} [suits] Whether a context has it. By default all do.
 */

/** @type {ViewType[]} */
export const GAME_VIEWS = [
  { name: "systems", label: "Systems", load: loadSystems },
  { name: "state", label: "State", load: loadStateFields },
  { name: "messages", label: "Messages", load: loadMessages },
  { name: "recordings", label: "Recordings", load: loadRecordings },
];

/** @type {ViewType[]} */
export const CONTEXT_VIEWS = [
  { name: "entities", label: "Entities", load: loadEntities, detail: ({ entities }) => count(entities) },
  { name: "tree", label: "Tree", load: loadTree, suits: ({ hasRelations }) => hasRelations },
  { name: "changes", label: "Changes", load: loadChanges, suits: () => Boolean(state.status?.timeline) },
  { name: "overview", label: "Overview", load: loadOverview },
];

/** @param {Route} route */
export function loadView(route) {
  return ([...GAME_VIEWS, ...CONTEXT_VIEWS].find(({ name }) => name === route.view)?.load ?? loadSystems)(route);
}
