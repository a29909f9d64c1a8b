// Keeps the page in step with the game and the route.

import { ask, Busy, connection, keepAttached, orRefusal, Refused, takeCost } from "./api.js";
import { h, render } from "./dom.js";
import { ignoreSecondClick, onKey, takesText, unmuteKeys } from "./keys.js";
import { beginDrawing } from "./local.js";
import { hasLeft, here, href } from "./route.js";
import { leaveEntry, restoreScrolling } from "./scroll.js";
import { shell } from "./shell.js";
import { events, state, watchActions } from "./state.js";
import { restoreTheme } from "./theme.js";
import { loadView } from "./views.js";
import { problem, waiting } from "./widgets.js";

/** @import { Route } from "./route.js" */
/** @import { View } from "./dom.js" */

const INTERVAL = 200;
const LONGEST_INTERVAL = 3000;
/** The page waits this many times as long as the game took to answer, so a costly view refreshes less often. */
const PATIENCE = 100;

/** @type {{ route: Route, view: () => View[] } | null} */
let content = null;
let refreshing = false;
let outdated = false;
let timer = 0;
/** A row that moved between the press and the release would lose the click. */
let pressed = false;

function draw() {
  const root = document.getElementById("app");
  const focused = document.activeElement;
  // What was loaded for one place is not drawn in another, whose links it would get wrong.
  const current = content && !hasLeft(content.route, "view", "context") ? content : null;
  beginDrawing();
  if (root) render(root, shell(current?.view() ?? [waiting("main")]));
  document.title = `${state.status?.game ?? "ferritas"} · ${state.link === "gone" ? "disconnected" : "inspector"}`;
  if (current && href(current.route) === href(here())) restoreScrolling();
  if (takesText(focused) && !focused?.isConnected) {
    state.keysMuted = true;
    draw();
  }
}

async function load() {
  const route = here();
  const reflectsActions = watchActions();
  try {
    // What a view asks for depends on whether the game has a timeline.
    state.status ??= await ask("status", {});
    const [status, view] = await Promise.all([ask("status", {}), orRefusal(loadView(route))]);
    content = { route, view: view instanceof Refused ? () => [h("main.padded", {}, problem(view.message))] : view };
    state.status = status;
    state.link = "live";
    if (reflectsActions()) state.wantsPause = state.wantsFrame = null;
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
connection.addEventListener("silence", () => {
  if (state.link !== "gone") state.link = "busy";
  draw();
});
addEventListener("hashchange", () => {
  leaveEntry();
  // An offer is about what was in view.
  if (state.notice?.offer) state.notice = null;
  draw();
  refresh();
});
addEventListener("keydown", onKey);
addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("click", unmuteKeys);
// The views follow the slider while it is dragged.
addEventListener("pointerdown", ({ target }) => (pressed = !(target instanceof Element && target.closest(".track"))));
for (const type of ["pointerup", "pointercancel", "pointermove", "keydown"]) {
  addEventListener(type, (event) => (pressed &&= event instanceof PointerEvent && event.buttons !== 0));
}
document.addEventListener("visibilitychange", refresh);
restoreTheme();
draw();
refresh();
void keepAttached();
