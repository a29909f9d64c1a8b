// What the timeline holds of the chosen entity.

import { askIn, orRefusal, Refused } from "./api.js";
import { transition } from "./change.js";
import { seek } from "./controls.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { adjust, here, whole } from "./route.js";
import { isReadOnly, reach, state } from "./state.js";
import { button, componentName, heading, hint, picker, problem } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { ComponentType, Difference, Found, Subject } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/**
 * One line for each thing that a frame did to an entity.
 * @param {Difference} difference
 */
export function differenceLines({ alive: [was, is], names: [oldName, name], components }) {
  const line = (/** @type {Child[]} */ ...parts) => h("div.change", {}, parts);
  const verb = (/** @type {string} */ text) => h("span.muted", {}, `${text} `);
  const values = components.map(([component, before, after]) =>
    line(
      before === null && verb("added"),
      after === null && verb("removed"),
      componentName(component),
      " ",
      ...transition(component, before, after),
    ),
  );
  return [
    was !== is && line(h("strong", {}, is ? "created" : "destroyed")),
    was && is && oldName !== name && line(verb("renamed"), `${oldName ?? "(no name)"} → ${name ?? "(no name)"}`),
    ...values,
  ];
}

/**
 * Chooses whose changes are shown, here and in the list of a frame's.
 * @param {string} label
 * @param {ComponentType[]} types
 */
export function componentFilter(label, types) {
  const names = types.filter(({ transient }) => !transient).map(({ name }) => name);
  return picker(label, "All components", names, here().only ?? "", (only) => adjust({ only, skip: "", until: "" }));
}

/** @param {string} what Completes "the search stopped". */
export function timedOutHint(what) {
  const advice = isReadOnly() ? "Choose one component" : "Pause it";
  return hint(`The search stopped ${what}, so as not to hold up the game. ${advice} to search further.`);
}

/** @param {Difference} difference */
function entry(difference) {
  const { frame } = difference;
  const canGo = frame >= (reach()?.first ?? Infinity);
  const props = { class: "when", "aria-label": `Go to frame ${count(frame)}`, "data-repeats": true };
  return h(
    "li",
    { key: frame, "aria-current": frame === state.status?.frame },
    canGo ? button(count(frame), () => seek(frame), props) : h("span.when", { title: "Frame" }, count(frame)),
    h("div", {}, differenceLines(difference)),
  );
}

/**
 * @param {Found & { first: number }} past
 * @param {number | null} until
 */
function entries({ rows, next, timedOut, first }, until) {
  return [
    until !== null &&
      h(
        "p.heading",
        {},
        `Up to frame ${count(until)}`,
        button("Latest", () => adjust({ until: "" })),
      ),
    h("ol.timeline", {}, rows.map(entry)),
    next === null && hint(`No ${rows.length > 0 ? "other " : ""}change since frame ${count(first)}, the oldest held.`),
    next !== null &&
      (timedOut
        ? timedOutHint(`at frame ${count(next)}`)
        : button("Earlier", () => adjust({ until: String(next) }), { "data-repeats": true })),
  ];
}

/**
 * @param {Subject} subject
 * @param {ComponentType[]} types
 * @param {Route} route
 */
export async function loadPast({ context, entity }, types, route) {
  const until = whole(route.until);
  const past = await orRefusal(askIn(context, "past", { entity, component: route.only ?? null, until }));
  return () =>
    h(
      "section.stack",
      { "aria-label": "History" },
      heading("History", componentFilter("Component in the history", types)),
      past instanceof Refused ? problem(past.message) : entries(past, until),
    );
}
