// The tree of systems.

import { ask } from "./api.js";
import { chart } from "./chart.js";
import { h } from "./dom.js";
import { time } from "./format.js";
import { adjust, here, href } from "./route.js";
import { act } from "./state.js";
import { loadWhy } from "./why.js";
import { bar, button, hint, pickableRow, table, toggle } from "./widgets.js";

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

/** @param {Route} route */
export async function loadSystems(route) {
  const { frames, systems } = await ask("systems", {});
  const chosen = systems.find(({ id }) => String(id) === route.system);
  const why = chosen && chosen.triggers.length > 0 ? await loadWhy(chosen, route) : null;
  return () => {
    const phase = PHASES.find(([name]) => name === here().phase)?.[0] ?? "execute";
    return [
      h("main", { key: "systems" }, chart(frames), toolbar(systems, phase), h("div.scroll", {}, tree(systems, phase))),
      chosen
        ? panel(chosen, why?.())
        : h("aside.empty", {}, hint("Choose a system to see its phases, or a reactive one to see why it runs.")),
    ];
  };
}

/**
 * @param {System[]} systems
 * @param {Phase} phase
 */
function toolbar(systems, phase) {
  const reactive = systems.filter(({ triggers }) => triggers.length > 0);
  const record = (/** @type {boolean} */ on) => act(ask("record_why", { system: null, on }));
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
    button("Reset times", () => act(ask("reset_timings", {}))),
  );
}

/** @param {Timing | undefined} timing */
function timeCells(timing) {
  const cell = (/** @type {number | undefined} */ value) =>
    h("td.number.time", { class: (value ?? 0) < 0.001 && "muted" }, value === undefined ? "–" : time(value));
  return [timing?.last, timing?.mean, timing?.worst].map(cell);
}

/**
 * @param {System[]} systems
 * @param {Phase} phase
 */
function tree(systems, phase) {
  const route = here();
  const total = systems.reduce((sum, { depth, timings }) => sum + (depth === 0 ? (timings[phase]?.mean ?? 0) : 0), 0);
  /** Whether the latest system at each depth runs. @type {boolean[]} */
  const running = [];
  const rows = systems.map(({ id, name, depth, feature, on, triggers, recording, timings }) => {
    running[depth] = on && (running[depth - 1] ?? true);
    const link = {
      href: href({ ...route, view: "systems", system: String(id), batch: "" }),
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
          { style: `--depth: ${String(depth)}`, class: !running[depth] && "off" },
          toggle(`Run ${name}`, on, (run) => act(ask("switch_system", { system: id, on: run }))),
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
 * @param {View | undefined} why
 */
function panel({ id, name, feature, triggers, timings }, why) {
  const timed = PHASES.filter(([phase]) => timings[phase]);
  const rows = timed.map(([phase, label]) => h("tr", {}, h("td.fill", {}, label), timeCells(timings[phase])));
  return h(
    "aside",
    { key: id, "aria-label": "System" },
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
