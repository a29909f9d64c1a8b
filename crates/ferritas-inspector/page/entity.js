// The panel of the chosen entity.

import { ask, askIn, orRefusal, Refused } from "./api.js";
import { changeLine, gaps } from "./change.js";
import { addComponent, componentCard, discard } from "./component.js";
import { h } from "./dom.js";
import { editor } from "./editor.js";
import { count } from "./format.js";
import { act } from "./state.js";
import { button, heading, hint, problem, sidePanel, toggle } from "./widgets.js";

/** @import { Change, ComponentType, Entity, History, Subject } from "./protocol.js" */

/**
 * @param {Subject} subject
 * @param {ComponentType[]} types
 */
export async function loadEntity(subject, types) {
  const [entity, history] = await Promise.all([
    orRefusal(askIn(subject.context, "entity", { entity: subject.entity })),
    ask("history", subject),
  ]);
  const key = `${subject.context}#${subject.entity}`;
  return () =>
    entity instanceof Refused
      ? sidePanel("Entity", key, problem(entity.message))
      : sidePanel("Entity", key, details(subject, entity, types), historyOf(subject, entity, history));
}

/**
 * @param {Subject} subject
 * @param {Entity} entity
 * @param {ComponentType[]} types
 */
function details(subject, { alive, index, name, owners, components }, types) {
  const { context, entity } = subject;
  const values = components.map((value) => ({ ...value, kind: types.find((type) => type.name === value.name)?.kind }));
  const destroy = () => discard("Destroy", values, () => askIn(context, "destroy", { entity }));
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
    alive
      ? editor({
          id: `${context}#${entity}`,
          label: "Name",
          live: name ?? "",
          apply: rename,
          props: { placeholder: "No name" },
        })
      : name && h("strong", {}, name),
    owners.length > 0 &&
      h(
        "p.owners",
        {},
        h("span.muted", {}, "Retained by"),
        owners.map((owner) => h("span.tag", {}, owner)),
      ),
    values.map((value) => componentCard(subject, value)),
    alive && missing.length > 0 && addComponent(subject, missing),
  );
}

/**
 * @param {Subject} subject
 * @param {Entity} entity
 * @param {History | null} history
 */
function historyOf(subject, { alive, historyDropped }, history) {
  const { context, entity } = subject;
  /** @type {Map<number, Change[]>} */
  const frames = new Map();
  for (const change of history?.changes ?? []) frames.set(change.frame, [change, ...(frames.get(change.frame) ?? [])]);
  const record = (/** @type {boolean} */ on) => act(() => askIn(context, "record_history", { entity, on }));
  const entries = [...frames].map(([frame, changes]) =>
    h(
      "li",
      { key: frame },
      h("span.when", { title: "Frame" }, count(frame)),
      h(
        "div",
        {},
        changes.map((change) => changeLine(change, subject)),
      ),
    ),
  );
  return h(
    "section.stack",
    { "aria-label": "History" },
    heading("History", alive && h("label", {}, "Record", toggle("Record history", history?.live ?? false, record))),
    historyDropped && hint("Its history was dropped to make room for newer ones."),
    !history && alive && hint("Record it to see each change, and who made it, frame by frame."),
    !history && !alive && !historyDropped && hint("There is no recording of it."),
    gaps(history, "older change", "older changes"),
    history?.changes.length === 0 && hint("Nothing has changed yet."),
    h("ol.timeline", {}, entries),
  );
}
