// Keeps the page in step with the game and the route.

import { ask, Busy, keepAttached, orRefusal, Refused, takeCost } from "./api.js";
import { h, render } from "./dom.js";
import { loadEntities } from "./entities.js";
import { onKey } from "./keys.js";
import { loadOverview } from "./overview.js";
import { here } from "./route.js";
import { shell } from "./shell.js";
import { events, state } from "./state.js";
import { loadSystems } from "./systems.js";
import { problem } from "./widgets.js";

/** @import { View } from "./dom.js" */

const INTERVAL = 200;
const LONGEST_INTERVAL = 3000;
/** The page waits this many times as long as the game took to answer, so a costly view refreshes less often. */
const PATIENCE = 100;

/** @type {{ place: string, view: () => View[] } | null} */
let content = null;
let refreshing = false;
let outdated = false;
let timer = 0;
/** A row that moved between the press and the release would lose the click. */
let pressed = false;

/** What was loaded for one place is not drawn in another, whose links it would get wrong. */
function currentPlace() {
  const { view = "systems", context = "" } = here();
  return `${view} ${context}`;
}

function draw() {
  const root = document.getElementById("app");
  if (root) render(root, shell(content?.place === currentPlace() ? content.view() : []));
  document.title = `${state.status?.game ?? "ferritas"} · ${state.link === "gone" ? "disconnected" : "inspector"}`;
}

function loadView() {
  const route = here();
  if (route.view === "entities") return loadEntities(route.context ?? "", route);
  return route.view === "overview" ? loadOverview(route.context ?? "") : loadSystems(route);
}

async function load() {
  const place = currentPlace();
  try {
    const [status, view] = await Promise.all([ask("status", {}), orRefusal(loadView())]);
    content = { place, view: view instanceof Refused ? () => [h("main.padded", {}, problem(view.message))] : view };
    state.status = status;
    state.link = "live";
  } catch (error) {
    state.link = error instanceof Busy ? "busy" : "gone";
  }
}

function refresh() {
  clearTimeout(timer);
  outdated = refreshing;
  if (refreshing || document.hidden) return;
  refreshing = true;
  void load().then(() => {
    refreshing = false;
    const wait =
      state.link === "gone" ? LONGEST_INTERVAL : Math.min(Math.max(takeCost() * PATIENCE, INTERVAL), LONGEST_INTERVAL);
    timer = window.setTimeout(refresh, outdated ? 0 : wait);
    if (!pressed) draw();
  });
}

events.addEventListener("redraw", draw);
events.addEventListener("reload", refresh);
addEventListener("hashchange", () => {
  draw();
  refresh();
});
addEventListener("keydown", onKey);
addEventListener("pointerdown", () => (pressed = true));
for (const type of ["pointerup", "pointercancel", "pointermove", "keydown"]) {
  addEventListener(type, (event) => (pressed &&= event instanceof PointerEvent && event.buttons !== 0));
}
document.addEventListener("visibilitychange", refresh);
draw();
refresh();
void keepAttached();
