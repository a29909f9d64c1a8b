// A context as a whole.

import { askIn } from "./api.js";
import { h } from "./dom.js";
import { bytes, count } from "./format.js";
import { href } from "./route.js";
import { bar, componentName, entityLink, heading, hint, table } from "./widgets.js";

/** @import { View } from "./dom.js" */
/** @import { Overview } from "./protocol.js" */

/** @param {string} context */
export async function loadOverview(context) {
  const overview = await askIn(context, "overview", {});
  return () => [
    h("main", { key: `overview of ${context}` }, h("div.scroll.padded.stack.roomy", {}, view(context, overview))),
  ];
}

/**
 * @param {string} label
 * @param {string} value
 */
function figure(label, value) {
  return h("div.figure", {}, h("dt", {}, label), h("dd", {}, value));
}

/**
 * @param {string} title
 * @param {string[]} columns
 * @param {View[]} rows
 */
function section(title, columns, rows) {
  return h(
    "section.panel",
    { "aria-label": title },
    heading(title),
    rows.length > 0 ? table(columns, rows) : hint("None."),
  );
}

/**
 * @param {string} context
 * @param {Overview} overview
 */
function view(context, overview) {
  const { entities, reusable, handlers, retained, retainedSample, components, groups, indices, collectors } = overview;
  const memory = components.reduce((sum, component) => sum + component.bytes, 0);
  const members = (/** @type {string} */ matcher) => ({ href: href({ view: "entities", context, matcher }) });
  const number = (/** @type {string} */ text) => h("td.number", {}, text);
  const handles = (/** @type {string[]} */ sample, /** @type {number} */ total) =>
    h(
      "span.handles",
      {},
      sample.map((handle) => entityLink(context, handle)),
      total > sample.length && "…",
    );

  const componentRows = components.map((component) =>
    h(
      "tr",
      {},
      h("td", {}, h("a", members(component.name), componentName(component.name))),
      h("td.muted", {}, component.kind),
      [count(component.entities), bytes(component.size), bytes(component.bytes)].map(number),
      h("td.fill", {}, bar(component.bytes / memory)),
    ),
  );
  const groupRows = groups.map((group) =>
    h("tr", {}, h("td.fill", {}, h("a.handle", members(group.matcher), group.matcher)), number(count(group.entities))),
  );
  const indexRows = indices.map(({ name, keys }) => h("tr", {}, h("td.fill", {}, name), number(count(keys))));
  const collectorRows = collectors.map(({ name, trigger, active, pending, sample }) =>
    h(
      "tr",
      {},
      h("td", {}, name, " ", !active && h("span.tag", {}, "inactive")),
      h("td", {}, h("code", {}, trigger)),
      number(count(pending)),
      h("td.fill", {}, handles(sample, pending)),
    ),
  );
  return [
    h("h1", {}, context),
    h(
      "dl.figures",
      {},
      figure("Entities", count(entities)),
      figure("Reusable slots", count(reusable)),
      figure("Destroyed but retained", count(retained)),
      figure("Handlers", count(handlers)),
      figure("Component memory", bytes(memory)),
    ),
    retained > 0 && h("p.owners", {}, h("span.muted", {}, "Destroyed but retained"), handles(retainedSample, retained)),
    section("Components", ["Name", "Value", ">Entities", ">Each", ">Memory", "Share"], componentRows),
    h(
      "div.pair",
      {},
      section("Groups", ["Matcher", ">Entities"], groupRows),
      section("Indices", ["Name", ">Keys"], indexRows),
    ),
    section("Collectors", ["Name", "Trigger", ">Pending", "Entities"], collectorRows),
  ];
}
