// The page in a real browser, from one end to the other.

import assert from "node:assert/strict";
import { becomes, enter, labelled } from "./rig.js";
import { openEntity, press, scenario, visit } from "./scenario.js";

const MARKUP = `<script>document.title = 'run'</script><img src=x onerror="document.title = 'run'">`;

scenario("a reactive system answers an edited component", async (page) => {
  await openEntity(page, "Goblin");
  await enter(page, "Health", "0");
  await page.getByRole("region", { name: "Dead" }).waitFor();
  await becomes(page.getByRole("textbox", { name: "Sign" }), "Rest in peace");
});

scenario("a why leads back through each system to its cause", async (page) => {
  await labelled(page, "Record every reactive system").click();
  await page.getByText("2 recordings").waitFor();
  await openEntity(page, "Goblin");
  await labelled(page, "Add a component").selectOption("Poisoned");
  await press(page, "Apply");
  await page.getByRole("region", { name: "Dead" }).waitFor();

  await page.getByRole("link", { name: "Systems" }).click();
  await page.getByRole("link", { name: "bury" }).click();
  const why = page.getByRole("region", { name: "Why did it run?" });
  await why.getByText("life/die added Dead").waitFor();
  await why.getByRole("link", { name: "life/die" }).click();
  await why.getByText("life/poison replaced Health 1 → 0").waitFor();
  await why.getByRole("listitem").getByRole("link").first().click();
  await becomes(labelled(page, "Name"), "Goblin");
});

scenario("a paused game stands still, and a step runs one frame", async (page) => {
  await openEntity(page, "Hero");
  await press(page, "Pause");
  await becomes(page.getByRole("status"), "Paused");
  await labelled(page, "Record history").click();
  await page.getByText("Nothing has changed yet.").waitFor();
  const x = Number(await labelled(page, "Position.x").inputValue());
  await press(page, "Step");
  await becomes(labelled(page, "Position.x"), (x + 1).toFixed(1));
  await page.keyboard.press("s");
  await becomes(labelled(page, "Position.x"), (x + 2).toFixed(1));
  await becomes(page.locator("[data-reading=frame]"), (x + 2).toLocaleString("en"));
  assert.equal(await page.getByText("wander wrote Position").count(), 2);
  await page.keyboard.press("p");
  await page.getByText("wander wrote Position").nth(10).waitFor();
});

scenario("markup in a component or a name is shown as text", async (page) => {
  await openEntity(page, "<b>Signpost</b>");
  await becomes(page.getByRole("textbox", { name: "Sign" }), MARKUP);
  await page.getByRole("row").getByText("<script>document.title = 'run'</script>").waitFor();
  assert.equal(await page.locator(".workspace :is(script, img, b)").count(), 0);
  await visit(page, "Ui", "Entities");
  await page.getByRole("link", { name: "0v1" }).click();
  await page.getByRole("region", { name: "Widget" }).getByText("<script>").waitFor();
  assert.equal(await page.locator(".workspace :is(script, img, b)").count(), 0);
  assert.equal(await page.title(), "dungeon · inspector");
});

scenario("a bad value gets a message at its field and changes nothing", async (page) => {
  await openEntity(page, "Hero");
  await enter(page, "Health", "2.5");
  await page.getByRole("region", { name: "Health" }).getByRole("alert").getByText("expected i32").waitFor();
  const field = page.getByRole("textbox", { name: "Health" });
  assert.equal(await field.inputValue(), "2.5");
  await field.press("Escape");
  await page.reload();
  await becomes(field, "30");
});

scenario("64-bit integers survive an edit", async (page) => {
  await openEntity(page, "Hero");
  await enter(page, "Purse.debt", "-9007199254740993");
  await page.getByRole("row").getByText("coins: 18446744073709551615, debt: -9007199254740993").waitFor();
  await page.getByRole("region", { name: "Purse" }).getByRole("button", { name: "JSON" }).click();
  const json = labelled(page, "Purse as JSON");
  await json.fill((await json.inputValue()).replace("551615", "551613"));
  await press(page, "Apply");
  await page.getByRole("row").getByText("coins: 18446744073709551613, debt: -9007199254740993").waitFor();
});

scenario("entities are paged, filtered and chosen by keyboard, and handles are links", async (page) => {
  await visit(page, "Game", "Entities");
  await page.getByText("123 entities").waitFor();
  await page.keyboard.press("]");
  await page.getByRole("cell", { name: "#50" }).waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("Mana");
  await page.getByRole("alert").getByText("no component called `Mana`").waitFor();
  await labelled(page, "Matcher").fill("Badge");
  await page.getByText("2 entities").waitFor();
  await labelled(page, "Search").fill("#1");
  await page.getByText("1 entity").waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("j");
  await page.getByRole("region", { name: "Target" }).getByRole("link").click();
  await becomes(labelled(page, "Name"), "Hero");
  await page.getByText("camera").waitFor();
});

scenario("an entity is created, given a component, stripped of it and destroyed", async (page) => {
  await visit(page, "Game", "Entities");
  await press(page, "New entity");
  await labelled(page, "Add a component").selectOption("Health");
  await page.getByText("Another entity's value").waitFor();
  await press(page, "Apply");
  await becomes(page.getByRole("region", { name: "Health" }).getByRole("textbox"), "30");
  await press(page, "Remove Health");
  await page.getByRole("region", { name: "Health" }).waitFor({ state: "detached" });
  await press(page, "Destroy");
  await page.getByText("destroyed", { exact: true }).waitFor();
  await visit(page, "Game", "Overview");
  await page.getByRole("link", { name: "all(Health)" }).click();
  await page.getByText("122 entities").waitFor();
});

scenario("the page says so when the game has gone away", async (page, game) => {
  await openEntity(page, "Hero");
  game.stop();
  await page.getByRole("alert").getByText("The game has gone away").waitFor();
  assert(await page.getByRole("button", { name: "Pause" }).isDisabled());
  assert.equal(await labelled(page, "Name").inputValue(), "Hero");
});
