// Starts a game and opens its inspector in headless Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** @import { Locator, Page } from "playwright-core" */

/** A row of skirmish's list whose health is below its maximum. */
export const WOUNDED = /now: (\d+), max: (?!\1(?!\d))/;

export function launchBrowser() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  assert(executablePath, "cannot find Chromium. Put it on PATH, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * @param {string[]} cargoArguments What follows `cargo run`.
 */
export async function startGame(cargoArguments) {
  const game = spawn("cargo", ["run", "--quiet", ...cargoArguments], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(game.stdout)[Symbol.asyncIterator]();
  const awaitLine = async (/** @type {RegExp} */ pattern) => {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const match = pattern.exec(line.value);
      if (match) return match;
    }
    throw new Error(`the game ended without printing ${String(pattern)}`);
  };
  const [, url = ""] = await awaitLine(/^inspector: (\S+)$/);
  return {
    url,
    stop: () => void game.kill("SIGKILL"),
    signal: (/** @type {NodeJS.Signals} */ signal) => void game.kill(signal),
    /** For `scripted_dungeon`. */
    tell: async (/** @type {string} */ command) => {
      game.stdin.write(`${command}\n`);
      await awaitLine(/^done$/);
    },
  };
}

/**
 * Waits until an input has a value, or another element a text.
 * @param {Locator} locator
 * @param {string} expected
 */
export async function becomes(locator, expected) {
  const read = () =>
    locator.evaluate((element) => (element instanceof HTMLInputElement ? element.value : element.textContent));
  for (let tries = 0; tries < 300 && (await read()) !== expected; tries++) await locator.page().waitForTimeout(50);
  assert.equal(await read(), expected);
}

/**
 * @param {Page} page
 * @param {string} label
 */
export function labelled(page, label) {
  return page.getByLabel(label, { exact: true });
}

/**
 * @param {Page} page
 * @param {string} label
 * @param {string} text
 */
export async function enter(page, label, text) {
  const field = page.getByRole("textbox", { name: label, exact: true });
  await field.fill(text);
  await field.press("Enter");
}
