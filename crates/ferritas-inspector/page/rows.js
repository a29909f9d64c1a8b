// Entities as the rows of a table.

import { h } from "./dom.js";
import { brief, count } from "./format.js";
import { here, href } from "./route.js";
import { componentName, linked, pickableRow, table } from "./widgets.js";

/** @import { Child, View } from "./dom.js" */
/** @import { Row } from "./protocol.js" */

/**
 * Rows that each choose their entity. They are one stop for Tab, and the arrows move among them.
 * @template {{ handle: string }} T
 * @param {T[]} items
 * @param {(item: T, link: View) => Child[]} cells
 */
export function entityRows(items, cells) {
  const route = here();
  const tabStop = items.find(({ handle }) => handle === route.entity) ?? items[0];
  return items.map((item) => {
    const props = { href: href({ ...route, entity: item.handle }), tabindex: item === tabStop ? 0 : -1 };
    return pickableRow(item.handle, item.handle === route.entity, cells(item, h("a.handle.pick", props, item.handle)));
  });
}

/**
 * @template {Row} T
 * @param {T[]} rows
 * @param {(row: T, link: View) => View} [lead] What the first column has.
 */
export function entityTable(rows, lead = (_, link) => link) {
  /** Lines up the values of each component, in steps that seldom change. @type {Map<string, number>} */
  const widths = new Map();
  for (const [name, text] of rows.flatMap(({ components }) => components)) {
    widths.set(name, Math.max(widths.get(name) ?? 0, Math.min(Math.ceil(brief(name, text).length / 2) * 2, 28)));
  }
  const named = rows.some(({ name }) => name !== null);
  const destroyed = rows.some(({ owners }) => owners);
  return table(
    ["Entity", ">Index", ...(named ? ["Name"] : []), destroyed ? "" : "Components"],
    entityRows(rows, (row, link) => [
      h("td", {}, lead(row, link)),
      h("td.number.muted", {}, row.index && `#${row.index}`),
      named && h("td.name", {}, row.name),
      contents(row, widths),
    ]),
  );
}

/**
 * @param {Row} row
 * @param {Map<string, number>} widths
 */
function contents({ components, more, owners }, widths) {
  const values = components.map(([component, text]) => {
    const value = h("code", {}, linked(brief(component, text).padEnd(widths.get(component) ?? 0), { tabindex: -1 }));
    return h("span.summary", { title: text }, componentName(component), " ", value);
  });
  return h(
    "td.fill",
    {},
    values,
    more > 0 && h("span.muted", {}, `and ${count(more)} more`),
    owners && h("span.muted", {}, owners.length > 0 ? `destroyed; retained by ${owners.join(", ")}` : "destroyed"),
  );
}
