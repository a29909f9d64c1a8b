// The queues of messages among the state fields.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { count, counted } from "./format.js";
import { heading, hint, linked, sheet, table } from "./widgets.js";

/** @import { KeptMessages, Queue } from "./protocol.js" */

/** @param {KeptMessages} kept */
function contents({ total, readers, latest }) {
  const tags = readers.map(({ name, unread }) => h("span.tag", {}, `${name}: ${count(unread)} unread`));
  const rows = latest.map(({ number, text, waiting }) =>
    h(
      "tr",
      { key: number },
      h("td.number.muted", {}, number),
      h("td.fill.wrap", {}, h("code", {}, linked(text))),
      h("td.muted", {}, waiting.join(", ")),
    ),
  );
  return [
    h("p.hint.owners", {}, tags.length > 0 ? ["Readers", ...tags] : "Nothing has read it yet."),
    rows.length > 0 && table([">Number", "Message", "Not yet read by"], rows),
    total > rows.length && hint(`${counted(total - rows.length, "older message")} not listed.`),
  ];
}

/** @param {Queue} queue */
function card({ name, serde, kept }) {
  return h(
    "section.panel",
    { key: name, "aria-label": name },
    heading(name, kept && h("span.muted", {}, `${counted(kept.total, "message")} kept`)),
    kept
      ? contents(kept)
      : hint(serde ? "Not shown: the queue is too large." : "Not shown: its messages have no serde."),
  );
}

export async function loadMessages() {
  const queues = await ask("messages", {});
  const about =
    queues.length > 0
      ? "A message is kept to the end of the next frame, and then until every reader has had it."
      : "This game has no Messages marked #[contexts(state)].";
  return () => [sheet("Messages", hint(about), ...queues.map(card))];
}
