// Going back in time.

import assert from "node:assert/strict";
import { becomes, enter, labelled } from "./rig.js";
import { field, listed, openEntity, press, refreshes, region, story, visit } from "./scenario.js";

/** @import { Page } from "playwright-core" */

/** @param {Page} page */
function reading(page) {
  return page.locator("[data-reading=frame]");
}

/** @param {Page} page */
async function shownFrame(page) {
  return Number((await reading(page).innerText()).replaceAll(",", ""));
}

/**
 * Waits until the page shows this frame. The hero walks one step in each.
 * @param {Page} page
 * @param {number} frame
 */
async function arrives(page, frame) {
  await becomes(reading(page), frame.toLocaleString("en"));
  await becomes(labelled(page, "Position.x"), frame.toFixed(1));
}

story("a game with a timeline", ["timeline"], {
  "the views follow the slider while it is dragged": async (page) => {
    await openEntity(page, "Hero");
    await refreshes(page);
    const box = await labelled(page, "Frame").boundingBox();
    assert(box);
    await page.mouse.move(box.x + box.width / 2, box.y + 10);
    await page.mouse.down();
    await becomes(page.getByRole("status"), "Paused");
    await page.mouse.move(box.x - 5, box.y + 10, { steps: 20 });
    await arrives(page, 0);
    await page.mouse.up();
  },

  "keys and buttons step back and forward, and running on drops the later frames": async (page) => {
    await page.keyboard.type("....,");
    await arrives(page, 3);
    await press(page, "One frame back");
    await arrives(page, 2);
    await page.getByText(/Running on drops [\d,]+ later frames/).waitFor();
    await press(page, "Step");
    await page.locator("input[type=range][max='3']").waitFor();
    await press(page, "One frame forward");
    await arrives(page, 4);
    await press(page, "Resume");
    await refreshes(page);
  },

  "an entity's history leads to the frame of a change, which lists all that it changed": async (page, game) => {
    await game.tell("kill the goblin");
    await refreshes(page);
    await press(page, "Pause");
    await openEntity(page, "Goblin");
    const death = region(page, "History").getByRole("listitem").filter({ hasText: "Health 3 → 0" });
    const frame = await death.getByRole("button").innerText();
    await death.getByRole("button").click();
    await visit(page, "Game", "Changes");
    await page.getByRole("heading", { name: `What frame ${frame} changed` }).waitFor();
    await page.getByRole("row", { name: /Goblin Health 3 → 0 added Sign "Rest in peace" added Dead/ }).click();
    await labelled(page, "Changed component").selectOption("Health");
    await page.getByText("1 entity").waitFor();
    await press(page, "One frame back");
    await page.getByText("It changed no Health.").waitFor();
    await becomes(field(page, "Health"), "3");
  },

  "markup in a change is shown as text": async (page) => {
    await openEntity(page, "<b>Signpost</b>");
    await enter(page, "Sign", "<img src=x>");
    await enter(page, "Name", "<b>Post</b>");
    await press(page, "Step");
    await region(page, "History").getByText("renamed <b>Signpost</b> → <b>Post</b>").waitFor();
    await visit(page, "Game", "Changes");
    await listed(page, '"<img src=x>"');
    assert.equal(await page.locator(".workspace :is(script, img, b)").count(), 0);
  },

  "undo goes back to before a cascade, and all have their handles again": async (page) => {
    await openEntity(page, "Queen");
    const [frame, family] = [await shownFrame(page), await region(page, "Links by ChildOf").innerText()];
    await press(page, "Destroy");
    await page.getByText("119 entities").waitFor();
    await press(page, "Resume");
    await refreshes(page);
    await press(page, "Undo");
    await page.getByText("123 entities").waitFor();
    await becomes(reading(page), frame.toLocaleString("en"));
    assert.equal(await region(page, "Links by ChildOf").innerText(), family);
  },
});

story("a read-only game", ["timeline", "read-only"], {
  "offers nothing that would change it, and still has histories": async (page) => {
    await page.getByText("read-only", { exact: true }).waitFor();
    assert(await labelled(page, "Run wander").isDisabled());
    await openEntity(page, "Hero");
    await region(page, "History").getByText("→").first().waitFor();
    const changing = /^(Pause|Step|Undo|Destroy|New entity|Remove|One frame|Go to frame)/;
    assert.equal(await page.getByRole("button", { name: changing, disabled: false }).count(), 0);
    assert.equal(await page.locator("input[type=range], .value:not([readonly]), .add").count(), 0);
  },
});
