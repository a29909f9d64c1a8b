// Why a reactive system ran: its recent batches, and the causes in one of them.

import { ask, orRefusal, Refused } from "./api.js";
import { h } from "./dom.js";
import { count, counted } from "./format.js";
import { here, href } from "./route.js";
import { act } from "./state.js";
import { changeLine, entityLink, heading, hint, problem, toggle } from "./widgets.js";

/** @import { Batch, BatchHeading, System } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** A batch never changes, and the one being read should outlast the game's memory of it. @type {Batch | null} */
let kept = null;

/**
 * @param {System} system
 * @param {Route} route
 */
export async function loadWhy(system, route) {
  const batches = await ask("batches", { system: system.id });
  const number = route.batch ? Number(route.batch) : batches?.[0]?.batch;
  /** @type {Batch | Refused | null} */
  let batch = null;
  if (batches && number !== undefined) {
    batch = kept?.batch === number ? kept : await orRefusal(ask("batch", { batch: number }));
  }
  kept = batch instanceof Refused ? null : batch;

  const record = (/** @type {boolean} */ on) => act(ask("record_why", { system: system.id, on }));
  return () =>
    h(
      "section.stack",
      { "aria-label": "Why did it run?" },
      heading("Why did it run?", h("label", {}, "Record", toggle("Record why", batches !== null, record))),
      batches === null && hint("Record it to see each batch, the change that put each entity there, and who made it."),
      batches?.length === 0 && hint("It has not run since the recording began."),
      batches && batches.length > 0 && batchList(batches, number),
      batch instanceof Refused ? problem(batch.message) : batch && causes(batch),
    );
}

/**
 * @param {BatchHeading[]} batches
 * @param {number | undefined} chosen
 */
function batchList(batches, chosen) {
  const route = here();
  const largest = Math.max(...batches.map(({ size }) => size));
  const bars = batches.toReversed().map(({ batch, frame, context, size }) => {
    const label = `Frame ${count(frame)}: ${counted(size, "entity", "entities")} of ${context}`;
    const props = { key: batch, href: href({ ...route, batch: String(batch) }), title: label, "aria-label": label };
    return h(
      "a",
      { ...props, "aria-current": batch === chosen },
      h("span", { style: `height: ${String((size / largest) * 100)}%` }),
    );
  });
  return h("div.batches", { role: "group", "aria-label": "Recent batches" }, bars);
}

/** @param {Batch} batch */
function causes({ batch, frame, context, size, entities }) {
  const route = here();
  const entries = entities.map(({ handle, count: changes, causes: [first, last] }, position) =>
    h(
      "li",
      { key: position },
      h("span.when", {}, entityLink(context, handle)),
      h(
        "div",
        {},
        first ? changeLine(first) : hint("Collected before the recording began, or beyond its limit."),
        first && first.frame !== frame && hint(`in frame ${count(first.frame)}`),
        changes > 2 && hint(`${counted(changes - 2, "more change")}, and then`),
        last && changeLine(last),
      ),
    ),
  );
  return h(
    "div.stack",
    {},
    h(
      "div.title",
      {},
      h("strong", {}, `Frame ${count(frame)}`),
      h("span.muted", {}, `${counted(size, "entity", "entities")} of ${context}`),
      h("span.spacer"),
      h(
        "a",
        { href: href({ ...route, batch: route.batch ? "" : String(batch) }) },
        route.batch ? "Follow the latest" : "Hold this batch",
      ),
    ),
    h("ol.timeline", {}, entries),
    size > entities.length && hint(`The first ${count(entities.length)} are kept.`),
  );
}
