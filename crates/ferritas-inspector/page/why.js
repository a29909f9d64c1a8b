// Why a reactive system ran: its recent batches, and the causes in one of them.

import { ask, orRefusal, Refused } from "./api.js";
import { changeLine, gaps, UNRECORDED } from "./change.js";
import { h } from "./dom.js";
import { count, counted } from "./format.js";
import { here, href } from "./route.js";
import { act } from "./state.js";
import { entityLink, heading, hint, problem, toggle } from "./widgets.js";

/** @import { Batch, BatchHeading, Member, SystemRecording } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/**
 * A batch never changes, and the one being read should outlast the game's memory of it.
 * @type {{ key: string, batch: Batch } | null}
 */
let kept = null;

/**
 * @param {number} system
 * @param {number} number
 * @param {string | undefined} entity
 */
async function loadBatch(system, number, entity) {
  const key = JSON.stringify([system, number, entity]);
  if (kept?.key === key) return kept.batch;
  const batch = await orRefusal(ask("batch", { batch: number, entity: entity ?? null }));
  if (batch instanceof Refused) return batch;
  if (batch.system !== system) return new Refused("that batch is not one of this system's.");
  kept = { key, batch };
  return batch;
}

/**
 * @param {{ id: number, name: string, removed: boolean }} system
 * @param {SystemRecording | undefined} recording
 * @param {Route} route
 */
export async function loadWhy({ id, name, removed }, recording, route) {
  const batches = recording ? await ask("batches", { system: id }) : null;
  const number = route.batch ? Number(route.batch) : batches?.[0]?.batch;
  const batch = Number.isSafeInteger(number) ? await loadBatch(id, Number(number), route.entity) : null;
  const live = recording !== undefined && !recording.ending;
  const record = (/** @type {boolean} */ on) => act(() => ask("record_why", { system: id, on }));
  return () =>
    h(
      "section.stack",
      { "aria-label": "Why did it run?" },
      heading("Why did it run?", !removed && h("label", {}, "Record", toggle("Record why", live, record))),
      route.batch === UNRECORDED && h("p.caution", {}, h("code", {}, name), " was not recorded then."),
      !recording && hint("Record it to see each batch, the change that put each entity there, and who made it."),
      batches?.length === 0 && hint("It has not run while it was recorded."),
      gaps(recording, "older batch", "older batches"),
      batches && batches.length > 0 && batchList(batches, number),
      batch instanceof Refused ? problem(batch.message) : batch && causes(batch, route),
    );
}

/** @param {number | null} batch None follows the latest. */
function batchHref(batch) {
  return href({ ...here(), batch: String(batch ?? ""), entity: "", home: "" });
}

/**
 * @param {BatchHeading[]} batches
 * @param {number | undefined} chosen
 */
function batchList(batches, chosen) {
  const largest = Math.max(...batches.map(({ size }) => size));
  const tabStop = batches.find(({ batch }) => batch === chosen) ?? batches[0];
  const bars = batches.toReversed().map(({ batch, frame, context, size }) => {
    const label = `Frame ${count(frame)}: ${counted(size, "entity", "entities")} of ${context}`;
    const props = { key: batch, href: batchHref(batch), title: label, "aria-label": label };
    return h(
      "a",
      { ...props, "aria-current": batch === chosen, tabindex: batch === tabStop?.batch ? 0 : -1 },
      h("span", { style: `height: ${String((size / largest) * 100)}%` }),
    );
  });
  return h("div.batches", { role: "toolbar", "aria-label": "Recent batches" }, bars);
}

/**
 * @param {Batch} batch
 * @param {Member} member
 * @param {boolean} followed
 */
function memberLine({ context, frame }, { handle, count: changes, causes: [first, last] }, followed) {
  const subject = { context, entity: handle };
  return h(
    "li",
    { "aria-current": followed },
    h("span.when", {}, entityLink(context, handle)),
    h(
      "div",
      {},
      first ? changeLine(first, subject) : hint("Collected before the recording began, or beyond its limit."),
      first && first.frame !== frame && hint(`in frame ${count(first.frame)}`),
      changes > 2 && hint(`${counted(changes - 2, "more change")}, and then`),
      last && changeLine(last, subject),
    ),
  );
}

/**
 * The entity whose cause the user is following comes first.
 * @param {Batch} batch
 * @param {Route} route
 */
function causes(batch, { batch: held, entity, home = "" }) {
  const { frame, context, size, entities, hasAllLinked } = batch;
  const followed = entities.find(({ handle }) => handle === entity && context === home);
  const others = entities.filter((member) => member !== followed);
  const absence =
    hasAllLinked || context !== home
      ? "was not in this batch: the system changed it while working on these."
      : "is not among the entities that are kept of this batch.";
  return h(
    "div.stack",
    {},
    h(
      "div.title",
      {},
      h("strong", {}, `Frame ${count(frame)}`),
      h("span.muted", {}, `${counted(size, "entity", "entities")} of ${context}`),
      h("span.spacer"),
      h("a", { href: batchHref(held ? null : batch.batch) }, held ? "Follow the latest" : "Hold this batch"),
    ),
    entity && !followed && h("p.caution", {}, entityLink(home, entity, `${home}#${entity}`), ` ${absence}`),
    h(
      "ol.timeline",
      {},
      followed && memberLine(batch, followed, true),
      others.map((member) => memberLine(batch, member, false)),
    ),
    size > entities.length && hint(`${count(size - entities.length)} more are not listed.`),
  );
}
