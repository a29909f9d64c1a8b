// Photographs a fight: `node screenshot.js FILE [FRAME]`.

import assert from "node:assert/strict";
import { openGame } from "./rig.js";

const [path, frame = "200"] = process.argv.slice(2);
assert(path, "give the name of a PNG file to write.");

/** @type {(() => unknown)[]} */
const cleanUps = [];
try {
  const game = await openGame({ after: (cleanUp) => cleanUps.push(cleanUp) });
  await game.orderAll(600, 400);
  await game.playTo(Number(frame) + 200);
  await game.dragSliderTo(Number(frame));
  await game.drag([300, 250], [620, 400]);
  await game.page.screenshot({ path });
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
