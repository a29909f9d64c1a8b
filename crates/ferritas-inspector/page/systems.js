// The tree of systems.

import { ask } from "./api.js";
import { chart } from "./chart.js";
import { h } from "./dom.js";
import { time } from "./format.js";
import { adjust, hasLeft, here, href } from "./route.js";
import { act } from "./state.js";
import { loadWhy } from "./why.js";
import { bar, button, hint, pickableRow, sidePanel, table, toggle, waiting } from "./widgets.js";

/** @import { View } from "./dom.js" */
/** @import { Phase, System, Timing } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** @type {[Phase, string][]} */
const PHASES = [
  ["initialize", "Initialize"],
  ["execute", "Execute"],
  ["cleanup", "Cleanup"],
  ["tear_down", "Tear down"],
];
const TIME_COLUMNS = [">Last", ">Mean", ">Worst"];

/** @typedef {System & { running: boolean }} Row */

/**
 * A system that does not run takes no time in a frame, and a feature's mean is that of the systems that run in it.
 * @param {System[]} systems
 * @returns {Row[]}
 */
function withPresentTimes(systems) {
  /** The latest at each depth. @type {Row[]} */
  const ancestors = [];
  return systems.map((system) => {
    ancestors.length = system.depth;
    const running = system.on && (ancestors.at(-1)?.running ?? true);
    const row = { ...system, running, timings: { ...system.timings } };
    for (const phase of /** @type {const} */ (["execute", "cleanup"])) {
      const timing = running ? row.timings[phase] : undefined;
      row.timings[phase] = timing && { ...timing, mean: row.feature ? 0 : timing.mean };
      for (const { timings } of ancestors) if (timings[phase]) timings[phase].mean += row.timings[phase]?.mean ?? 0;
    }
    ancestors.push(row);
    return row;
  });
}

/**
 * @param {Row | undefined} system
 * @param {Route} route
 */
async function loadPanel(system, route) {
  if (system?.triggers.length === 0) return () => panel(system);
  const { systems } = await ask("recordings", {});
  const recording = systems.find((entry) => String(entry.system) === route.system);
  const name = system?.name ?? recording?.name ?? "";
  const why =
    (system ?? recording) && (await loadWhy({ id: Number(route.system), name, removed: !system }, recording, route));
  return () =>
    system
      ? panel(system, why?.())
      : sidePanel(
          "System",
          "removed",
          h("div.stack", {}, name && h("h1", {}, name), hint("This system has been removed.")),
          why?.(),
        );
}

/** @param {Route} route */
export async function loadSystems(route) {
  const answer = await ask("systems", {});
  const systems = withPresentTimes(answer.systems);
  const chosen = systems.find(({ id }) => String(id) === route.system);
  const side = route.system ? await loadPanel(chosen, route) : null;
  return () => {
    const phase = PHASES.find(([name]) => name === here().phase)?.[0] ?? "execute";
    const rows = h("div.scroll", {}, tree(systems, phase));
    const invitation = hint("Choose a system to see its phases, or a reactive one to see why it runs.");
    return [
      h("main", { key: "systems" }, chart(answer.frames, systems), toolbar(systems, phase), rows),
      hasLeft(route, "system", "batch", "entity") ? waiting("aside") : (side?.() ?? h("aside.empty", {}, invitation)),
    ];
  };
}

/**
 * @param {System[]} systems
 * @param {Phase} phase
 */
function toolbar(systems, phase) {
  const reactive = systems.filter(({ triggers }) => triggers.length > 0);
  const record = (/** @type {boolean} */ on) => act(() => ask("record_why", { system: null, on }));
  const all = toggle(
    "Record every reactive system",
    reactive.every(({ recording }) => recording),
    record,
  );
  const tabs = PHASES.map(([name, label]) =>
    button(label, () => adjust({ phase: name }), { "aria-pressed": String(name === phase) }),
  );
  return h(
    "div.toolbar",
    {},
    h("div.segments", { role: "group", "aria-label": "Phase" }, tabs),
    h("span.spacer"),
    reactive.length > 0 && h("label", {}, "Record every reactive system", all),
    button("Reset times", () => act(() => ask("reset_timings", {}))),
  );
}

/** @param {Timing | undefined} timing */
function timeCells(timing) {
  const cell = (/** @type {number | undefined} */ value) =>
    h("td.number.time", { class: (value ?? 0) < 0.001 && "muted" }, value === undefined ? "–" : time(value));
  return [timing?.last, timing?.mean, timing?.worst].map(cell);
}

/**
 * In pixels. The steps shrink, so that the times of a deep tree stay in view.
 * @param {number} depth
 */
function indent(depth) {
  return (160 * depth) / (depth + 7);
}

/**
 * @param {Row[]} systems
 * @param {Phase} phase
 */
function tree(systems, phase) {
  const route = here();
  const total = systems.reduce((sum, { depth, timings }) => sum + (depth === 0 ? (timings[phase]?.mean ?? 0) : 0), 0);
  const tabStop = systems.find(({ id }) => String(id) === route.system) ?? systems[0];
  const rows = systems.map(({ id, name, depth, feature, on, running, triggers, recording, timings }) => {
    const tabindex = id === tabStop?.id ? 0 : -1;
    const link = {
      href: href({ ...route, view: "systems", system: String(id), batch: "", entity: "", home: "" }),
      tabindex,
      class: feature && "feature",
    };
    return pickableRow(
      String(id),
      String(id) === route.system,
      h(
        "td",
        {},
        h(
          "div.system",
          { style: `padding-left: ${String(indent(depth))}px`, class: !running && "off" },
          toggle(`Run ${name}`, on, (run) => act(() => ask("switch_system", { system: id, on: run })), { tabindex }),
          h("a.pick", link, name),
          triggers.length > 0 &&
            h("span.tag", { class: recording && "recording" }, recording ? "recording" : "reactive"),
        ),
      ),
      timeCells(timings[phase]),
      h("td.fill", {}, bar((timings[phase]?.mean ?? 0) / total)),
    );
  });
  return table(["System", ...TIME_COLUMNS, "Share"], rows);
}

/**
 * @param {System} system
 * @param {View} [why]
 */
function panel({ id, name, feature, triggers, timings }, why) {
  const timed = PHASES.filter(([phase]) => timings[phase]);
  const rows = timed.map(([phase, label]) => h("tr", {}, h("td.fill", {}, label), timeCells(timings[phase])));
  return sidePanel(
    "System",
    String(id),
    h(
      "div.stack",
      {},
      h("div.title", {}, h("h1", {}, name), feature && h("span.tag", {}, "feature")),
      triggers.map(({ context, text }) =>
        h("p", {}, h("span.muted", {}, `Reacts in ${context} to `), h("code", {}, text)),
      ),
      h("div.panel", {}, table(["Phase", ...TIME_COLUMNS], rows)),
    ),
    why,
  );
}
