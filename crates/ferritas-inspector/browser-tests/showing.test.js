// What the views show is true, and all of it can be reached.

import assert from "node:assert/strict";
import { becomes, enter, labelled } from "./rig.js";
import { listed, openEntity, openSystem, press, refreshes, region, scenario, visit } from "./scenario.js";

scenario("a link follows the type of a field, not its text", async (page) => {
  await openEntity(page, "<b>Signpost</b>");
  await enter(page, "Sign", "Game#0v1");
  await listed(page, '"Game#0v1"');
  assert.equal(await page.getByRole("row", { name: "Signpost" }).getByRole("link").count(), 1);
  await openEntity(page, "Hero");
  const links = region(page, "Portrait").getByRole("link");
  assert.deepEqual(await links.allTextContents(), ["open in Game", "open in Ui"]);
  await links.last().click();
  await region(page, "Widget").waitFor();
});

scenario("spaces in a matcher do not matter, to the list or to the chips", async (page) => {
  await visit(page, "Game", "Entities");
  await labelled(page, "Matcher").fill("Position | Sign");
  await page.getByText("2 entities").waitFor();
  assert.equal(await page.locator(".chip[aria-pressed=true]").count(), 0);
  await labelled(page, "Matcher").fill("Health ! Badge");
  await page.getByText("120 entities").waitFor();
  await becomes(page.locator(".chip.excluded"), "Badge");
});

scenario("a search for a creation index finds an entity that is created later", async (page) => {
  await visit(page, "Game", "Entities");
  await labelled(page, "Search").fill("#123");
  await page.getByText("No entity matches").waitFor();
  await press(page, "New entity");
  await page.getByRole("cell", { name: "#123" }).waitFor();
});

scenario("a system that is off, or whose feature is, has no time and no share", async (page, game) => {
  await game.tell("add a slow system");
  const row = (/** @type {string} */ name) => page.getByRole("row").filter({ has: labelled(page, `Run ${name}`) });
  await row("slow").getByText("ms").first().waitFor();
  for (const [switched, affected] of /** @type {const} */ ([
    ["slow", "slow"],
    ["life", "poison"],
  ])) {
    await labelled(page, `Run ${switched}`).click();
    await becomes(row(affected).locator(".time").nth(1), "–");
    assert.equal(await row(affected).locator(".bar > div").getAttribute("style"), "width: 0%;");
  }
  assert.equal(await row("wander").locator(".bar > div").getAttribute("style"), "width: 100%;");
});

scenario("a stopped process is not shown as running", async (page, game) => {
  await becomes(page.getByRole("status"), "Running");
  game.signal("SIGSTOP");
  await becomes(page.getByRole("status"), "Not answering");
  game.signal("SIGCONT");
  await becomes(page.getByRole("status"), "Running");
});

scenario("the overview says what its bytes count, and its tables sort", async (page) => {
  await visit(page, "Game", "Overview");
  await page.getByText("It leaves out what they own on the heap").waitFor();
  const table = region(page, "Components");
  const first = table.getByRole("link").first();
  for (const [column, name] of /** @type {const} */ ([
    ["Entities", "Health"],
    ["Name", "Badge"],
    ["Name", "Target"],
  ])) {
    await table.getByRole("button", { name: column }).click();
    await becomes(first, name);
  }
});

scenario("pointing at a frame holds the chart and tells its number, time and systems", async (page, game) => {
  await game.tell("add a slow system");
  await page.getByRole("link", { name: "slow" }).waitFor();
  await refreshes(page);
  const chart = labelled(page, "Recent frames");
  await chart.hover({ position: { x: ((await chart.boundingBox())?.width ?? 0) - 1, y: 50 } });
  const told = (await page.getByRole("tooltip").innerText()).replace(/\s+/g, " ");
  assert.match(told, /^Frame [\d,]+ [\d.]+ ms .*slow [\d.]+ ms/);
  await refreshes(page);
  assert.equal((await page.getByRole("tooltip").innerText()).replace(/\s+/g, " "), told);
});

scenario("every retained entity is listed with its name and its owners", async (page, game) => {
  await game.tell("retain 60 ghosts");
  await visit(page, "Game", "Overview");
  await page.getByRole("link", { name: "60", exact: true }).click();
  await page.getByText("60 entities").waitFor();
  await press(page, "Next page");
  await page.getByRole("row", { name: /Ghost 59 destroyed; retained by crypt/ }).click();
  await labelled(page, "Entity").getByText("Ghost 59").waitFor();
});

scenario("every entity that a collector has pending is listed", async (page, game) => {
  await press(page, "Pause");
  await becomes(page.getByRole("status"), "Paused");
  await game.tell("spawn a crowd whose last dies");
  await visit(page, "Game", "Overview");
  await page.getByRole("link", { name: "all 500" }).click();
  await page.getByRole("heading", { name: "Pending in die" }).waitFor();
  await press(page, "Last page");
  await page.getByRole("cell", { name: "#622" }).waitFor();
});

scenario(
  "a new page starts at the top, Back returns to the spot, and a page past the end is the last",
  async (page) => {
    await visit(page, "Game", "Entities");
    const scrollTop = () => page.locator(".entities").evaluate((list) => list.scrollTop);
    await page.getByRole("cell", { name: "#49" }).scrollIntoViewIfNeeded();
    const spot = await scrollTop();
    assert(spot > 0);
    await openSystem(page, "die");
    await page.goBack();
    await page.goBack();
    await page.getByRole("cell", { name: "#49" }).waitFor();
    assert.equal(await scrollTop(), spot);
    await press(page, "Next page");
    await page.getByRole("cell", { name: "#50" }).waitFor();
    assert.equal(await scrollTop(), 0);
    await labelled(page, "Page").fill("999");
    await becomes(labelled(page, "Page"), "3");
  },
);
