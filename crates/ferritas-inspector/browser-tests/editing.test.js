// The page writes what the user meant, and nothing else.

import assert from "node:assert/strict";
import { becomes, enter, labelled } from "./rig.js";
import { field, listed, openEntity, press, record, refreshes, region, scenario, visit } from "./scenario.js";

const SIGNPOST = "<b>Signpost</b>";

scenario("a focused field is not rewritten, also after an edit was applied", async (page, game) => {
  await game.tell("poison the hero for long");
  await openEntity(page, "Hero");
  await record(page, "Record history");
  await enter(page, "Health", "5000");
  await region(page, "Health")
    .getByText(/now 4\d\d\d/)
    .waitFor();
  await page.keyboard.press("Control+a");
  await refreshes(page);
  await page.keyboard.type("30");
  await page.keyboard.press("Enter");
  await page.getByText(/the inspector replaced Health \d+ → 30$/).waitFor();
});

scenario("a double click removes one component or creates one entity, and Undo takes each back", async (page) => {
  await openEntity(page, "Hero");
  await labelled(page, "Remove Health").hover();
  await page.mouse.down();
  await page.mouse.up();
  await region(page, "Health").waitFor({ state: "detached" });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await refreshes(page);
  assert(await region(page, "Purse").isVisible());
  await press(page, "Undo");
  await becomes(field(page, "Health"), "30");

  await page.getByRole("button", { name: "New entity" }).dblclick();
  await refreshes(page);
  await page.getByText("124 entities").waitFor();
  await page.keyboard.press("u");
  await page.getByText("123 entities").waitFor();
});

scenario("Undo brings a destroyed entity back, and the page asks before what Undo cannot restore", async (page) => {
  await openEntity(page, "Goblin");
  await region(page, "Route").getByText("An edit resets the fields that serde skips").waitFor();
  await press(page, "Destroy");
  await page.getByText("Undo cannot bring back all of Route.").waitFor();
  await press(page, "Destroy anyway");
  await page.getByText("122 entities").waitFor();
  await press(page, "Undo");
  await page.getByText("Its old handle stays dead").waitFor();
  await becomes(labelled(page, "Name"), "Goblin");
  await becomes(field(page, "Health"), "3");
});

scenario("Enter without typing writes nothing, and edited JSON writes only what differs", async (page) => {
  await openEntity(page, SIGNPOST);
  await field(page, "Pack.age").click();
  await refreshes(page);
  await page.keyboard.press("Enter");
  await refreshes(page);
  assert(await page.getByRole("button", { name: "Undo" }).isDisabled());

  await region(page, "Pack").getByRole("button", { name: "JSON" }).click();
  const json = field(page, "Pack as JSON");
  await json.focus();
  await json.fill((await json.inputValue()).replace('"rope"', '"rope", "torch"'));
  await refreshes(page);
  await press(page, "Apply");
  await listed(page, '"torch"');
  await press(page, "Pause");
  await becomes(page.getByRole("status"), "Paused");
  await region(page, "Pack").getByRole("button", { name: "JSON" }).click();
  const frame = (await page.locator("[data-reading=frame]").textContent()) ?? "";
  await becomes(field(page, "Pack.age"), frame.replaceAll(",", ""));
});

scenario("what was typed goes with its component", async (page) => {
  await openEntity(page, "Hero");
  await enter(page, "Health", "abc");
  await region(page, "Health").getByRole("alert").waitFor();
  await press(page, "Remove Health");
  await labelled(page, "Add a component").selectOption("Health");
  await field(page, "New Health").fill("50");
  await press(page, "Apply");
  await becomes(field(page, "Health"), "50");
  assert.equal(await page.getByRole("alert").count(), 0);
});

scenario("while the game does not poll, the panel waits rather than offer the old entity", async (page, game) => {
  await openEntity(page, "Hero");
  await game.tell("stop polling");
  await page.getByRole("cell", { name: "Goblin", exact: true }).click();
  await page.getByText("Waiting for the game").waitFor();
  await becomes(page.getByRole("status"), "Not answering");
  assert.equal(await page.getByRole("button", { name: "Destroy" }).count(), 0);
  await game.tell("poll again");
  await becomes(labelled(page, "Name"), "Goblin");
  await becomes(page.getByRole("status"), "Running");
});

scenario("a field beside an infinite float is edited, and so is the infinite one", async (page) => {
  await openEntity(page, "Goblin");
  await becomes(field(page, "Sight.range"), "inf");
  await enter(page, "Sight.angle", ".5");
  await listed(page, "range: inf, angle: 0.5");
  await enter(page, "Sight.range", "+5");
  await listed(page, "range: 5.0, angle: 0.5");
});

scenario("an option, a bool, an enum and a handle take what a user would type", async (page) => {
  await openEntity(page, SIGNPOST);
  await enter(page, "Pack.motto", "null");
  await labelled(page, "Pack.lit").click();
  await listed(page, "lit: false, motto: None");
  await openEntity(page, "Hero");
  await enter(page, "Mood", "Afraid");
  await listed(page, "Afraid");
  await openEntity(page, "Goblin");
  const goblin = (await page.locator("aside h1 code").textContent()) ?? "";
  await enter(page, "Target", `Game#${goblin}`);
  await listed(page, `Game#${goblin}`);
  await labelled(page, "Search").fill(`Game#${goblin}`);
  await page.getByText("1 entity").waitFor();
});

scenario("a field of a hash map keeps the focus while edits shuffle the map", async (page) => {
  await openEntity(page, SIGNPOST);
  await field(page, "Pack.keys.iron").click();
  for (const count of ["4", "5", "6", "7"]) {
    await page.keyboard.press("Control+a");
    await page.keyboard.type(`${count}\n`);
    await refreshes(page);
  }
  await page.keyboard.press("Escape");
  await becomes(field(page, "Pack.keys.iron"), "7");
  await becomes(field(page, "Pack.keys.bone"), "3");
});

scenario("a component that no entity has starts from its field names", async (page) => {
  await openEntity(page, "Hero");
  await labelled(page, "Add a component").selectOption("Quest");
  assert.match(await field(page, "New Quest").inputValue(), /"title": "",\s+"giver".*"level": 1,\s+"mood": "Calm"/s);
  await press(page, "Apply");
  await becomes(field(page, "Quest.level"), "1");
});

scenario("keys meant for a field are no shortcuts once its entity has died", async (page, game) => {
  await openEntity(page, "Hero");
  await labelled(page, "Name").click();
  await game.tell("destroy the hero");
  await page.getByText("destroyed", { exact: true }).waitFor();
  await page.keyboard.type("sj");
  await refreshes(page);
  await becomes(page.getByRole("status"), "Running");
  await page.keyboard.press("Escape");
  await page.keyboard.press("p");
  await becomes(page.getByRole("status"), "Paused");
});

scenario("a state field is edited, and the edit is undone", async (page) => {
  await page.getByRole("link", { name: "State" }).click();
  await enter(page, "weather.wind", "9");
  await visit(page, "Game", "Overview");
  await page.getByRole("link", { name: "State" }).click();
  await becomes(field(page, "weather.wind"), "9.0");
  await press(page, "Undo");
  await becomes(field(page, "weather.wind"), "2.5");
});
