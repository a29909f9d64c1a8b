// One component of the chosen entity, and adding another.

import { askIn } from "./api.js";
import { h, valueOf } from "./dom.js";
import { editor } from "./editor.js";
import { act, redraw } from "./state.js";
import { button, componentName, entityLink, hint, linked, toggle } from "./widgets.js";

/** @import { Component, ComponentType, Field } from "./protocol.js" */
/** @typedef {{ context: string, entity: string }} Subject */

/** The names of the components that are being edited as a whole. @type {Set<string>} */
const asJson = new Set();
/** @type {{ component: string, example: string } | null} */
let adding = null;

export function closeForms() {
  asJson.clear();
  adding = null;
}

/**
 * The content of a JSON string that fits in one line, which is edited without its quotes.
 * @param {string} json
 */
function plainText(json) {
  const text = json.startsWith('"') ? String(JSON.parse(json)) : null;
  return text === null || /[\n\r]/.test(text) ? null : text;
}

/**
 * @param {Subject} subject
 * @param {Component} component
 * @param {Field} field
 */
function fieldRow({ context, entity }, component, { path, json }) {
  const set = (/** @type {string} */ value) =>
    askIn(context, "set", { entity, component: component.name, path, json: value });
  const label = [component.name, ...path].join(".");
  const text = plainText(json);
  const input =
    json === "true" || json === "false"
      ? toggle(label, json === "true", (on) => act(set(String(on))))
      : editor({ label, live: text ?? json, apply: (typed) => set(text === null ? typed : JSON.stringify(typed)) });
  const handle = text !== null && /^\d+v\d+$/.test(text) ? text : null;
  // Only a handle's `Debug` form says which context it is of.
  const home = handle && new RegExp(`(\\w+)#${handle}\\b`).exec(component.text)?.[1];
  const name = h("span.field-name", { title: path.join(".") }, path.join(".") || "value");
  return h("div.field", { key: label }, name, input, handle && entityLink(home ?? context, handle, "open"));
}

/**
 * @param {Subject} subject
 * @param {Component} component
 * @param {ComponentType["kind"] | undefined} kind
 */
export function componentCard(subject, component, kind) {
  const { context, entity } = subject;
  const { name, text, json, fields } = component;
  const whole = asJson.has(name) || fields.length === 0;
  const flip = () => {
    if (!asJson.delete(name)) asJson.add(name);
    redraw();
  };
  const remove = () => act(askIn(context, "remove", { entity, component: name }));
  const apply = (/** @type {string} */ value) =>
    askIn(context, "set", { entity, component: name, path: [], json: value });
  const note = { flag: "flag", named: "neither serde nor Debug", shown: "read-only: no serde", editable: "read-only" };
  return h(
    "section.card",
    { key: name, "aria-label": name },
    h(
      "div.card-title",
      {},
      componentName(name),
      json === null && kind && h("span.muted", {}, note[kind]),
      h("span.spacer"),
      fields.length > 0 && button("JSON", flip, { class: "quiet", "aria-pressed": String(whole) }),
      button("×", remove, { class: "quiet", "aria-label": `Remove ${name}`, title: `Remove ${name}` }),
    ),
    json === null && text && h("pre", {}, linked(text)),
    json !== null && whole && editor({ label: `${name} as JSON`, live: json, apply, multiline: true }),
    whole ? [] : fields.map((field) => fieldRow(subject, component, field)),
  );
}

/**
 * @param {Subject} subject
 * @param {ComponentType[]} missing
 */
export function addComponent({ context, entity }, missing) {
  const add = (/** @type {string} */ component, /** @type {string} */ json) =>
    askIn(context, "add", { entity, component, json }).then(() => (adding = null));
  const choose = (/** @type {Event} */ event) => {
    const type = missing.find(({ name }) => name === valueOf(event));
    adding = type ? { component: type.name, example: "" } : null;
    const form = adding;
    if (form && type?.kind === "editable") {
      act(askIn(context, "example", { component: type.name }).then((example) => (form.example = example ?? "")));
    }
    redraw();
  };
  const options = missing.map(({ name, kind }) => {
    const disabled = kind === "shown" || kind === "named";
    return h("option", { key: name, value: name, disabled }, disabled ? `${name} (no serde)` : name);
  });
  const chosen = missing.find(({ name }) => name === adding?.component);
  const select = h(
    "select",
    { "aria-label": "Add a component", value: chosen?.name ?? "", onchange: choose },
    h("option", { value: "" }, "Add a component…"),
    options,
  );
  return h(
    "div.add",
    { key: "add a component" },
    select,
    chosen?.kind === "flag" && button("Apply", () => act(add(chosen.name, "null"))),
    chosen?.kind === "editable" && [
      hint(adding?.example ? "Another entity's value, to start from:" : "Its value, as JSON:"),
      editor({
        label: `New ${chosen.name}`,
        live: adding?.example ?? "",
        apply: (json) => add(chosen.name, json),
        multiline: true,
      }),
    ],
  );
}
