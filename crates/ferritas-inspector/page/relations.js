// The links of the chosen entity, both ways.

import { h } from "./dom.js";
import { count } from "./format.js";
import { href } from "./route.js";
import { componentName, entityLink, heading } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { ComponentType, Links, Named, Subject } from "./protocol.js" */

/** @param {Named} entity */
export function fullName({ handle, name }) {
  return name ? `${handle} ${name}` : handle;
}

/**
 * @param {Subject} subject
 * @param {Links} links
 * @param {boolean} isHierarchy
 */
function card({ context, entity }, { name, targets, moreTargets, sources, sourceCount }, isHierarchy) {
  const line = (/** @type {string} */ label, /** @type {Named[]} */ entities, /** @type {Child} */ more) => {
    const links = entities.map((other) => entityLink(context, other.handle, fullName(other)));
    return links.length > 0 && h("div.field", {}, h("span.field-name", {}, label), h("div.handles", {}, links, more));
  };
  const all = href({ view: "entities", context, among: "sources", relation: name, top: entity, entity });
  const tree = href({ view: "tree", context, relation: name, top: entity, entity });
  return h(
    "section.card",
    { key: name, "aria-label": `Links by ${name}` },
    h(
      "div.card-title",
      {},
      componentName(name),
      h("span.spacer"),
      isHierarchy && h("a", { href: tree }, "Show in the tree"),
    ),
    line(isHierarchy ? "parent" : "points to", targets, moreTargets && h("span.muted", {}, "and more")),
    line(
      isHierarchy ? "children" : "pointed to by",
      sources,
      sourceCount > sources.length && h("a", { href: all }, `all ${count(sourceCount)}`),
    ),
  );
}

/**
 * @param {Subject} subject
 * @param {Links[]} relations
 * @param {ComponentType[]} types
 */
export function relationsOf(subject, relations, types) {
  const isHierarchy = (/** @type {Links} */ links) =>
    types.some(({ name, hierarchy }) => hierarchy && name === links.name);
  const cards = relations.map((links) => card(subject, links, isHierarchy(links)));
  return cards.length > 0 && h("section.stack", { "aria-label": "Relations" }, heading("Relations"), cards);
}
