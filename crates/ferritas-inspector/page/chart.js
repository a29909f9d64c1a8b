// The chart of frame times. It holds still while it is pointed at, and tells about one frame.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { count, counted, time } from "./format.js";
import { local } from "./local.js";
import { redraw } from "./state.js";

/** @import { Frame, System } from "./protocol.js" */

/**
 * @typedef {object} Pointer
 * @property {number | null} column Null while nothing points at the chart.
 * @property {Frame[] | null} held The frames as they were when the pointing began.
 */

/** As many as the game keeps. */
const WIDTH = 240;
const ARROWS = new Map([
  ["ArrowLeft", -1],
  ["ArrowRight", 1],
]);

/**
 * The next round number, so that the scale seldom jumps.
 * @param {number} value
 */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 4, 6].find((step) => step * unit >= value) ?? 10);
}

/**
 * A bar for each time, one unit apart, in a picture that is 100 high.
 * @param {number[]} times
 * @param {number} first The column of the first.
 * @param {number} top The time that fills the height.
 */
export function bars(times, first, top) {
  const bar = (/** @type {number} */ frame, /** @type {number} */ position) =>
    `M${String(first + position + 0.5)} 100V${(100 - (frame / top) * 100).toFixed(1)}`;
  return h("path", { d: times.map(bar).join("") });
}

/**
 * @param {Pointer} pointer
 * @param {number | null} column
 */
function point(pointer, column) {
  if (column === null) pointer.held = null;
  else if (pointer.column === null) {
    // If the game does not answer, the header says so.
    const hold = (/** @type {Frame[] | null} */ frames) => (pointer.held = pointer.column === null ? null : frames);
    void ask("frames", {})
      .then(hold, () => hold(null))
      .then(redraw);
  }
  pointer.column = column === null ? null : Math.max(0, Math.min(column, WIDTH - 1));
  redraw();
}

/**
 * @param {Pointer} pointer
 * @returns {import("./dom.js").Props}
 */
function listeners(pointer) {
  return {
    onpointermove: (event) => {
      const { left, width } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
      const { clientX } = /** @type {PointerEvent} */ (event);
      point(pointer, Math.floor(((clientX - left) / width) * WIDTH));
    },
    onpointerleave: () => point(pointer, null),
    onfocus: () => point(pointer, pointer.column ?? WIDTH - 1),
    onblur: () => point(pointer, null),
    onkeydown: (event) => {
      const step = ARROWS.get(/** @type {KeyboardEvent} */ (event).key);
      if (step) point(pointer, (pointer.column ?? WIDTH - 1) + step);
    },
  };
}

/**
 * The time of a frame, and those of its slowest systems.
 * @param {Frame} frame
 * @param {System[]} systems
 */
function breakdown([number, total, slowest], systems) {
  const line = (/** @type {string} */ name, /** @type {number} */ milliseconds) =>
    h("li", {}, h("span", {}, name), h("code", {}, time(milliseconds)));
  return [
    line(`Frame ${count(number)}`, total),
    ...slowest.map(([id, spent]) => line(systems.find((system) => system.id === id)?.name ?? "(removed)", spent)),
  ];
}

/**
 * @param {Frame} frame
 * @param {number} column
 * @param {System[]} systems
 */
function tooltip(frame, column, systems) {
  const share = (column / WIDTH) * 100;
  const style = share < 50 ? `left: ${String(share + 2)}%` : `right: ${String(102 - share)}%`;
  return h("ol.tooltip.breakdown", { role: "tooltip", style }, breakdown(frame, systems));
}

/**
 * Stands where the chart would, once that has become the slider.
 * @param {Frame | null} frame
 * @param {System[]} systems
 */
export function shownFrame(frame, systems) {
  const untimed = h("li.muted", {}, "This frame was not timed.");
  return h("ol.chart.breakdown", { "aria-label": "Slowest systems" }, frame ? breakdown(frame, systems) : untimed);
}

/**
 * @param {number[]} liveTimes
 * @param {System[]} systems
 */
export function chart(liveTimes, systems) {
  const pointer = local("chart", () => /** @type {Pointer} */ ({ column: null, held: null }));
  const times = pointer.held?.map(([, total]) => total) ?? liveTimes;
  const worst = Math.max(0, ...times);
  const mean = times.reduce((sum, frame) => sum + frame, 0) / Math.max(times.length, 1);
  const top = ceiling(Math.max(worst, 0.001));
  const first = WIDTH - times.length;
  const column = Math.max(pointer.column ?? 0, first);
  const pointed = pointer.held?.[column - first];
  const summary = `mean ${time(mean)} · worst ${time(worst)} · ${counted(times.length, "frame")}`;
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
        "div.frames",
        { tabindex: 0, role: "group", "aria-label": "Recent frames", ...listeners(pointer) },
        h(
          "svg",
          { viewBox: `0 0 ${String(WIDTH)} 100`, preserveAspectRatio: "none", role: "img", "aria-label": summary },
          [0, 50, 100].map((y) => h("line", { x1: 0, x2: WIDTH, y1: y, y2: y })),
          bars(times, first, top),
          pointed && h("line.cursor", { x1: column + 0.5, x2: column + 0.5, y1: 0, y2: 100 }),
        ),
        pointed && tooltip(pointed, column, systems),
      ),
    ),
  );
}
