// The list of a context's entities.

import { askIn, orRefusal, Refused } from "./api.js";
import { h, valueOf } from "./dom.js";
import { loadEntity } from "./entity.js";
import { count, counted } from "./format.js";
import { local } from "./local.js";
import { adjust, go, hasLeft, here, href } from "./route.js";
import { entityTable } from "./rows.js";
import { loadPage } from "./search.js";
import { act, isReadOnly, redraw } from "./state.js";
import { loadTypes } from "./types.js";
import { button, componentName, hint, picker, problem, turnButton } from "./widgets.js";

/** @import { ComponentType, Page } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** @param {Route} route */
export async function loadEntities(route) {
  const { context = "" } = route;
  const [types, page, prefabs, panel] = await Promise.all([
    loadTypes(context),
    orRefusal(loadPage(route)),
    askIn(context, "prefabs", {}),
    loadEntity(route),
  ]);
  const isStale = () => hasLeft(route, "matcher", "search", "among", "relation", "top", "page");
  const shown = page instanceof Refused ? route.page : String(page.page + 1);
  if (route.page && route.page !== shown && !isStale()) adjust({ page: shown });
  // Another list starts at the top.
  const key = JSON.stringify([route.matcher, route.search, route.among, route.top, shown]);
  return () => [
    h(
      "main",
      { key: `entities of ${context}` },
      route.among ? selection(route, page) : toolbar(context, types, prefabs),
      page instanceof Refused
        ? h("div.scroll.padded", { key: "problem" }, problem(page.message))
        : h("div.scroll.entities", { key, "aria-busy": isStale() }, list(page)),
      page instanceof Refused ? null : pager(page),
    ),
    panel(),
  ];
}

/**
 * Stands in for the filters, when the list is one that another view links to.
 * @param {Route} route
 * @param {Page | Refused} page
 */
function selection({ context = "", among = "", relation = "", top = "" }, page) {
  const collector = page instanceof Refused ? "a collector" : (page.collector ?? "");
  const titles = new Map([
    ["retained", "Destroyed but retained"],
    ["sources", `Sources of ${top} by ${relation}`],
  ]);
  return h(
    "div.toolbar",
    {},
    h("h1", {}, titles.get(among) ?? `Pending in ${collector}`),
    h("span.spacer"),
    h("a", { href: href({ view: "entities", context }) }, "All entities"),
  );
}

/**
 * @param {string} context
 * @param {string[]} prefabs
 */
function creation(context, prefabs) {
  const form = local(`prefab of ${context}`, () => ({ name: "" }));
  const prefab = prefabs.includes(form.name) ? form.name : "";
  const choose = (/** @type {string} */ name) => {
    form.name = name;
    redraw();
  };
  const create = () => (prefab ? askIn(context, "spawn", { prefab }) : askIn(context, "create", {}));
  return [
    prefabs.length > 0 && picker("Prefab", "No prefab", prefabs, prefab, choose),
    button(prefab ? "Spawn" : "New entity", () => act(() => create().then((entity) => go({ ...here(), entity })))),
  ];
}

/**
 * @param {string} context
 * @param {ComponentType[]} types
 * @param {string[]} prefabs
 */
function toolbar(context, types, prefabs) {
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
    isReadOnly() ? [] : creation(context, prefabs),
    h("div.chips", { role: "toolbar", "aria-label": "Filter by component" }, chips),
  );
}

/** @param {Page} page */
function list({ rows }) {
  return rows.length > 0 ? entityTable(rows) : hint("No entity matches.");
}

/** @param {Page} page */
function pager({ total, page, pages }) {
  const to = (/** @type {number} */ other) =>
    other !== page && other >= 0 && other < pages && { page: String(other + 1) };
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
    turnButton("first", to(0)),
    turnButton("previous", to(page - 1)),
    number,
    h("span.muted", {}, `of ${count(pages)}`),
    turnButton("next", to(page + 1)),
    turnButton("last", to(pages - 1)),
  );
}
