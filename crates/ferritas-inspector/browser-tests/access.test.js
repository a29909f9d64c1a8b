// The page on a small screen, by keyboard, and in either theme.

import assert from "node:assert/strict";
import { becomes, labelled } from "./rig.js";
import { openEntity, openSystem, press, refreshes, scenario, visit } from "./scenario.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {Page} page
 * @param {() => Promise<void>} check
 */
async function inEachView(page, check) {
  await openSystem(page, "die");
  await check();
  await openEntity(page, "Goblin");
  await check();
  await visit(page, "Game", "Overview");
  await page.getByText("Reusable slots").waitFor();
  await check();
}

/** Runs in the browser. The texts whose contrast with what is behind them is below WCAG's 4.5 to 1. */
function faintTexts() {
  const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  const paint = (/** @type {string} */ colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  /** @type {(element: Element | null) => number} */
  const paintBehind = (element) =>
    element ? (paintBehind(element.parentElement), paint(getComputedStyle(element).backgroundColor)) : 0;
  const texts = [...document.querySelectorAll("#app :not(:disabled, option)")].filter((element) =>
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim()),
  );
  const faint = texts.filter((element) => {
    const ratio = paintBehind(element) / paint(getComputedStyle(element).color);
    return Math.max(ratio, 1 / ratio) < 4.5;
  });
  return faint.map((element) => element.textContent);
}

scenario("all text has enough contrast in both themes", async (page) => {
  await inEachView(page, async () => {
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      assert.deepEqual(await page.evaluate(faintTexts), [], colorScheme);
    }
  });
});

scenario("the theme outlasts a reload", async (page) => {
  await press(page, "Switch between light and dark");
  await page.reload();
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
});

scenario("at 900 pixels no column is cut off, even in a tree 40 features deep", async (page, game) => {
  await page.setViewportSize({ width: 900, height: 700 });
  await game.tell("add a deep tree");
  await openSystem(page, "leaf");
  await inEachView(page, async () => {
    const overflowing = await page
      .locator("html, .scroll, .panel, aside, td")
      .evaluateAll((parts) =>
        parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.textContent),
      );
    assert.deepEqual(overflowing, []);
  });
});

scenario("capitals are shortcuts too, and a quick second press resumes", async (page) => {
  await becomes(page.getByRole("status"), "Running");
  await page.keyboard.type("pp");
  await refreshes(page);
  await page.keyboard.press("Shift+S");
  await becomes(page.getByRole("status"), "Paused");
  await page.keyboard.press("Shift+P");
  await becomes(page.getByRole("status"), "Running");
});

scenario("the panel is a few Tabs from the chosen row, and one key from anywhere", async (page) => {
  const isInPanel = async () => (await page.locator("aside:focus-within").count()) > 0;
  await openEntity(page, "Hero");
  let tabs = 0;
  for (; tabs < 10 && !(await isInPanel()); tabs++) await page.keyboard.press("Tab");
  assert(tabs <= 4, `it took ${String(tabs)}`);
  await labelled(page, "Matcher").click();
  await page.keyboard.press("Escape");
  await page.keyboard.press("e");
  assert(await isInPanel());
});
