// Photographs each view of `swarm --inspect`, in light and dark: node browser-tests/screenshots.js FOLDER

import assert from "node:assert/strict";
import { join } from "node:path";
import { labelled, launchBrowser, startGame } from "./rig.js";

const folder = process.argv[2];
assert(folder, "name the folder for the pictures");
const game = await startGame(["--release", "--package", "swarm", "--", "--inspect"]);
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
  await page.getByRole("button", { name: "Reset times" }).click();
  await page.waitForTimeout(4000);
  await labelled(page, "Record why").click();
  await page.locator(".batches a").nth(30).waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
  await shoot("systems");
  await page.getByRole("link", { name: "Entities", exact: false }).first().click();
  await page.locator(".entities a.pick").nth(4).click();
  await labelled(page, "Record history").click();
  for (let step = 0; step < 6; step++) await page.getByRole("button", { name: "Step" }).click();
  await shoot("entities");
  await page.getByRole("link", { name: "Overview" }).first().click();
  await shoot("overview");
} finally {
  game.stop();
  await browser.close();
}
