// Recordings show what happened, and say what they lack.

import assert from "node:assert/strict";
import { becomes, labelled } from "./rig.js";
import { openEntity, openSystem, press, record, region, scenario, stayAway, visit } from "./scenario.js";

const WHY = "Why did it run?";

scenario("a cause whose system was not recorded then says so, and shows no later batch", async (page, game) => {
  await openSystem(page, "bury");
  await record(page, "Record why");
  await game.tell("kill the goblin");
  await page.getByText("life/die added Dead").waitFor();
  await openSystem(page, "die");
  await record(page, "Record why");
  await game.tell("hurt the hero");
  await page.getByText("30 → 20").waitFor();
  await openSystem(page, "bury");
  await page.getByRole("link", { name: "life/die" }).click();
  await page.getByText("die was not recorded then.").waitFor();
  assert.equal(await region(page, WHY).getByRole("listitem").count(), 0);
});

scenario("a held batch is the same one after the browser was away and the tree has changed", async (page, game) => {
  await openSystem(page, "die");
  await record(page, "Record why");
  await game.tell("hurt the hero");
  await page.getByRole("link", { name: "Hold this batch" }).click();
  const held = page.url();
  await stayAway(page, () => game.tell("remove wander"));
  await openSystem(page, "bury");
  await record(page, "Record why");
  await game.tell("kill the goblin");
  await page.getByText("life/die added Dead").waitFor();
  await page.goto(held);
  await page.reload();
  await page.getByRole("heading", { name: "die", exact: true }).waitFor();
  await page.getByText("30 → 20").waitFor();
  await page.getByText("the browser was away").waitFor();
});

scenario("a recording that is switched off stays readable and listed, until it is deleted", async (page) => {
  await openEntity(page, "Hero");
  await record(page, "Record history");
  await page.getByText("wander wrote Position").first().waitFor();
  await record(page, "Record history", false);
  await page.getByRole("link", { name: "Recordings", exact: true }).click();
  await region(page, "Entities").getByText("it was switched off").waitFor();
  await page.getByRole("link", { name: "Game#0v1 Hero" }).click();
  await page.getByText("wander wrote Position").first().waitFor();
  await page.goBack();
  await press(page, "Delete");
  await region(page, "Entities").getByText("None.").waitFor();
});

scenario("a history says that old changes were dropped, and that it was dropped itself", async (page, game) => {
  await game.tell("poison the hero for long");
  await openEntity(page, "Hero");
  await record(page, "Record history");
  await page.getByText(/older changes dropped; the last 300 are kept/).waitFor();
  for (let index = 3; index < 11; index++) {
    await labelled(page, "Search").fill(`#${String(index)}`);
    await page.getByRole("cell", { name: `#${String(index)}`, exact: true }).click();
    await record(page, "Record history");
  }
  await openEntity(page, "Hero");
  await page.getByText("Its history was dropped").waitFor();
});

scenario("a link into a large batch shows that entity's cause, marked and in view", async (page, game) => {
  await record(page, "Record every reactive system");
  await openSystem(page, "bury");
  await game.tell("spawn a crowd whose last dies");
  const handle = await region(page, WHY).locator(".when a").textContent();
  await page.getByRole("link", { name: "life/die" }).click();
  const marked = region(page, WHY).locator("li[aria-current]");
  await marked.getByText("replaced Health 1 → 0").waitFor();
  await becomes(marked.getByRole("link"), handle ?? "");
  assert(((await marked.boundingBox())?.y ?? Infinity) < 800);
});

scenario("a history names the inbox and a listener as authors", async (page, game) => {
  await openEntity(page, "Hero");
  await record(page, "Record history");
  await game.tell("frighten the hero by mail");
  await page.getByText("the inbox replaced Mood Calm → Afraid").waitFor();
  await page.getByText("a listener added Sign").waitFor();
});

scenario("systems come and go while the page is open, and a removed one's recording stays", async (page, game) => {
  await openSystem(page, "die");
  await record(page, "Record why");
  await game.tell("hurt the hero");
  await page.getByText("30 → 20").waitFor();
  await game.tell("remove die");
  await game.tell("add a slow system");
  await page.getByRole("link", { name: "slow" }).waitFor();
  await page.getByText("This system has been removed.").waitFor();
  await page.getByText("30 → 20").waitFor();
  assert.equal(await page.getByRole("main").getByRole("link", { name: "die" }).count(), 0);
  await visit(page, "Game", "Overview");
  await becomes(page.locator(".figure", { hasText: "Handlers" }).locator("dd"), "0");
});
