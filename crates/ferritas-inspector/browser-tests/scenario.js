// Tests that have a page and a game of their own, by default that of `examples/scripted_dungeon.rs`.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { becomes, labelled, launchBrowser, startGame } from "./rig.js";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

const browser = await launchBrowser();
after(() => browser.close());

const DUNGEON = ["--package", "ferritas-inspector", "--example", "scripted_dungeon", "--"];

/** @typedef {Awaited<ReturnType<typeof startGame>>} Game */

/**
 * A test with a game and a page of its own, which also fails on any script error or breach of the policy.
 * @param {string} name
 * @param {(page: Page, game: Game, context: TestContext) => Promise<void>} body
 * @param {string[]} [cargoArguments] Those that run the game.
 */
export function scenario(name, body, cargoArguments = DUNGEON) {
  test(name, async (context) => {
    const game = await startGame(cargoArguments);
    context.after(game.stop);
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    context.after(() => page.close());
    page.setDefaultTimeout(20_000);
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        errors.push(message.text());
    });
    await page.goto(game.url);
    await body(page, game, context);
    assert.deepEqual(errors, []);
  });
}

/**
 * Several tests that take turns at one game and one page.
 * @param {string} name
 * @param {string[]} options Those of the game.
 * @param {Record<string, (page: Page, game: Game) => Promise<void>>} steps
 */
export function story(name, options, steps) {
  /** @type {Parameters<typeof scenario>[1]} */
  const playAll = async (page, game, context) => {
    for (const [sentence, body] of Object.entries(steps)) await context.test(sentence, () => body(page, game));
  };
  scenario(name, playAll, [...DUNGEON, ...options]);
}

/**
 * @param {Page} page
 * @param {string} context
 * @param {string} view
 */
export function visit(page, context, view) {
  return page.getByRole("group", { name: context }).getByRole("link", { name: view }).click();
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function openEntity(page, name) {
  await visit(page, "Game", "Entities");
  await page.getByRole("cell", { name, exact: true }).click();
  await becomes(labelled(page, "Name"), name);
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function region(page, name) {
  return page.getByRole("region", { name, exact: true });
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function field(page, name) {
  return page.getByRole("textbox", { name, exact: true });
}

/**
 * Waits until the list shows this text, which is what the game holds.
 * @param {Page} page
 * @param {string | RegExp} text
 */
export function listed(page, text) {
  return page.getByRole("row").getByText(text).first().waitFor();
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function openSystem(page, name) {
  await page.getByRole("navigation").getByRole("link", { name: "Systems" }).click();
  await page.getByRole("main").getByRole("link", { name, exact: true }).click();
  await page.getByRole("heading", { name, exact: true }).waitFor();
}

/**
 * Switches a recording on or off, and waits until the game has done so.
 * @param {Page} page
 * @param {string} name
 */
export async function record(page, name, on = true) {
  await page.getByRole("switch", { name, checked: !on }).click();
  await page.getByRole("switch", { name, checked: on }).waitFor();
}

/**
 * Waits until the running game has been asked anew at least twice.
 * @param {Page} page
 */
export async function refreshes(page) {
  const frame = page.locator("[data-reading=frame]");
  for (let seen = 0; seen < 3; seen++) {
    await frame.filter({ hasNotText: new RegExp(`^${(await frame.textContent()) ?? ""}$`) }).waitFor();
  }
}

/**
 * Leaves the page until the game has given the browser up, which it shows by running on from a pause.
 * @param {Page} page
 * @param {() => Promise<void>} [meanwhile]
 */
export async function stayAway(page, meanwhile) {
  const url = page.url();
  await press(page, "Pause");
  await becomes(page.getByRole("status"), "Paused");
  await page.goto("about:blank");
  await page.waitForTimeout(7000);
  await meanwhile?.();
  await page.goto(url);
  await becomes(page.getByRole("status"), "Running");
}
