// Serves the page, opens it in headless Chromium, and works its mouse and keys.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { launchBrowser } from "../../../crates/ferritas-inspector/browser-tests/rig.js";

const VIEWPORT = { width: 1280, height: 820 };
/** The field, without the banner at its foot. */
const FIELD = { x: 0, y: 36, width: 1280, height: 670 };
const SLIDER = { left: 64, width: 1120, y: 778, frames: 900 };

/** @typedef {{ after: (cleanUp: () => unknown) => void }} Scope */

/** @param {Scope} scope */
async function serve(scope) {
  const script = join(import.meta.dirname, "serve.js");
  const server = spawn(process.execPath, [script, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  scope.after(() => server.kill());
  for await (const line of createInterface(server.stdout)) return line.slice(line.indexOf("http://"));
  throw new Error("the server ended without printing its URL");
}

/**
 * Runs in the browser. Finds the pixels of each side and of fire, and their mean distance from the left.
 * @param {string} png In base 64.
 */
async function findColours(png) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
  if (!canvas) throw new Error("there is no 2D canvas");
  canvas.drawImage(image, 0, 0);
  const { data } = canvas.getImageData(0, 0, image.width, image.height);
  const find = (/** @type {(red: number, green: number, blue: number) => boolean} */ matches) => {
    let [count, sum] = [0, 0];
    for (let at = 0; at < data.length; at += 4) {
      if (!matches(data[at] ?? 0, data[at + 1] ?? 0, data[at + 2] ?? 0)) continue;
      count += 1;
      sum += (at / 4) % image.width;
    }
    return { count, x: sum / Math.max(count, 1) };
  };
  return {
    blue: find((red, _, blue) => blue > 220 && red < 100),
    red: find((red, green) => red > 220 && green < 100),
    fire: find((red, green, blue) => red > 180 && green > 110 && blue < green - 50),
  };
}

/** @param {Scope} scope Is told what to end afterwards. */
export async function openGame(scope) {
  const url = await serve(scope);
  const browser = await launchBrowser();
  scope.after(() => browser.close());
  const page = await browser.newPage({ viewport: VIEWPORT });
  page.setDefaultTimeout(120_000);

  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));

  // The game reads its input once for each picture.
  const twoPictures = () =>
    page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

  let status = { frame: 0, checksum: "" };
  /** Does what makes the game pause or play, and reads the line that it logs then. */
  const toggle = async (/** @type {() => Promise<unknown>} */ action) => {
    const pattern = /frame (\d+), checksum (\w+)/;
    const [line] = await Promise.all([page.waitForEvent("console", (it) => pattern.test(it.text())), action()]);
    const [, frame = "", checksum = ""] = pattern.exec(line.text()) ?? [];
    status = { frame: Number(frame), checksum };
  };

  const drag = async (/** @type {[number, number][]} */ ...path) => {
    for (const [step, point] of path.entries()) {
      await page.mouse.move(...point);
      if (step === 0) await page.mouse.down();
      await twoPictures();
    }
    await page.mouse.up();
    await twoPictures();
  };

  const dragSliderTo = async (/** @type {number} */ frame) => {
    /** @type {(frame: number) => [number, number]} */
    const point = (frame) => [Math.round(SLIDER.left + (SLIDER.width * frame) / SLIDER.frames), SLIDER.y];
    await toggle(() => drag(point(status.frame), point((status.frame + frame) / 2), point(frame)));
    assert.equal(status.frame, frame);
  };

  await toggle(() => page.goto(url));
  return {
    page,
    errors,
    drag,
    dragSliderTo,

    /** Selects every squad, has them attack a point of the screen, and selects none. */
    orderAll: async (/** @type {number} */ x, /** @type {number} */ y) => {
      await drag([5, 45], [1275, 750]);
      await page.mouse.click(x, y, { button: "right" });
      await twoPictures();
      await drag([1275, 45]);
    },

    /** Plays past `frame`, and goes back to it. */
    playTo: async (/** @type {number} */ frame) => {
      while (status.frame < frame) {
        await toggle(() => page.keyboard.press("Space"));
        await page.waitForTimeout(1000);
        await toggle(() => page.keyboard.press("Space"));
      }
      await dragSliderTo(frame);
    },

    look: async () => {
      await twoPictures();
      const png = await page.screenshot({ clip: FIELD });
      const picture = createHash("sha256").update(png).digest("hex");
      return { ...status, picture, ...(await page.evaluate(findColours, png.toString("base64"))) };
    },

    /** Returns the path of the file. */
    downloadReplay: async () => {
      const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("R")]);
      return download.path();
    },
  };
}
