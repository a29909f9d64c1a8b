// The chart of frame times as a slider, above every view of a game that has a timeline.

import { bars } from "./chart.js";
import { seek, step } from "./controls.js";
import { h, valueOf } from "./dom.js";
import { count, counted } from "./format.js";
import { reach, state } from "./state.js";
import { button } from "./widgets.js";

export function slider() {
  const timeline = reach();
  if (!timeline) return "";
  const { first, last, times } = timeline;
  const frame = state.wantsFrame ?? state.status?.frame ?? last;
  const disabled = state.link !== "live";
  const forward = () => {
    state.wantsFrame = frame + 1;
    if (frame < last) seek(frame + 1);
    else step();
  };
  const stepper = (/** @type {string} */ name, /** @type {string} */ key) => ({
    "aria-label": name,
    "aria-keyshortcuts": key,
    "data-repeats": true,
    title: name,
  });
  const box = `0.5 0 ${String(Math.max(times.length - 1, 1))} 100`;
  return h(
    "div.slider",
    { role: "group", "aria-label": "Timeline" },
    button("‹", () => seek(frame - 1), { ...stepper("One frame back", ","), disabled: disabled || frame <= first }),
    button("›", forward, { ...stepper("One frame forward", "."), disabled }),
    h("span.when", {}, count(first)),
    h(
      "div.track",
      {},
      h(
        "svg",
        { viewBox: box, preserveAspectRatio: "none", "aria-hidden": true },
        bars(times, 0, Math.max(...times, 1e-6)),
      ),
      h("input", {
        type: "range",
        "aria-label": "Frame",
        min: first,
        max: last,
        value: String(frame),
        disabled,
        oninput: (event) => seek(Number(valueOf(event))),
      }),
    ),
    h("span.when", {}, count(last)),
    h("span.future.muted", {}, frame < last && `Running on drops ${counted(last - frame, "later frame")}`),
  );
}
