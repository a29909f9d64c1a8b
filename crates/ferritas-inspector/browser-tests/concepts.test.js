// Relations, prefabs, messages, stages and packing.

import assert from "node:assert/strict";
import { becomes, labelled } from "./rig.js";
import { openEntity, openSystem, press, region, story, visit } from "./scenario.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {Page} page
 * @param {number} count
 */
async function treeHas(page, count) {
  await page
    .locator(".node")
    .nth(count - 1)
    .waitFor();
  await page.locator(".node").nth(count).waitFor({ state: "detached" });
}

story("a game without a timeline", [], {
  "a hierarchy is a tree whose branches close": async (page) => {
    await visit(page, "Game", "Tree");
    await treeHas(page, 4);
    await page.getByRole("button", { name: "Children of" }).nth(1).click();
    await treeHas(page, 3);
    await page.getByRole("button", { name: "Children of", expanded: false }).click();
    await treeHas(page, 4);
  },

  "a relation is followed both ways, and destroying a target asks first": async (page, game) => {
    await openEntity(page, "Queen");
    await region(page, "Links by Follows").getByRole("link").click();
    await region(page, "Links by Follows").getByRole("link", { name: "Queen" }).click();
    await becomes(labelled(page, "Name"), "Queen");
    await press(page, "Destroy");
    await page.getByRole("alert").getByText("what points to it by ChildOf").waitFor();
    await game.tell("give the hero 70 followers");
    await openEntity(page, "Hero");
    await page.getByRole("link", { name: "all 70" }).click();
    await page.getByText("70 entities").waitFor();
  },

  "a prefab is spawned with its children, or refused with the reason": async (page) => {
    await visit(page, "Game", "Entities");
    await labelled(page, "Prefab").selectOption({ label: "<b>twin</b>" });
    await press(page, "Spawn");
    await page.getByRole("alert").getByText("already has the key").waitFor();
    await labelled(page, "Prefab").selectOption("nest");
    await press(page, "Spawn");
    await page.getByRole("link", { name: "Show in the tree" }).click();
    await treeHas(page, 2);
  },

  "a deep tree fits a narrow window, and can be walked down and up": async (page, game) => {
    await game.tell("hang a chain of 5,000 on the hero");
    await page.setViewportSize({ width: 900, height: 700 });
    await openEntity(page, "Hero");
    await page.getByRole("link", { name: "Show in the tree" }).click();
    await treeHas(page, 50);
    await press(page, "Next page");
    const deepest = page.getByTitle("Depth 99", { exact: true });
    const handle = await deepest.locator(".pick").innerText();
    assert(await page.locator(".entities").evaluate((list) => list.scrollWidth <= list.clientWidth));
    await deepest.getByTitle("Show only this branch").click();
    await labelled(page, "Nearest ancestors").getByRole("link").first().click();
    await becomes(page.getByTitle("Depth 8", { exact: true }).locator(".pick"), handle);
  },

  "the members of a stage have their waves, and say what they wait for": async (page, game) => {
    await game.tell("add a stage");
    await openSystem(page, "echo");
    await page.getByText("It waits for taunt, which sends to shouts.").waitFor();
    await openSystem(page, "taunt");
    await page.getByText(/In wave 0.* with look_round/).waitFor();
    assert.equal(await page.getByRole("row", { name: "wave 0" }).count(), 2);
  },

  "messages are shown as text, and their handles are links": async (page) => {
    await page.getByRole("link", { name: "Messages" }).click();
    await region(page, "shouts").getByText("<script>document.title").waitFor();
    assert.equal(await page.locator(".workspace :is(script, img, b)").count(), 0);
    await press(page, "Pause");
    await region(page, "shouts").getByRole("link").first().click();
    await becomes(labelled(page, "Name"), "Goblin");
  },

  "the overview says when a pack may pay": async (page, game) => {
    await game.tell("scatter purses among a crowd");
    await visit(page, "Game", "Overview");
    await page.getByText("A pack may pay: a query of Purse visits 101 blocks").waitFor();
    await game.tell("pack");
    await page.getByText("a pack would gain little").waitFor();
  },
});
