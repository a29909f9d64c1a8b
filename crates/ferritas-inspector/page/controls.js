// Pause, step and undo.

import { ask } from "./api.js";
import { go, here } from "./route.js";
import { act, redraw, state } from "./state.js";
import { button } from "./widgets.js";

/**
 * @param {boolean} paused
 * @param {() => Promise<unknown>} request
 */
function wantPause(paused, request) {
  state.wantsPause = paused;
  act(request);
  redraw();
}

/** @param {{ edit: number, label: string }} latest */
async function undo({ edit, label }) {
  const rebuilt = await ask("undo", { edit });
  state.notice = { text: `undid ${label}.` };
  if (!rebuilt) return;
  const { context, entity, lost } = rebuilt;
  const text = [`it is back as ${context}#${entity}. Its old handle stays dead.`, ...lost].join(" ");
  state.notice = { text, bad: lost.length > 0 };
  go({ ...(here().context === context ? here() : {}), view: "entities", context, entity });
}

export function controls() {
  const disabled = state.link !== "live";
  const paused = state.wantsPause ?? state.status?.paused ?? false;
  const latest = state.status?.undo;
  return [
    button(paused ? "Resume" : "Pause", () => wantPause(!paused, () => ask("pause", { paused: !paused })), {
      class: "primary",
      disabled,
      "aria-keyshortcuts": "p",
    }),
    button("Step", () => wantPause(true, () => ask("step", {})), {
      disabled,
      "aria-keyshortcuts": "s",
      "data-repeats": true,
    }),
    button("Undo", () => latest && act(() => undo(latest)), {
      disabled: disabled || !latest,
      "aria-keyshortcuts": "u",
      title: latest ? `Undo ${latest.label}` : "There is no edit to undo",
    }),
  ];
}
