// Plays the game in headless Chromium, and compares it with the native program.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { openGame } from "./rig.js";

/** A frame in which the armies fight, if Blue has attacked the centre. */
const FIGHT = 200;

/** @param {string[]} flags */
function nativeChecksum(...flags) {
  // CI builds the page with another toolchain, and names the program that it has built already.
  const built = process.env.SKIRMISH;
  const start = built ? [] : ["run", "--quiet", "-p", "skirmish", "--"];
  const report = execFileSync(built ?? "cargo", [...start, "--headless", ...flags]);
  const [, checksum] = /checksum: (\w+)\n$/.exec(report.toString()) ?? [];
  assert(checksum);
  return checksum;
}

test("the game in a browser", async (t) => {
  const game = await openGame(t);
  const start = await game.look();

  await t.test("starts as the native one does, with Blue on the left and Red on the right", () => {
    assert.equal(start.checksum, nativeChecksum("--frames", "0"));
    assert(start.blue.count > 3000 && start.blue.x < 400, JSON.stringify(start.blue));
    assert(start.red.count > 3000 && start.red.x > 880, JSON.stringify(start.red));
    assert.equal(start.fire.count, 0);
  });

  await game.orderAll(640, 400);
  await game.playTo(FIGHT);
  const fight = await game.look();

  await t.test("obeys an order, shows the fight, and has a replay that the native one agrees with", async () => {
    assert(fight.blue.x > start.blue.x + 100, JSON.stringify(fight.blue));
    assert(fight.fire.count > 50, JSON.stringify(fight.fire));
    assert.equal(nativeChecksum("--replay", await game.downloadReplay()), fight.checksum);
  });

  await t.test("rewinds to the very picture and checksum that it started with", async () => {
    await game.dragSliderTo(0);
    assert.deepEqual(await game.look(), start);
  });

  await t.test("plays on from a rewind to the same fight", async () => {
    await game.dragSliderTo(FIGHT / 2);
    await game.playTo(FIGHT);
    assert.deepEqual(await game.look(), fight);
  });

  await t.test("plays on from a rewind to another battle, if the orders differ", async () => {
    await game.dragSliderTo(FIGHT / 4);
    await game.orderAll(200, 400);
    await game.playTo(FIGHT);
    const retreat = await game.look();
    assert(retreat.blue.x < fight.blue.x - 100, JSON.stringify(retreat.blue));
    assert.notEqual(retreat.checksum, fight.checksum);
    assert.equal(nativeChecksum("--replay", await game.downloadReplay()), retreat.checksum);
  });

  assert.deepEqual(game.errors, []);
});
