// Tables that sort by the column whose heading is clicked.

import { h } from "./dom.js";
import { redraw } from "./state.js";
import { button, panel } from "./widgets.js";

/** @import { Child, View } from "./dom.js" */

/**
 * @template T
 * @typedef {object} Column
 * @property {string} name
 * @property {string} [cell] The selector of its cells. A `td.number` sorts largest first.
 * @property {(item: T) => Child | Child[]} show
 * @property {(item: T) => string | number} [sortBy]
 */

/** By the title of the table. @type {Map<string, { name: string, descending: boolean }>} */
const orders = new Map();

/**
 * @param {string | number} left
 * @param {string | number} right
 */
function compare(left, right) {
  return typeof left === "string" ? left.localeCompare(String(right)) : left - Number(right);
}

/**
 * @template T
 * @param {string} title
 * @param {Column<T>[]} columns
 * @param {T[]} items
 * @returns {View}
 */
export function sortedSection(title, columns, items) {
  const order = orders.get(title);
  const heads = columns.map(({ name, cell, sortBy }) => {
    const isNumber = cell === "td.number";
    const current = order?.name === name;
    const sort = () => {
      orders.set(title, { name, descending: current ? !order.descending : isNumber });
      redraw();
    };
    const props = { scope: "col", "aria-sort": current && (order.descending ? "descending" : "ascending") };
    return h(isNumber ? "th.number" : "th", props, sortBy ? button(name, sort, { "data-repeats": true }) : name);
  });
  const sortBy = columns.find(({ name }) => name === order?.name)?.sortBy;
  const sign = order?.descending ? -1 : 1;
  const sorted = sortBy ? items.toSorted((left, right) => sign * compare(sortBy(left), sortBy(right))) : items;
  const rows = sorted.map((item) =>
    h(
      "tr",
      {},
      columns.map(({ cell = "td", show }) => h(cell, {}, show(item))),
    ),
  );
  return panel(title, rows.length > 0 && h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows)));
}
