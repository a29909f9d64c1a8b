// The tree of systems.

import { ask } from "./api.js";
import { chart, shownFrame } from "./chart.js";
import { h } from "./dom.js";
import { time } from "./format.js";
import { adjust, hasLeft, here, href } from "./route.js";
import { act, isReadOnly, reach } from "./state.js";
import { loadWhy } from "./why.js";
import { bar, button, hint, indent, pickableRow, sidePanel, table, toggle, waiting } from "./widgets.js";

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

/** @typedef {System & { running: boolean, stage: boolean, beside: string[] }} Row */

/**
 * The systems that are directly below the one at `position`.
 * @param {System[]} systems
 * @param {number} position
 */
function membersOf(systems, position) {
  const depth = (systems[position]?.depth ?? 0) + 1;
  const end = systems.findIndex((system, at) => at > position && system.depth < depth);
  return systems.slice(position + 1, end < 0 ? undefined : end).filter((system) => system.depth === depth);
}

/**
 * A system that does not run takes no time in a frame, and a feature's mean is that of the systems that run in it. The
 * times of a stage's members overlap, so that keeps its own.
 * @param {System[]} systems
 * @returns {Row[]}
 */
function withPresentTimes(systems) {
  /** The latest at each depth. @type {(Row & { members: System[] })[]} */
  const ancestors = [];
  return systems.map((system, position) => {
    ancestors.length = system.depth;
    const parent = ancestors.at(-1);
    const running = system.on && (parent?.running ?? true);
    const members = system.feature ? membersOf(systems, position) : [];
    const stage = members.some(({ wave }) => wave !== null);
    const peers = system.wave === null ? [] : (parent?.members ?? []);
    const beside = peers.filter((other) => other !== system && other.wave === system.wave).map(({ name }) => name);
    const row = { ...system, running, stage, beside, members, timings: { ...system.timings } };
    for (const phase of /** @type {const} */ (["execute", "cleanup"])) {
      const timing = running ? row.timings[phase] : undefined;
      row.timings[phase] = timing && { ...timing, mean: row.feature && !stage ? 0 : timing.mean };
      if (parent?.stage) continue;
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
    const times = reach() ? shownFrame(answer.shown, systems) : chart(answer.frames, systems);
    const invitation = hint("Choose a system to see its phases, or a reactive one to see why it runs.");
    return [
      h("main", { key: "systems" }, times, toolbar(systems, phase), rows),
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
 * @param {Row[]} systems
 * @param {Phase} phase
 */
function tree(systems, phase) {
  const route = here();
  const total = systems.reduce((sum, { depth, timings }) => sum + (depth === 0 ? (timings[phase]?.mean ?? 0) : 0), 0);
  const tabStop = systems.find(({ id }) => String(id) === route.system) ?? systems[0];
  const rows = systems.map((system) => {
    const { id, name, depth, feature, on, running, triggers, recording, timings, wave, onThreads, wait } = system;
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
          { style: indent(depth), class: !running && "off" },
          toggle(`Run ${name}`, on, (run) => act(() => ask("switch_system", { system: id, on: run })), {
            tabindex,
            disabled: isReadOnly(),
          }),
          h("a.pick", link, name),
          triggers.length > 0 &&
            h("span.tag", { class: recording && "recording" }, recording ? "recording" : "reactive"),
          running &&
            wave !== null &&
            h("span.tag", { class: onThreads && "parallel", title: wait }, waveName(wave, onThreads)),
        ),
      ),
      timeCells(timings[phase]),
      h("td.fill", {}, bar((timings[phase]?.mean ?? 0) / total)),
    );
  });
  return table(["System", ...TIME_COLUMNS, "Share"], rows);
}

/**
 * @param {number} wave
 * @param {boolean} onThreads
 */
function waveName(wave, onThreads) {
  return `wave ${String(wave)}${onThreads ? ", side by side" : ""}`;
}

/** @param {Row} member */
function placeInStage({ running, wave, beside, onThreads, wait }) {
  if (!running || wave === null) return [];
  const company = onThreads
    ? `, it last ran side by side with ${beside.join(", ")}.`
    : ` with ${beside.join(", ")}. They last ran one by one: the work was not worth threads, or there are none.`;
  return [
    h("p", {}, `In wave ${String(wave)}${beside.length > 0 ? company : ", alone."}`),
    wait && h("p", {}, `It ${wait}.`),
  ];
}

/**
 * @param {Row} system
 * @param {View} [why]
 */
function panel(system, why) {
  const { id, name, feature, stage, triggers, timings } = system;
  const timed = PHASES.filter(([phase]) => timings[phase]);
  const rows = timed.map(([phase, label]) => h("tr", {}, h("td.fill", {}, label), timeCells(timings[phase])));
  return sidePanel(
    "System",
    String(id),
    h(
      "div.stack",
      {},
      h("div.title", {}, h("h1", {}, name), feature && h("span.tag", {}, stage ? "stage" : "feature")),
      placeInStage(system),
      triggers.map(({ context, text }) =>
        h("p", {}, h("span.muted", {}, `Reacts in ${context} to `), h("code", {}, text)),
      ),
      h("div.panel", {}, table(["Phase", ...TIME_COLUMNS], rows)),
    ),
    why,
  );
}
