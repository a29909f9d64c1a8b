// Photographs each view of `skirmish --inspect`, in light and dark: node browser-tests/screenshots.js FOLDER

import assert from "node:assert/strict";
import { join } from "node:path";
import { labelled, launchBrowser, startGame, WOUNDED } from "./rig.js";

const folder = process.argv[2];
assert(folder, "name the folder for the pictures");
const game = await startGame(["--release", "--package", "skirmish", "--", "--headless", "--inspect"]);
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1360, height: 720 }, deviceScaleFactor: 1.5 });
  const shoot = async (/** @type {string} */ name) => {
    await page.waitForTimeout(1000);
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
    }
  };
  await page.goto(game.url);
  await page.getByRole("link", { name: "die" }).first().click();
  await labelled(page, "Record why").click();
  await page.locator(".batches a").nth(30).waitFor({ timeout: 120_000 });
  await page.getByRole("button", { name: "Pause" }).click();
  await shoot("systems");
  await page.getByRole("link", { name: "Entities" }).first().click();
  await labelled(page, "Matcher").fill("Health Speed");
  await page.getByRole("row").filter({ hasText: WOUNDED }).first().click();
  await labelled(page, "Component in the history").selectOption("Health");
  await page.getByRole("region", { name: "History" }).getByRole("listitem").getByRole("button").first().click();
  await shoot("entities");
  await page.getByRole("link", { name: "Overview" }).first().click();
  await shoot("overview");
} finally {
  game.stop();
  await browser.close();
}
