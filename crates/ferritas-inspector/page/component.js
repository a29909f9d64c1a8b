// One component of the chosen entity, and adding another.

import { askIn } from "./api.js";
import { h, valueOf } from "./dom.js";
import { editor } from "./editor.js";
import { local } from "./local.js";
import { act, isReadOnly, notify, redraw, state } from "./state.js";
import { valueCard } from "./value.js";
import { button, hint } from "./widgets.js";

/** @import { ComponentType, Revision, Subject, Value } from "./protocol.js" */

/** @typedef {Value & { type: ComponentType | undefined }} Component */

/**
 * Whether the opposite of removing it cannot put all of it back.
 * @param {Component} component
 */
export function isLossy({ type, json, resets }) {
  return type?.kind !== "flag" && (json === null || resets);
}

/**
 * Runs `request` at once if Undo can put everything back, and otherwise asks first.
 * @param {string} verb
 * @param {string[]} lost
 * @param {() => Promise<unknown>} request
 */
export function discard(verb, lost, request) {
  const run = () => act(request);
  const text = `Undo cannot bring back all of ${lost.join(", ")}.`;
  if (lost.length > 0) notify({ text, bad: true, offer: { label: `${verb} anyway`, run } });
  else run();
}

/**
 * @param {Subject} subject
 * @param {Component} component
 */
export function componentCard({ context, entity }, component) {
  const { name, type } = component;
  const lost = isLossy(component) && (!state.status?.timeline || type?.transient) ? [name] : [];
  const remove = () => discard("Remove", lost, () => askIn(context, "remove", { entity, component: name }));
  const revise = (/** @type {Revision} */ revision) => askIn(context, "revise", { entity, component: name, revision });
  return valueCard(
    component,
    { owner: `${context}#${entity}`, kind: type?.kind, revise },
    !isReadOnly() && button("×", remove, { class: "quiet", "aria-label": `Remove ${name}`, title: `Remove ${name}` }),
  );
}

/**
 * @param {string} context
 * @param {string} component
 */
async function startingValue(context, component) {
  const example = await askIn(context, "example", { component });
  if (example !== null) return { json: example, source: "Another entity's value, to start from:" };
  const blank = await askIn(context, "blank", { component });
  return { json: blank ?? "", source: blank === null ? "Its value, as JSON:" : "A blank value, to fill in:" };
}

/**
 * @param {Subject} subject
 * @param {ComponentType[]} missing
 */
export function addComponent({ context, entity }, missing) {
  const id = `new component of ${context}#${entity}`;
  const form = local(id, () => ({ name: "", start: { json: "", source: "" } }));
  const chosen = missing.find(({ name }) => name === form.name);
  const add = (/** @type {string} */ component, /** @type {string} */ json) =>
    askIn(context, "add", { entity, component, json }).then(() => (form.name = ""));
  const choose = (/** @type {Event} */ event) => {
    const name = valueOf(event);
    Object.assign(form, { name, start: { json: "", source: "" } });
    if (missing.find((type) => type.name === name)?.kind === "editable") {
      act(() => startingValue(context, name).then((start) => form.name === name && (form.start = start)));
    }
    redraw();
  };
  const options = missing.map(({ name, kind }) => {
    const disabled = kind === "shown" || kind === "named";
    return h("option", { key: name, value: name, disabled }, disabled ? `${name} (no serde)` : name);
  });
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
    chosen?.kind === "flag" && button("Apply", () => act(() => add(chosen.name, "null"))),
    chosen?.kind === "editable" &&
      form.start.source !== "" && [
        hint(form.start.source),
        editor({
          id: `${id} ${chosen.name}`,
          label: `New ${chosen.name}`,
          live: form.start.json,
          apply: (json) => add(chosen.name, json),
          multiline: true,
          isNew: true,
        }),
      ],
  );
}
