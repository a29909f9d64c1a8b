// The chart of frame times.

import { h } from "./dom.js";
import { counted, time } from "./format.js";

/** As many as the game keeps. */
const WIDTH = 240;

/**
 * The next round number, so that the scale seldom jumps.
 * @param {number} value
 */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 4, 6].find((step) => step * unit >= value) ?? 10);
}

/** @param {number[]} frames */
export function chart(frames) {
  const worst = Math.max(0, ...frames);
  const mean = frames.reduce((sum, frame) => sum + frame, 0) / Math.max(frames.length, 1);
  const top = ceiling(Math.max(worst, 0.001));
  const first = WIDTH - frames.length;
  const bars = frames.map(
    (frame, position) => `M${String(first + position + 0.5)} 100V${(100 - (frame / top) * 100).toFixed(1)}`,
  );
  const summary = `mean ${time(mean)} · worst ${time(worst)} · ${counted(frames.length, "frame")}`;
  return h(
    "figure.chart",
    {},
    h("figcaption.heading", {}, h("h2", {}, "Frame time"), h("span.muted", {}, summary)),
    h(
      "div.plot",
      {},
      h(
        "div.scale",
        { "aria-hidden": true },
        [top, top / 2].map((mark) => h("span", {}, time(mark))),
        h("span", {}, "0"),
      ),
      h(
        "svg",
        { viewBox: `0 0 ${String(WIDTH)} 100`, preserveAspectRatio: "none", role: "img", "aria-label": summary },
        [0, 50, 100].map((y) => h("line", { x1: 0, x2: WIDTH, y1: y, y2: y })),
        h("path", { d: bars.join("") }),
      ),
    ),
  );
}
