// Every recording, be it running or ended.

import { ask, askIn } from "./api.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { href } from "./route.js";
import { act } from "./state.js";
import { button, entityLink, hint, section, sheet } from "./widgets.js";

/** @import { View } from "./dom.js" */
/** @import { NamedSubject, Recording } from "./protocol.js" */

/** @param {NamedSubject} subject */
function subjectLink({ context, entity, name }) {
  return entityLink(context, entity, `${context}#${entity} ${name ?? ""}`.trim());
}

/**
 * @param {View} link
 * @param {Recording & { live: boolean }} recording
 * @param {() => Promise<unknown>} stop
 * @param {() => Promise<unknown>} forget
 */
function cells(link, { live, kept, dropped, ending }, stop, forget) {
  const ended = ending ? `ended in frame ${count(ending.frame)}: ${ending.reason}` : "ended: the entity is gone";
  return [
    h("td", {}, link),
    h("td.fill", {}, live ? h("span.tag.recording", {}, "recording") : h("span.muted", {}, ended)),
    h("td.number", {}, count(kept)),
    h("td.number", {}, count(dropped)),
    h("td", {}, live ? button("Stop", () => act(stop)) : button("Delete", () => act(forget), { class: "danger" })),
  ];
}

export async function loadRecordings() {
  const { systems, entities, dropped } = await ask("recordings", {});
  return () => {
    const systemRows = systems.map((recording) => {
      const { system, name, ending } = recording;
      const link = h("a", { href: href({ view: "systems", system: String(system) }) }, name);
      const stop = () => ask("record_why", { system, on: false });
      const forget = () => ask("forget_batches", { system });
      return h("tr", { key: system }, cells(link, { ...recording, live: !ending }, stop, forget));
    });
    const entityRows = entities.map((recording) => {
      const { context, entity } = recording.subject;
      const stop = () => askIn(context, "record_history", { entity, on: false });
      const forget = () => askIn(context, "forget_history", { entity });
      return h("tr", { key: `${context}#${entity}` }, cells(subjectLink(recording.subject), recording, stop, forget));
    });
    return [
      sheet(
        "Recordings",
        hint("Switch Record on in the panel of a reactive system or an entity. What has ended stays readable."),
        section("Systems", ["System", "State", ">Batches", ">Dropped", ""], systemRows),
        section("Entities", ["Entity", "State", ">Changes", ">Dropped", ""], entityRows),
        dropped.length > 0 &&
          h("p.owners", {}, h("span.muted", {}, "Dropped to make room for newer histories:"), dropped.map(subjectLink)),
      ),
    ];
  };
}
