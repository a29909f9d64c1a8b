// A context as a whole.

import { askIn } from "./api.js";
import { h } from "./dom.js";
import { bytes, count, percent } from "./format.js";
import { href } from "./route.js";
import { sortedSection } from "./sorting.js";
import { bar, componentName, entityLink, hint, sheet } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Occupancy, Overview } from "./protocol.js" */
/** @import { Route } from "./route.js" */
/** @import { Column } from "./sorting.js" */

const STORAGE =
  "Storage counts the bytes of the components themselves, with unused room. " +
  "It leaves out what they own on the heap, such as the items of a Vec or the text of a String.";
const BLOCK = 64;
/** A pack is advised where it could at least halve the blocks that a query visits, and spare it this many. */
const BLOCKS_WORTH_A_PACK = 16;

/** @param {Route} route */
export async function loadOverview({ context = "" }) {
  const overview = await askIn(context, "overview", {});
  return () => [sheet(context, ...view(context, overview))];
}

/**
 * @param {string} label
 * @param {Child} value
 */
function figure(label, value) {
  return h("div.figure", {}, h("dt", {}, label), h("dd", {}, value));
}

/**
 * @template T
 * @param {string} name
 * @param {(item: T) => number} sortBy
 * @returns {Column<T>}
 */
function numbers(name, sortBy, format = count) {
  return { name, cell: "td.number", show: (item) => format(sortBy(item)), sortBy };
}

/** @type {Column<Occupancy>} */
const FULLNESS = {
  name: "Fullness",
  cell: "td.number",
  show: ({ blocks, fullness }) => (blocks > 0 ? percent(fullness) : "–"),
  sortBy: ({ fullness }) => fullness,
};

/** @param {Overview} overview */
function packingAdvice(overview) {
  const needed = (/** @type {Occupancy} */ { entities }) => Math.ceil(entities / BLOCK);
  const spared = (/** @type {Occupancy} */ set) => set.blocks - needed(set);
  const [worst] = [
    { ...overview, name: "all entities" },
    ...overview.components,
    ...overview.groups.map((group) => ({ ...group, name: group.matcher })),
  ]
    .filter((set) => spared(set) >= Math.max(BLOCKS_WORTH_A_PACK, needed(set)))
    .sort((left, right) => spared(right) - spared(left));
  if (!worst)
    return hint(`Entities live in blocks of ${String(BLOCK)}. They are full enough that a pack would gain little.`);
  const visits = `a query of ${worst.name} visits ${count(worst.blocks)} blocks of ${String(BLOCK)}`;
  return h("p.caution", {}, `A pack may pay: ${visits}, and its entities would fit in ${count(needed(worst))}.`);
}

/**
 * @param {string} context
 * @param {Overview} overview
 */
function view(context, overview) {
  const { entities, fullness, reusable, handlers, retained, components, groups, indices, collectors } = overview;
  const storage = components.reduce((sum, component) => sum + component.bytes, 0);
  const list = (/** @type {Route} */ route) => ({ href: href({ view: "entities", context, ...route }) });

  /** @type {Column<Overview["components"][number]>[]} */
  const componentColumns = [
    {
      name: "Name",
      show: ({ name }) => h("a", list({ matcher: name }), componentName(name)),
      sortBy: ({ name }) => name,
    },
    { name: "Value", cell: "td.muted", show: ({ kind }) => kind, sortBy: ({ kind }) => kind },
    numbers("Entities", (component) => component.entities),
    FULLNESS,
    numbers("Each", (component) => component.size, bytes),
    numbers("Storage", (component) => component.bytes, bytes),
    { name: "Share", cell: "td.fill", show: (component) => bar(component.bytes / storage) },
  ];
  /** @type {Column<Overview["groups"][number]>[]} */
  const groupColumns = [
    {
      name: "Matcher",
      cell: "td.wrap",
      show: ({ matcher }) => h("a.handle", list({ matcher }), matcher),
      sortBy: ({ matcher }) => matcher,
    },
    numbers("Entities", (group) => group.entities),
    FULLNESS,
  ];
  /** @type {Column<Overview["indices"][number]>[]} */
  const indexColumns = [
    { name: "Name", cell: "td.wrap", show: ({ name }) => name, sortBy: ({ name }) => name },
    numbers("Keys", ({ keys }) => keys),
  ];
  const pendingLinks = (/** @type {Overview["collectors"][number]} */ collector) => [
    ...collector.sample.map((handle) => entityLink(context, handle)),
    collector.pending > collector.sample.length &&
      h("a", list({ among: String(collectors.indexOf(collector)) }), `all ${count(collector.pending)}`),
  ];
  /** @type {Column<Overview["collectors"][number]>[]} */
  const collectorColumns = [
    {
      name: "Name",
      show: ({ name, active }) => [name, " ", !active && h("span.tag", {}, "inactive")],
      sortBy: ({ name }) => name,
    },
    { name: "Trigger", cell: "td.wrap", show: ({ trigger }) => h("code", {}, trigger) },
    numbers("Pending", ({ pending }) => pending),
    { name: "Entities", cell: "td.wrap.handles", show: pendingLinks },
  ];
  return [
    h(
      "dl.figures",
      {},
      figure("Entities", count(entities)),
      figure("Fullness of blocks", percent(fullness)),
      figure("Reusable slots", count(reusable)),
      figure("Destroyed but retained", retained > 0 ? h("a", list({ among: "retained" }), count(retained)) : "0"),
      figure("Handlers", count(handlers)),
      figure("Storage, without heap", bytes(storage)),
    ),
    packingAdvice(overview),
    sortedSection("Components", componentColumns, components),
    hint(STORAGE),
    h("div.pair", {}, sortedSection("Groups", groupColumns, groups), sortedSection("Indices", indexColumns, indices)),
    sortedSection("Collectors", collectorColumns, collectors),
  ];
}
