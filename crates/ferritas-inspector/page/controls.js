// Pause, step, seek and undo.

import { ask } from "./api.js";
import { count, counted } from "./format.js";
import { go, here } from "./route.js";
import { act, isReadOnly, redraw, state } from "./state.js";
import { button } from "./widgets.js";

/** @import { Status } from "./protocol.js" */

/**
 * @param {boolean} paused
 * @param {() => Promise<unknown>} request
 */
function wantPause(paused, request) {
  state.wantsPause = paused;
  act(request);
  redraw();
}

export function step() {
  wantPause(true, () => ask("step", {}));
}

/** The latest frame that was asked for, until it is sent. A drag asks for many more than the game needs to hear of. */
let unsent = NaN;

async function sendSeek() {
  const frame = unsent;
  unsent = NaN;
  const { discarded } = await ask("seek", { frame });
  if (discarded > 0) state.notice = { text: `discarded ${counted(discarded, "edit")} that no frame had recorded.` };
}

/** @param {number} frame */
export function seek(frame) {
  const isQueued = !Number.isNaN(unsent);
  unsent = state.wantsFrame = frame;
  if (isQueued) redraw();
  else wantPause(true, sendSeek);
}

/** @param {NonNullable<Status["undo"]>} latest */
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
  const disabled = state.link !== "live" || isReadOnly();
  const paused = state.wantsPause ?? state.status?.paused ?? false;
  const latest = state.status?.undo;
  const rewind = typeof latest?.frame === "number" ? `, by going back to frame ${count(latest.frame)}` : "";
  return [
    button(paused ? "Resume" : "Pause", () => wantPause(!paused, () => ask("pause", { paused: !paused })), {
      class: "primary",
      disabled,
      "aria-keyshortcuts": "p",
    }),
    button("Step", step, {
      disabled,
      "aria-keyshortcuts": "s",
      "data-repeats": true,
    }),
    button("Undo", () => latest && act(() => undo(latest)), {
      disabled: disabled || !latest,
      "aria-keyshortcuts": "u",
      title: latest ? `Undo ${latest.label}${rewind}` : "There is no edit to undo",
    }),
  ];
}
