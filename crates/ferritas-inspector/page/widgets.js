// Small parts that several views use.

import { h, valueOf } from "./dom.js";
import { capitalized } from "./format.js";
import { adjust, here, href } from "./route.js";
import { state } from "./state.js";

/** @import { Child, Props, View } from "./dom.js" */
/** @import { Route } from "./route.js" */

/** The views that have the panel of an entity. */
const LISTS = ["entities", "tree", "changes"];
const TURNS = {
  first: { label: "«", name: "First page", key: null },
  previous: { label: "‹", name: "Previous page", key: "[" },
  next: { label: "›", name: "Next page", key: "]" },
  last: { label: "»", name: "Last page", key: null },
};

/**
 * @param {string} label
 * @param {() => void} onclick
 * @param {Props} [props]
 */
export function button(label, onclick, props = {}) {
  return h("button", { type: "button", onclick, ...props }, label);
}

/**
 * @param {string} label
 * @param {boolean} on
 * @param {(on: boolean) => void} set
 * @param {Props} [props]
 */
export function toggle(label, on, set, props = {}) {
  const aria = { role: "switch", "aria-checked": String(on), "aria-label": label };
  return button("", () => set(!on), { class: "switch", ...aria, ...props });
}

/**
 * @param {keyof typeof TURNS} turn
 * @param {Route | false} change False where there is no such page.
 */
export function turnButton(turn, change) {
  const { label, name, key } = TURNS[turn];
  const props = { "aria-label": name, "aria-keyshortcuts": key, "data-repeats": true, title: name };
  return button(label, () => change && adjust(change), { ...props, class: "quiet", disabled: !change });
}

/**
 * A choice among names.
 * @param {string} label
 * @param {string | null} none Stands for the empty name, if that can be chosen.
 * @param {string[]} names
 * @param {string} chosen
 * @param {(name: string) => void} choose
 */
export function picker(label, none, names, chosen, choose) {
  return h(
    "select",
    { "aria-label": label, value: chosen, onchange: (event) => choose(valueOf(event)) },
    none && h("option", { value: "" }, none),
    names.map((name) => h("option", { key: name, value: name }, name)),
  );
}

/** @param {string | undefined} message */
export function problem(message) {
  return message ? h("p.problem", { role: "alert" }, capitalized(message)) : null;
}

/** @param {string} text */
export function hint(text) {
  return h("p.hint", {}, text);
}

/**
 * @param {string} title
 * @param {...Child} controls
 */
export function heading(title, ...controls) {
  return h("div.heading", {}, h("h2", {}, title), controls);
}

/**
 * @param {string[]} columns One that starts with `>` holds numbers.
 * @param {View[]} rows
 */
export function table(columns, rows) {
  const heads = columns.map((name) =>
    h(name.startsWith(">") ? "th.number" : "th", { scope: "col" }, name.replace(/^>/, "")),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows));
}

/**
 * @param {string} title
 * @param {View | false} content
 */
export function panel(title, content) {
  return h("section.panel", { "aria-label": title }, heading(title), content || hint("None."));
}

/**
 * @param {string} title
 * @param {string[]} columns
 * @param {View[]} rows
 */
export function section(title, columns, rows) {
  return panel(title, rows.length > 0 && table(columns, rows));
}

/**
 * A view without a side panel.
 * @param {string} title
 * @param {...Child} content
 */
export function sheet(title, ...content) {
  return h("main", { key: `sheet ${title}` }, h("div.scroll.padded.stack.roomy", {}, h("h1", {}, title), content));
}

/**
 * @param {string} label
 * @param {string} key Tells what it is about, so that another subject starts at the top.
 * @param {...Child} content
 */
export function sidePanel(label, key, ...content) {
  return h("aside", { key, "aria-label": label, tabindex: -1 }, content);
}

/**
 * Stands where the game has yet to say what belongs.
 * @param {"main" | "aside"} tag
 */
export function waiting(tag) {
  return h(`${tag}.waiting`, { key: "waiting", "aria-busy": "true" }, hint("Waiting for the game…"));
}

/**
 * A row that acts as its `a.pick` link wherever it is clicked.
 * @param {string} key
 * @param {boolean} selected
 * @param {...(Child | Child[])} cells
 */
export function pickableRow(key, selected, ...cells) {
  const onclick = (/** @type {Event} */ event) => {
    if (/** @type {Element} */ (event.target).closest("a, button")) return;
    const link = /** @type {Element} */ (event.currentTarget).querySelector("a.pick");
    if (link instanceof HTMLElement) {
      link.focus();
      link.click();
    }
  };
  return h("tr.pickable", { key, onclick, "aria-current": selected }, ...cells);
}

/**
 * The style of a row in a tree. The steps shrink, so that the other columns of a deep tree stay in view.
 * @param {number} depth
 */
export function indent(depth) {
  return `padding-left: ${String((160 * depth) / (depth + 7))}px`;
}

/** @param {number} share From 0 to 1. */
export function bar(share) {
  return h("div.bar", {}, h("div", { style: `width: ${(Math.min(share || 0, 1) * 100).toFixed(1)}%` }));
}

/**
 * A component's name, in a colour that is the same everywhere.
 * @param {string} name
 */
export function componentName(name) {
  let hue = 0;
  for (let position = 0; position < name.length; position++) hue = (hue * 31 + name.charCodeAt(position) * 137) % 360;
  return h("span.component-name", { style: `--hue: ${String(hue)}` }, name);
}

/**
 * @param {string} context
 * @param {string} entity
 * @param {string} [label]
 * @param {Props} [props]
 */
export function entityLink(context, entity, label = entity, props = {}) {
  const route = here();
  const list = LISTS.includes(route.view ?? "") && route.context === context ? route : {};
  return h("a.handle", { href: href({ view: "entities", ...list, context, entity }), ...props }, label);
}

/**
 * `Debug` text in which each handle, such as `Game#5v2`, is a link. What is inside a string is no handle.
 * @param {string} text
 * @param {Props} [props]
 */
export function linked(text, props = {}) {
  return text.split(/('\\?"'|"(?:[^"\\]|\\.)*"?|\w+#\d+v\d+)/).map((part) => {
    const [, context, entity = ""] = /^(\w+)#(\d+v\d+)$/.exec(part) ?? [];
    const home = state.status?.contexts.find(({ name }) => name === context);
    return home ? entityLink(home.name, entity, part, props) : part;
  });
}
