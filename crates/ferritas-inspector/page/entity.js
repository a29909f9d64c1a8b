// The panel of the chosen entity.

import { ask, askIn, orRefusal, Refused } from "./api.js";
import { changeLine, gaps } from "./change.js";
import { addComponent, componentCard, discard, isLossy } from "./component.js";
import { h } from "./dom.js";
import { editor } from "./editor.js";
import { count } from "./format.js";
import { loadPast } from "./past.js";
import { relationsOf } from "./relations.js";
import { hasLeft } from "./route.js";
import { act, isReadOnly, state } from "./state.js";
import { loadTypes } from "./types.js";
import { button, heading, hint, problem, sidePanel, toggle, waiting } from "./widgets.js";

/** @import { Change, ComponentType, Entity, History, Subject } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** @param {Route} route */
export async function loadEntity(route) {
  const { context = "", entity } = route;
  const invitation = () => h("aside.empty", {}, hint("Choose an entity to see and edit its components."));
  const panel = entity ? await loadPanel({ context, entity }, route) : invitation;
  return () => (hasLeft(route, "entity") ? waiting("aside") : panel());
}

/**
 * @param {Subject} subject
 * @param {Route} route
 */
async function loadPanel(subject, route) {
  const types = await loadTypes(subject.context);
  const [entity, history, past] = await Promise.all([
    orRefusal(askIn(subject.context, "entity", { entity: subject.entity })),
    ask("history", subject),
    state.status?.timeline ? loadPast(subject, types, route) : null,
  ]);
  const key = `${subject.context}#${subject.entity}`;
  if (entity instanceof Refused) return () => sidePanel("Entity", key, problem(entity.message));
  return () =>
    sidePanel(
      "Entity",
      key,
      details(subject, entity, types),
      relationsOf(subject, entity.relations, types),
      recordingOf(subject, entity, history, past ? "Who changes it?" : "History"),
      past?.(),
    );
}

/**
 * @param {Subject} subject
 * @param {Entity} entity
 * @param {ComponentType[]} types
 */
function details(subject, { alive, index, name, owners, components, relations }, types) {
  const { context, entity } = subject;
  const values = components.map((value) => ({ ...value, type: types.find((type) => type.name === value.name) }));
  const links = relations
    .filter(({ sourceCount }) => sourceCount > 0)
    .map((links) => `what points to it by ${links.name}`);
  // Going back brings back even its transient components.
  const lost = state.status?.timeline ? [] : [...values.filter(isLossy).map((value) => value.name), ...links];
  const destroy = () => discard("Destroy", lost, () => askIn(context, "destroy", { entity }));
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
      alive && !isReadOnly() && button("Destroy", destroy, { class: "danger" }),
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
    alive && !isReadOnly() && missing.length > 0 && addComponent(subject, missing),
  );
}

/**
 * @param {Subject} subject
 * @param {Entity} entity
 * @param {History | null} history
 * @param {string} title
 */
function recordingOf(subject, { alive, historyDropped }, history, title) {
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
    { "aria-label": title },
    heading(title, alive && h("label", {}, "Record", toggle("Record history", history?.live ?? false, record))),
    historyDropped && hint("Its history was dropped to make room for newer ones."),
    !history && alive && hint("Record it to see each change, and who made it, frame by frame."),
    !history && !alive && !historyDropped && hint("There is no recording of it."),
    gaps(history, "older change", "older changes"),
    history?.changes.length === 0 && hint("Nothing has changed yet."),
    h("ol.timeline", {}, entries),
  );
}
