// What the timeline's current frame did to a context.

import { askIn } from "./api.js";
import { h } from "./dom.js";
import { loadEntity } from "./entity.js";
import { count, counted } from "./format.js";
import { componentFilter, differenceLines, timedOutHint } from "./past.js";
import { hasLeft, whole } from "./route.js";
import { entityRows } from "./rows.js";
import { loadTypes } from "./types.js";
import { hint, table, turnButton } from "./widgets.js";

/** @import { Difference } from "./protocol.js" */
/** @import { Route } from "./route.js" */

/** @param {Difference[]} differences */
function list(differences) {
  const nameOf = (/** @type {Difference} */ { names: [before, after] }) => after ?? before;
  const named = differences.some(nameOf);
  const rows = entityRows(differences, (difference, link) => [
    h("td", {}, link),
    named && h("td.name", {}, nameOf(difference)),
    h("td.fill", {}, differenceLines(difference)),
  ]);
  return table(["Entity", ...(named ? ["Name"] : []), "Changes"], rows);
}

/** @param {Route} route */
export async function loadChanges(route) {
  const { context = "", only } = route;
  const skip = whole(route.skip) ?? 0;
  const [types, { frame, isFirst, rows, next, timedOut }, panel] = await Promise.all([
    loadTypes(context),
    askIn(context, "changes", { component: only ?? null, skip }),
    loadEntity(route),
  ]);
  const nothing = isFirst
    ? "This is the oldest frame held, so there is none to compare it with."
    : `It changed ${only ? `no ${only}` : "nothing"}${skip > 0 ? " beyond the earlier pages" : ""}.`;
  const extent = skip > 0 || next !== null ? " on this page" : "";
  return () => [
    h(
      "main",
      { key: `changes of ${context}` },
      h(
        "div.toolbar",
        {},
        h("h1", {}, `What frame ${count(frame)} changed`),
        h("span.spacer"),
        componentFilter("Changed component", types),
      ),
      h(
        "div.scroll.entities.changes",
        { key: JSON.stringify([only, skip]), "aria-busy": hasLeft(route, "only", "skip") },
        rows.length > 0 ? list(rows) : !timedOut && hint(nothing),
        timedOut && timedOutHint("here"),
      ),
      h(
        "footer",
        {},
        h("span", {}, counted(rows.length, "entity", "entities") + extent),
        h("span.spacer"),
        turnButton("first", skip > 0 && { skip: "" }),
        turnButton("next", next !== null && { skip: String(next) }),
      ),
    ),
    panel(),
  ];
}
