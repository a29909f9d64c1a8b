// Debugging a real game after the fact.

import assert from "node:assert/strict";
import { becomes, labelled, WOUNDED } from "./rig.js";
import { field, press, region, scenario, visit } from "./scenario.js";

scenario(
  "rewinding skirmish finds the frame in which a unit was hit",
  async (page) => {
    await visit(page, "Game", "Entities");
    await labelled(page, "Matcher").fill("Health Speed");
    const wounded = page.getByRole("row").filter({ hasText: WOUNDED }).first();
    await wounded.waitFor({ timeout: 120_000 });
    await press(page, "Pause");
    await becomes(page.getByRole("status"), "Paused");
    await wounded.click();

    await labelled(page, "Component in the history").selectOption("Health");
    await region(page, "History").getByText("the oldest held").waitFor();
    const hit = region(page, "History")
      .getByRole("listitem")
      .filter({ hasText: /Health.*→/ })
      .last();
    const [, before = "", after = ""] = /(\d+) → \D*(\d+)/.exec(await hit.innerText()) ?? [];
    const frame = await hit.getByRole("button").innerText();
    assert(Number(after) < Number(before), await hit.innerText());

    await hit.getByRole("button").click();
    await becomes(page.locator("[data-reading=frame]"), frame);
    await becomes(field(page, "Health.now"), after);
    await press(page, "One frame back");
    await becomes(field(page, "Health.now"), before);
    await becomes(field(page, "Health.max"), before);
  },
  ["--package", "skirmish", "--", "--headless", "--inspect"],
);
