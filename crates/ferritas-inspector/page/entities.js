// The list of a context's entities.

import { askIn, orRefusal, Refused } from "./api.js";
import { h, valueOf } from "./dom.js";
import { loadEntity } from "./entity.js";
import { brief, count, counted } from "./format.js";
import { adjust, go, here, href } from "./route.js";
import { act } from "./state.js";
import { button, componentName, hint, linked, pickableRow, problem, table } from "./widgets.js";

/** @import { ComponentType, Page, Row } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** @type {Map<string, ComponentType[]>} */
const typesByContext = new Map();
/** @type {{ search: string, handle: string | null }} */
let lastFound = { search: "", handle: null };

/**
 * The game looks through a stride of entities in each frame, so the result is kept until the search changes.
 * @param {string} context
 * @param {string} index
 */
async function findByIndex(context, index) {
  const search = `${context}#${index}`;
  if (lastFound.search !== search) {
    let progress = await askIn(context, "find", { index, after: null });
    while (progress.after) progress = await askIn(context, "find", { index, after: progress.after });
    lastFound = { search, handle: progress.found };
  }
  return lastFound.handle;
}

/**
 * @param {string} context
 * @param {Route} route
 * @returns {Promise<Page>}
 */
async function loadPage(context, { matcher = "", search = "", page = "1" }) {
  const name = search.trim();
  const filter = {
    matcher,
    name,
    handle: /^\d+v\d+$/.test(name) ? name : null,
    page: Math.max(parseInt(page) || 1, 1) - 1,
  };
  if (/^#\d+$/.test(name)) {
    filter.handle = await findByIndex(context, name.slice(1));
    if (!filter.handle) return { total: 0, page: 0, pages: 1, rows: [] };
  } else lastFound.search = "";
  return askIn(context, "entities", filter);
}

/**
 * @param {string} context
 * @param {Route} route
 */
export async function loadEntities(context, route) {
  const types = typesByContext.get(context) ?? (await askIn(context, "components", {}));
  typesByContext.set(context, types);
  const [page, panel] = await Promise.all([
    orRefusal(loadPage(context, route)),
    route.entity ? loadEntity({ context, entity: route.entity }, types) : null,
  ]);
  return () => [
    h(
      "main",
      { key: `entities of ${context}` },
      toolbar(context, types),
      page instanceof Refused ? h("div.scroll.padded", {}, problem(page.message)) : list(page),
      page instanceof Refused ? null : pager(page),
    ),
    panel?.() ?? h("aside.empty", {}, hint("Choose an entity to see and edit its components.")),
  ];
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
  const create = () => act(askIn(context, "create", {}).then((entity) => go({ ...here(), entity })));
  const words = matcher.split(/\s+/).filter(Boolean);
  const chips = types.map(({ name }) => {
    const [required, excluded] = [words.includes(name), words.includes(`!${name}`)];
    const others = words.filter((word) => word !== name && word !== `!${name}`);
    const next = excluded ? [] : [required ? `!${name}` : name];
    const onclick = () => adjust({ matcher: [...others, ...next].join(" "), page: "" });
    const props = {
      type: "button",
      onclick,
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
    h("div.chips", {}, chips),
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
  const content = table(
    ["Entity", ">Index", ...(named ? ["Name"] : []), "Components"],
    rows.map((entry) => row(entry, named, widths)),
  );
  return h("div.scroll.entities", {}, rows.length > 0 ? content : hint("No entity matches."));
}

/**
 * @param {Row} row
 * @param {boolean} named
 * @param {Map<string, number>} widths
 */
function row({ handle, index, name, components, more }, named, widths) {
  const route = here();
  const values = components.map(([component, text]) => {
    const value = h("code", {}, linked(brief(component, text).padEnd(widths.get(component) ?? 0)));
    return h("span.summary", { title: text }, componentName(component), " ", value);
  });
  return pickableRow(
    handle,
    handle === route.entity,
    h("td", {}, h("a.handle.pick", { href: href({ ...route, entity: handle }) }, handle)),
    h("td.number.muted", {}, `#${index}`),
    named && h("td.name", {}, name),
    h("td.fill", {}, values, more > 0 && h("span.muted", {}, `and ${count(more)} more`)),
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
