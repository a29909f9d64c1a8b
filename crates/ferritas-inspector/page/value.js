// The card of a component or a state field.

import { h } from "./dom.js";
import { editor } from "./editor.js";
import { local } from "./local.js";
import { act, isReadOnly, redraw } from "./state.js";
import { button, componentName, entityLink, linked, toggle } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Field, Kind, Revision, Value } from "./protocol.js" */

/**
 * @typedef {object} Place
 * @property {string} owner Tells the value from those of the same name elsewhere.
 * @property {Kind | undefined} kind
 * @property {(revision: Revision) => Promise<unknown>} revise
 */

const READ_ONLY = {
  flag: "flag",
  named: "not shown: no serde",
  shown: "read-only: no serde",
  editable: "read-only: too large, or no JSON form",
};
const RESETS = "An edit resets the fields that serde skips, and only a timeline can bring them back.";
const MAY_RESET = "If serde skips a field of this type, an edit resets it.";

/** @param {Value} value */
function cautionFor({ resets }) {
  return resets === null ? MAY_RESET : undefined;
}

/**
 * @param {Value} value
 * @param {Place} place
 * @param {Field} field
 */
function fieldRow(value, { owner, revise }, { path, json, text, home }) {
  const label = [value.name, ...path].join(".");
  const id = JSON.stringify([owner, value.name, path]);
  const input =
    json === "true" || json === "false"
      ? toggle(label, json === "true", (on) => act(() => revise({ by: "json", path, json: String(on) })), {
          disabled: isReadOnly(),
        })
      : editor({
          id,
          label,
          live: text,
          apply: (typed) => revise({ by: "text", path, text: typed }),
          caution: cautionFor(value),
        });
  const name = h("span.field-name", { title: path.join(".") }, path.join(".") || "value");
  return h("div.field", { key: id }, name, input, home && entityLink(home, text, `open in ${home}`));
}

/**
 * @param {Value} value
 * @param {Place} place
 * @param {...Child} controls
 */
export function valueCard(value, place, ...controls) {
  const { name, text, json, fields, resets } = value;
  const id = `${place.owner} ${name}`;
  const form = local(`card ${id}`, () => ({ asJson: false }));
  const whole = form.asJson || fields.length === 0;
  const flip = () => {
    form.asJson = !form.asJson;
    redraw();
  };
  const apply = (/** @type {string} */ to, /** @type {string} */ from) => place.revise({ by: "difference", from, to });
  return h(
    "section.card",
    { key: name, "aria-label": name },
    h(
      "div.card-title",
      {},
      componentName(name),
      json === null && place.kind && h("span.muted", {}, READ_ONLY[place.kind]),
      h("span.spacer"),
      fields.length > 0 && button("JSON", flip, { class: "quiet", "aria-pressed": String(whole) }),
      controls,
    ),
    (json === null || resets) && text && h("pre", {}, linked(text)),
    resets && !isReadOnly() && h("p.caution", {}, RESETS),
    json !== null &&
      whole &&
      editor({ id, label: `${name} as JSON`, live: json, apply, multiline: true, caution: cautionFor(value) }),
    whole ? [] : fields.map((field) => fieldRow(value, place, field)),
  );
}
