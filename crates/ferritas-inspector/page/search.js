// Which page of entities a route asks for.

import { askIn } from "./api.js";

/** @import { Page } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** The game looks through a stride of entities in each frame, so a hit is kept for as long as it holds. */
let lastHit = { context: "", index: "", handle: "" };

/**
 * @param {string} context
 * @param {string} matcher
 * @param {string} index
 * @returns {Promise<Page>}
 */
async function pageWithIndex(context, matcher, index) {
  const pageOf = (/** @type {string} */ handle) => askIn(context, "entities", { matcher, name: "", handle, page: 0 });
  if (lastHit.context === context && lastHit.index === index) {
    const page = await pageOf(lastHit.handle);
    if (page.rows[0]?.index === index) return page;
  }
  let progress = await askIn(context, "find", { index, after: null });
  while (progress.after) progress = await askIn(context, "find", { index, after: progress.after });
  if (!progress.found) return { total: 0, page: 0, pages: 1, rows: [] };
  lastHit = { context, index, handle: progress.found };
  return pageOf(progress.found);
}

/**
 * Counted from 0.
 * @param {Route} route
 */
export function pageNumber({ page = "1" }) {
  return Math.min(Math.max(parseInt(page) || 1, 1), 1e9) - 1;
}

/** @param {Route} route */
export function loadPage(route) {
  const { context = "", matcher = "", search = "", among, relation = "", top = "" } = route;
  const page = pageNumber(route);
  if (among === "sources") return askIn(context, "sources", { component: relation, entity: top, page });
  if (among === "retained") return askIn(context, "retained", { page });
  if (among) return askIn(context, "pending", { collector: parseInt(among) || 0, page });
  const name = search.trim();
  const index = /^#\s*0*(\d+)$/.exec(name)?.[1];
  if (index) return pageWithIndex(context, matcher, index);
  return askIn(context, "entities", { matcher, name, handle: /^(\w*#)?\d+v\d+$/.test(name) ? name : null, page });
}
