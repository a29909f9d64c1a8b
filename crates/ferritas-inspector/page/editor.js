// Inputs for values that the game keeps changing. The page never rewrites one that has the focus, and what the
// user has typed stays until it is applied or abandoned.

import { h, valueOf } from "./dom.js";
import { local } from "./local.js";
import { act, isReadOnly, redraw } from "./state.js";
import { button, problem } from "./widgets.js";

/** @import { Props } from "./dom.js" */

/**
 * @typedef {object} Draft
 * @property {string | null} text Shown in place of the live value.
 * @property {string} start What the input held when the user began to type.
 * @property {boolean} typed Whether there is something to apply.
 * @property {boolean} focused
 * @property {string} [error]
 */

/** @returns {Draft} */
const untouched = () => ({ text: null, start: "", typed: false, focused: false });

/**
 * @param {object} editor
 * @param {string} editor.id Tells it from every other editor, those of other entities too.
 * @param {string} editor.label
 * @param {string} editor.live The value in the game.
 * @param {(text: string, start: string) => Promise<unknown>} editor.apply
 * @param {boolean} [editor.multiline]
 * @param {boolean} [editor.isNew] Its value is not in the game yet, so it can be applied without typing.
 * @param {string} [editor.caution] Shown while there is something to apply.
 * @param {Props} [editor.props]
 */
export function editor({ id, label, live, apply, multiline = false, isNew = false, caution, props = {} }) {
  const draft = local(`editor ${id}`, untouched);
  const text = draft.text ?? live;
  const settle = () => {
    if (!draft.typed && !draft.focused) draft.text = null;
  };
  const submit = () => {
    if (!draft.typed && !isNew) return;
    const [sent, start] = [draft.text ?? live, draft.start];
    Object.assign(draft, { text: sent, typed: false, error: undefined });
    act(
      () => apply(sent, start).then(settle),
      (error) => Object.assign(draft, { text: draft.typed ? draft.text : sent, start, typed: true, error }),
    );
  };
  const input = h(multiline ? "textarea" : "input", {
    ...props,
    "aria-label": label,
    "aria-invalid": draft.error !== undefined,
    class: draft.typed ? "value typed" : "value",
    readonly: isReadOnly(),
    spellcheck: "false",
    autocomplete: "off",
    rows: multiline && Math.min(text.split("\n").length + 1, 14),
    value: text,
    onfocus: (event) => Object.assign(draft, { text: valueOf(event), focused: true }),
    onblur: () => {
      draft.focused = false;
      settle();
    },
    oninput: (event) => {
      if (!draft.typed) draft.start = draft.text ?? live;
      Object.assign(draft, { text: valueOf(event), typed: true });
      redraw();
    },
    onkeydown: (event) => {
      const { key, ctrlKey, metaKey, isComposing } = /** @type {KeyboardEvent} */ (event);
      if (key === "Enter" && !isComposing && (!multiline || ctrlKey || metaKey)) submit();
      if (key === "Escape") {
        Object.assign(draft, untouched(), { error: undefined });
        redraw();
      }
    },
  });
  return h(
    "div.editor",
    { key: id },
    h("div.entry", {}, input, !multiline && text !== live && h("span.now", { title: live }, `now ${live || "empty"}`)),
    problem(draft.error),
    draft.typed && caution && h("p.caution", {}, caution),
    multiline && !isReadOnly() && button("Apply", submit, { title: "Ctrl+Enter", disabled: !draft.typed && !isNew }),
  );
}
