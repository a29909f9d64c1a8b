// The fields of the game's world that are marked `#[contexts(state)]`.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { valueCard } from "./value.js";
import { hint, sheet } from "./widgets.js";

export async function loadStateFields() {
  const fields = await ask("state", {});
  return () => {
    const cards = fields.map((field) =>
      valueCard(field, {
        owner: "state",
        kind: field.kind,
        revise: (revision) => ask("revise_state", { field: field.name, revision }),
      }),
    );
    const none = fields.length === 0 && hint("This game has no field marked #[contexts(state)].");
    return [sheet("State", none, h("div.cards", {}, cards))];
  };
}
