// A hierarchy of a context, as a tree.

import { askIn } from "./api.js";
import { h } from "./dom.js";
import { loadEntity } from "./entity.js";
import { count } from "./format.js";
import { fullName } from "./relations.js";
import { go, hasLeft, here, href } from "./route.js";
import { entityTable } from "./rows.js";
import { pageNumber } from "./search.js";
import { reload } from "./state.js";
import { loadTypes } from "./types.js";
import { button, hint, indent, picker, sheet, turnButton } from "./widgets.js";

/** @import { View } from "./dom.js" */
/** @import { Named, TreeRow } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** A request has room for only so many. The one that was closed first opens again. */
const MOST_CLOSED = 1000;

/** For each context and relation, the entities that the user has closed. @type {Map<string, string[]>} */
const closedByTree = new Map();

/** @param {Route} route */
export async function loadTree(route) {
  const { context = "", top } = route;
  const hierarchies = (await loadTypes(context)).filter(({ hierarchy }) => hierarchy).map(({ name }) => name);
  const relation = route.relation ?? hierarchies[0];
  if (!relation)
    return () => [sheet("Tree", hint(`${context} has no hierarchy: an acyclic relation with one target.`))];
  const id = `${context} ${relation}`;
  const [page, closed] = [pageNumber(route), closedByTree.get(id) ?? []];
  const [{ rows, hasMore, ancestors }, panel] = await Promise.all([
    askIn(context, "tree", { component: relation, top: top ?? null, closed, page }),
    loadEntity(route),
  ]);
  const choose = (/** @type {string} */ name) => go({ ...here(), relation: name, top: "", page: "" });
  return () => [
    h(
      "main",
      { key: `tree of ${context}` },
      h("div.toolbar", {}, picker("Hierarchy", null, hierarchies, relation, choose), top ? trail(ancestors, top) : []),
      h(
        "div.scroll.entities",
        { key: JSON.stringify([relation, top, page]), "aria-busy": hasLeft(route, "relation", "top", "page") },
        rows.length > 0
          ? entityTable(rows, (row, link) => node(id, row, link))
          : hint(page > 0 ? "There are no more rows." : `No entity is linked by ${relation}.`),
      ),
      h(
        "footer",
        {},
        h("span", {}, `Page ${count(page + 1)}`),
        h("span.spacer"),
        turnButton("first", page > 0 && { page: "" }),
        turnButton("previous", page > 0 && { page: String(page) }),
        turnButton("next", hasMore && { page: String(page + 2) }),
      ),
    ),
    panel(),
  ];
}

/** @param {string} top */
function branchHref(top) {
  return href({ ...here(), top, page: "" });
}

/**
 * The way down to the branch that is shown.
 * @param {Named[]} ancestors The nearest, from the parent up.
 * @param {string} top
 */
function trail(ancestors, top) {
  const steps = ancestors
    .toReversed()
    .map((entity) => h("a.handle", { href: branchHref(entity.handle) }, fullName(entity)));
  return [
    h("a", { href: branchHref("") }, "All trees"),
    h("div.trail", { role: "group", "aria-label": "Nearest ancestors" }, steps, h("code", {}, top)),
  ];
}

/**
 * @param {string} id Of the tree.
 * @param {TreeRow} row
 * @param {View} link
 */
function node(id, { handle, depth, children }, link) {
  const closed = closedByTree.get(id) ?? [];
  const isOpen = !closed.includes(handle);
  const flip = () => {
    closedByTree.set(id, isOpen ? [...closed, handle].slice(-MOST_CLOSED) : closed.filter((other) => other !== handle));
    reload();
  };
  const props = { class: "quiet", "aria-label": `Children of ${handle}`, "aria-expanded": String(isOpen) };
  return h(
    "div.node",
    { style: indent(depth), title: `Depth ${count(depth)}` },
    children > 0 ? button(isOpen ? "▾" : "▸", flip, { ...props, "data-repeats": true }) : h("span"),
    link,
    children > 0 &&
      h("a.tag", { href: branchHref(handle), title: "Show only this branch", tabindex: -1 }, count(children)),
  );
}
