// The list of a context's entities.

import { askIn, orRefusal, Refused } from "./api.js";
import { h, valueOf } from "./dom.js";
import { loadEntity } from "./entity.js";
import { brief, count, counted } from "./format.js";
import { adjust, go, hasLeft, here, href } from "./route.js";
import { loadPage } from "./search.js";
import { act } from "./state.js";
import { button, componentName, hint, linked, pickableRow, problem, table, waiting } from "./widgets.js";

/** @import { ComponentType, Page, Row } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** @type {Map<string, ComponentType[]>} */
const typesByContext = new Map();

/** @param {Route} route */
export async function loadEntities(route) {
  const { context = "", entity } = route;
  const types = typesByContext.get(context) ?? (await askIn(context, "components", {}));
  typesByContext.set(context, types);
  const [page, panel] = await Promise.all([
    orRefusal(loadPage(route)),
    entity ? loadEntity({ context, entity }, types) : null,
  ]);
  const isStale = () => hasLeft(route, "matcher", "search", "among", "page");
  const shown = page instanceof Refused ? route.page : String(page.page + 1);
  if (route.page && route.page !== shown && !isStale()) adjust({ page: shown });
  // Another list starts at the top.
  const key = JSON.stringify([route.matcher, route.search, route.among, shown]);
  return () => [
    h(
      "main",
      { key: `entities of ${context}` },
      route.among ? selection(context, page) : toolbar(context, types),
      page instanceof Refused
        ? h("div.scroll.padded", { key: "problem" }, problem(page.message))
        : h("div.scroll.entities", { key, "aria-busy": isStale() }, list(page)),
      page instanceof Refused ? null : pager(page),
    ),
    hasLeft(route, "entity")
      ? waiting("aside")
      : (panel?.() ?? h("aside.empty", {}, hint("Choose an entity to see and edit its components."))),
  ];
}

/**
 * Stands in for the filters, when the list is one that the overview links to.
 * @param {string} context
 * @param {Page | Refused} page
 */
function selection(context, page) {
  const collector = page instanceof Refused ? "a collector" : page.collector;
  return h(
    "div.toolbar",
    {},
    h("h1", {}, collector === undefined ? "Destroyed but retained" : `Pending in ${collector}`),
    h("span.spacer"),
    h("a", { href: href({ view: "entities", context }) }, "All entities"),
  );
}

/**
 * @param {string} context
 * @param {ComponentType[]} types
 */
function toolbar(context, types) {
  const { matcher = "", search = "" } = here();
  const input = (
    /** @type {"matcher" | "search"} */ key,
    /** @type {string} */ value,
    /** @type {string} */ label,
    /** @type {string} */ placeholder,
  ) =>
    h("input", {
      type: "search",
      id: key,
      value,
      placeholder,
      "aria-label": label,
      spellcheck: "false",
      oninput: (event) => adjust({ [key]: valueOf(event), page: "" }),
    });
  const create = () => act(() => askIn(context, "create", {}).then((entity) => go({ ...here(), entity })));
  const words = /** @type {string[]} */ (
    matcher
      .replace(/\s*\|\s*/g, "|")
      .replace(/!\s*/g, " !")
      .match(/\w+\s*\([^)]*\)?|[^\s,]+/g) ?? []
  );
  const chips = types.map(({ name }, position) => {
    const [required, excluded] = [words.includes(name), words.includes(`!${name}`)];
    const others = words.filter((word) => word !== name && word !== `!${name}`);
    const next = excluded ? [] : [required ? `!${name}` : name];
    const onclick = () => adjust({ matcher: [...others, ...next].join(" "), page: "" });
    const props = {
      type: "button",
      onclick,
      tabindex: position === 0 ? 0 : -1,
      "data-repeats": true,
      class: excluded && "excluded",
      "aria-pressed": excluded ? "mixed" : String(required),
    };
    return h("button.chip", { ...props, title: "Require, exclude or ignore" }, componentName(name));
  });
  return h(
    "div.toolbar",
    {},
    input("matcher", matcher, "Matcher", "Matcher: A B|C !D"),
    input("search", search, "Search", "Name, #creation index or handle"),
    button("New entity", create),
    h("div.chips", { role: "toolbar", "aria-label": "Filter by component" }, chips),
  );
}

/** @param {Page} page */
function list({ rows }) {
  /** Lines up the values of each component, in steps that seldom change. @type {Map<string, number>} */
  const widths = new Map();
  for (const [name, text] of rows.flatMap(({ components }) => components)) {
    widths.set(name, Math.max(widths.get(name) ?? 0, Math.min(Math.ceil(brief(name, text).length / 2) * 2, 28)));
  }
  const named = rows.some(({ name }) => name !== null);
  const { entity } = here();
  const tabStop = rows.find(({ handle }) => handle === entity) ?? rows[0];
  const destroyed = rows.some(({ owners }) => owners);
  const content = table(
    ["Entity", ">Index", ...(named ? ["Name"] : []), destroyed ? "" : "Components"],
    rows.map((entry) => row(entry, named, widths, entry === tabStop)),
  );
  return rows.length > 0 ? content : hint("No entity matches.");
}

/**
 * @param {Row} row
 * @param {boolean} named
 * @param {Map<string, number>} widths
 * @param {boolean} isTabStop The list is one stop for Tab, and the arrows move within it.
 */
function row({ handle, index, name, components, more, owners }, named, widths, isTabStop) {
  const route = here();
  const values = components.map(([component, text]) => {
    const value = h("code", {}, linked(brief(component, text).padEnd(widths.get(component) ?? 0), { tabindex: -1 }));
    return h("span.summary", { title: text }, componentName(component), " ", value);
  });
  return pickableRow(
    handle,
    handle === route.entity,
    h("td", {}, h("a.handle.pick", { href: href({ ...route, entity: handle }), tabindex: isTabStop ? 0 : -1 }, handle)),
    h("td.number.muted", {}, index && `#${index}`),
    named && h("td.name", {}, name),
    h(
      "td.fill",
      {},
      values,
      more > 0 && h("span.muted", {}, `and ${count(more)} more`),
      owners && h("span.muted", {}, owners.length > 0 ? `destroyed; retained by ${owners.join(", ")}` : "destroyed"),
    ),
  );
}

/** @param {Page} page */
function pager({ total, page, pages }) {
  const turn = (
    /** @type {string} */ label,
    /** @type {string} */ name,
    /** @type {number} */ to,
    /** @type {string | null} */ key,
  ) =>
    button(label, () => adjust({ page: String(to + 1) }), {
      class: "quiet",
      "aria-label": name,
      "aria-keyshortcuts": key,
      "data-repeats": true,
      title: name,
      disabled: to === page || to < 0 || to >= pages,
    });
  const number = h("input.page", {
    "aria-label": "Page",
    inputmode: "numeric",
    placeholder: String(page + 1),
    value: here().page ?? "",
    oninput: (event) => adjust({ page: valueOf(event).replace(/\D/g, "").slice(0, 9) }),
  });
  return h(
    "footer",
    {},
    h("span", {}, counted(total, "entity", "entities")),
    h("span.spacer"),
    turn("«", "First page", 0, null),
    turn("‹", "Previous page", page - 1, "["),
    number,
    h("span.muted", {}, `of ${count(pages)}`),
    turn("›", "Next page", page + 1, "]"),
    turn("»", "Last page", pages - 1, null),
  );
}
