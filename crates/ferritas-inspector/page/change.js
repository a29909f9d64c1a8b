// What the recordings of systems and entities have in common.

import { h } from "./dom.js";
import { bare, count, counted } from "./format.js";
import { href } from "./route.js";
import { componentName, hint, linked } from "./widgets.js";

/** @import { Change, Recording, Subject } from "./protocol.js" */

/** In a route, stands for a batch that was not recorded. Without one, the route would mean the latest. */
export const UNRECORDED = "unrecorded";

/**
 * An old value and a new one, as far as there are any.
 * @param {string} component
 * @param {string | null} before
 * @param {string | null} after
 */
export function transition(component, before, after) {
  const value = (/** @type {string | null} */ text, /** @type {string} */ kind) =>
    text ? h(`code.${kind}`, {}, linked(bare(component, text))) : null;
  return [value(before, "before"), before && after && h("span.muted", {}, " → "), value(after, "after")];
}

/**
 * Who did what to `subject`, with a link to the system and to the batch that it was working on.
 * @param {Change} change
 * @param {Subject} subject
 */
export function changeLine({ author, verb, component, before, after }, { context, entity }) {
  const batch = String(author.batch ?? UNRECORDED);
  const route = { view: "systems", system: String(author.system), batch, home: context, entity };
  return h(
    "div.change",
    {},
    author.system === null ? h("span.author", {}, author.name) : h("a.author", { href: href(route) }, author.name),
    h("span.muted", {}, ` ${verb} `),
    component && componentName(component),
    " ",
    transition(component ?? "", before, after),
  );
}

/**
 * What a recording lacks at either end.
 * @param {Recording | null | undefined} recording
 * @param {string} one
 * @param {string} many
 */
export function gaps(recording, one, many) {
  const { ending, dropped = 0, kept = 0 } = recording ?? {};
  return [
    ending && hint(`The recording ended in frame ${count(ending.frame)}: ${ending.reason}.`),
    dropped > 0 && hint(`${counted(dropped, one, many)} dropped; the last ${count(kept)} are kept.`),
  ];
}
