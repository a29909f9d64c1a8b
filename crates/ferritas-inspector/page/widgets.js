// Small parts that several views use.

import { h } from "./dom.js";
import { bare } from "./format.js";
import { here, href } from "./route.js";
import { state } from "./state.js";

/** @import { Child, Props, View } from "./dom.js" */
/** @import { Change } from "./protocol.js" */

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
 */
export function toggle(label, on, set) {
  const onclick = () => set(!on);
  return button("", onclick, { class: "switch", role: "switch", "aria-checked": String(on), "aria-label": label });
}

/** @param {string | undefined} message */
export function problem(message) {
  return message ? h("p.problem", { role: "alert" }, message.charAt(0).toUpperCase() + message.slice(1)) : null;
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
 */
export function entityLink(context, entity, label = entity) {
  const route = here();
  const list = route.view === "entities" && route.context === context ? route : {};
  return h("a.handle", { href: href({ ...list, view: "entities", context, entity }) }, label);
}

/**
 * `Debug` text in which each handle, such as `Game#5v2`, is a link.
 * @param {string} text
 */
export function linked(text) {
  return text.split(/(\w+#\d+v\d+)/).map((part, position) => {
    const [context = "", entity = ""] = part.split("#");
    const known = position % 2 === 1 && state.status?.contexts.some(({ name }) => name === context);
    return known ? entityLink(context, entity, part) : part;
  });
}

/**
 * Who did what, with a link to the system and to the batch that it was working on.
 * @param {Change} change
 */
export function changeLine({ author, verb, component, before, after }) {
  const route = { view: "systems", system: String(author.system), batch: String(author.batch ?? "") };
  const value = (/** @type {string | null} */ text, /** @type {string} */ kind) =>
    text ? h(`code.${kind}`, {}, linked(bare(component ?? "", text))) : null;
  return h(
    "div.change",
    {},
    author.system === null ? h("span.author", {}, author.name) : h("a.author", { href: href(route) }, author.name),
    h("span.muted", {}, ` ${verb} `),
    component && componentName(component),
    " ",
    value(before, "before"),
    before && after && h("span.muted", {}, " → "),
    value(after, "after"),
  );
}
