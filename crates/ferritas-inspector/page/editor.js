// Inputs for values that the game keeps changing. What the user has typed stays until it is applied or abandoned.

import { h, valueOf } from "./dom.js";
import { act, redraw } from "./state.js";
import { problem } from "./widgets.js";

/** @import { Props } from "./dom.js" */

/** @type {Map<string, { text: string, typed: boolean, error?: string }>} */
const drafts = new Map();

export function discardDrafts() {
  drafts.clear();
}

/**
 * @param {object} editor
 * @param {string} editor.label Tells it from the other editors on the page.
 * @param {string} editor.live The value in the game.
 * @param {(text: string) => Promise<unknown>} editor.apply
 * @param {boolean} [editor.multiline]
 * @param {Props} [editor.props]
 */
export function editor({ label, live, apply, multiline = false, props = {} }) {
  const draft = drafts.get(label);
  const text = draft?.text ?? live;
  const submit = () => {
    const sent = drafts.get(label) ?? { text, typed: false };
    act(
      apply(sent.text).then(() => drafts.get(label) === sent && drafts.delete(label)),
      (error) => drafts.set(label, { ...(drafts.get(label) ?? sent), typed: true, error }),
    );
  };
  const input = h(multiline ? "textarea" : "input", {
    ...props,
    "aria-label": label,
    "aria-invalid": draft?.error !== undefined,
    class: draft?.typed ? "value typed" : "value",
    spellcheck: "false",
    autocomplete: "off",
    rows: multiline && Math.min(text.split("\n").length + 1, 14),
    value: text,
    // The value holds still while it has the focus.
    onfocus: () => drafts.has(label) || drafts.set(label, { text, typed: false }),
    onblur: () => drafts.get(label)?.typed === false && drafts.delete(label),
    oninput: (event) => {
      drafts.set(label, { text: valueOf(event), typed: true });
      redraw();
    },
    onkeydown: (event) => {
      const { key, ctrlKey, metaKey, isComposing } = /** @type {KeyboardEvent} */ (event);
      if (key === "Enter" && !isComposing && (!multiline || ctrlKey || metaKey)) submit();
      if (key === "Escape") {
        drafts.delete(label);
        redraw();
      }
    },
  });
  const applyButton = multiline && h("button", { type: "button", title: "Ctrl+Enter", onclick: submit }, "Apply");
  return h("div.editor", { key: label }, input, problem(draft?.error), applyButton);
}
