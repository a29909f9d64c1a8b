// The panel of the chosen entity.

import { ask, askIn, orRefusal, Refused } from "./api.js";
import { addComponent, closeForms, componentCard } from "./component.js";
import { h } from "./dom.js";
import { discardDrafts, editor } from "./editor.js";
import { count } from "./format.js";
import { act } from "./state.js";
import { button, changeLine, heading, hint, problem, toggle } from "./widgets.js";

/** @import { Subject } from "./component.js" */
/** @import { Change, ComponentType, Entity, History } from "./protocol.js" */

let lastSubject = "";

/**
 * @param {Subject} subject
 * @param {ComponentType[]} types
 */
export async function loadEntity(subject, types) {
  const [entity, history] = await Promise.all([
    orRefusal(askIn(subject.context, "entity", { entity: subject.entity })),
    ask("history", subject),
  ]);
  return () => {
    const key = `${subject.context}#${subject.entity}`;
    if (key !== lastSubject) {
      lastSubject = key;
      discardDrafts();
      closeForms();
    }
    if (entity instanceof Refused) return h("aside", {}, problem(entity.message));
    return h(
      "aside",
      { key, "aria-label": "Entity" },
      details(subject, entity, types),
      historyOf(subject, entity, history),
    );
  };
}

/**
 * @param {Subject} subject
 * @param {Entity} entity
 * @param {ComponentType[]} types
 */
function details(subject, { alive, index, name, owners, components }, types) {
  const { context, entity } = subject;
  const destroy = () => act(askIn(context, "destroy", { entity }));
  const rename = (/** @type {string} */ text) => askIn(context, "rename", { entity, name: text });
  const missing = types.filter((type) => components.every((component) => component.name !== type.name));
  return h(
    "div.stack",
    {},
    h(
      "div.title",
      {},
      h("h1", {}, `${context} `, h("code", {}, entity)),
      alive ? h("span.muted", { title: "Creation index" }, `#${index ?? ""}`) : h("span.tag.bad", {}, "destroyed"),
      h("span.spacer"),
      alive && button("Destroy", destroy, { class: "danger" }),
    ),
    alive && editor({ label: "Name", live: name ?? "", apply: rename, props: { placeholder: "No name" } }),
    owners.length > 0 &&
      h(
        "p.owners",
        {},
        h("span.muted", {}, "Retained by"),
        owners.map((owner) => h("span.tag", {}, owner)),
      ),
    components.map((component) =>
      componentCard(subject, component, types.find((type) => type.name === component.name)?.kind),
    ),
    alive && missing.length > 0 && addComponent(subject, missing),
  );
}

/**
 * @param {Subject} subject
 * @param {Entity} entity
 * @param {History | null} history
 */
function historyOf({ context, entity }, { alive }, history) {
  /** @type {Map<number, Change[]>} */
  const frames = new Map();
  for (const change of history?.changes ?? []) frames.set(change.frame, [change, ...(frames.get(change.frame) ?? [])]);
  const record = (/** @type {boolean} */ on) => act(askIn(context, "record_history", { entity, on }));
  const entries = [...frames].map(([frame, changes]) =>
    h("li", { key: frame }, h("span.when", { title: "Frame" }, count(frame)), h("div", {}, changes.map(changeLine))),
  );
  return h(
    "section.stack",
    { "aria-label": "History" },
    heading("History", alive && h("label", {}, "Record", toggle("Record history", history?.live ?? false, record))),
    !history && hint(alive ? "Record it to see each change, and who made it, frame by frame." : "It was not recorded."),
    history?.changes.length === 0 && hint("Nothing has changed yet."),
    h("ol.timeline", {}, entries),
  );
}
