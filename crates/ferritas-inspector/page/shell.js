// What surrounds every view: the header, the navigation and the messages.

import { controls } from "./controls.js";
import { h } from "./dom.js";
import { capitalized, count, counted, time } from "./format.js";
import { here, href } from "./route.js";
import { slider } from "./slider.js";
import { isReadOnly, notify, reach, state } from "./state.js";
import { switchTheme } from "./theme.js";
import { CONTEXT_VIEWS, GAME_VIEWS } from "./views.js";
import { button } from "./widgets.js";

/** @import { View } from "./dom.js" */
/** @import { Route } from "./route.js" */

const LINK_LABELS = { connecting: "Connecting", live: "Running", busy: "Not answering", gone: "Disconnected" };
const LINK_MESSAGES = {
  connecting: null,
  live: null,
  busy: "The game is not answering. It may be loading, be at a breakpoint, or have stopped calling poll.",
  gone: "The game has gone away. This is the last that it said. A new run has a new URL.",
};
const SHORTCUTS = [
  ["P", "pause"],
  ["S", "step"],
  ["U", "undo"],
  ["/", "filter"],
  ["J K", "next, previous"],
  ["E", "go to the panel"],
  ["[ ]", "turn the page"],
];
const TIMELINE_SHORTCUTS = [[", .", "back, forward"]];

function focusPanel() {
  document.querySelector("aside")?.focus();
}

function header() {
  const { status, link } = state;
  const condition = link === "live" && status?.paused ? "paused" : link;
  const reading = (/** @type {string} */ label, /** @type {string} */ value) =>
    h("span.reading", {}, h("span.muted", {}, `${label} `), h("code", { "data-reading": label }, value));
  return h(
    "header",
    {},
    button("Go to the panel", focusPanel, { class: "skip", "aria-keyshortcuts": "e" }),
    h("img", { src: "icon.svg", alt: "", width: 16, height: 16 }),
    h("strong", {}, "ferritas"),
    h("span.muted", {}, status?.game),
    isReadOnly() && h("span.tag", { title: "The game allows no edit, seek or pause" }, "read-only"),
    h("span.spacer"),
    status &&
      status.recordings > 0 &&
      h(
        "a.tag.recording",
        { href: href({ view: "recordings" }), title: "Recording slows the game" },
        counted(status.recordings, "recording"),
      ),
    status && reading("frame", count(status.frame)),
    status && reading("time", status.frameTime === null ? "–" : time(status.frameTime)),
    h("span.condition", { class: condition, role: "status" }, condition === "paused" ? "Paused" : LINK_LABELS[link]),
    controls(),
    button("◐", switchTheme, { class: "quiet", "aria-label": "Switch between light and dark", title: "Light or dark" }),
  );
}

function navigation() {
  const { view = "systems", context } = here();
  const item = (/** @type {string} */ label, /** @type {Route} */ route, detail = "") => {
    const current = route.view === view && route.context === context;
    return h("a", { href: href(route), "aria-current": current && "page" }, label, h("span.muted", {}, detail));
  };
  const gameItems = GAME_VIEWS.map(({ name, label }) => item(label, { view: name }));
  const contexts = (state.status?.contexts ?? []).map((entry) =>
    h(
      "div",
      { role: "group", "aria-label": entry.name },
      h("h2", {}, entry.name),
      CONTEXT_VIEWS.filter(({ suits }) => suits?.(entry) ?? true).map(({ name, label, detail }) =>
        item(label, { view: name, context: entry.name }, detail?.(entry)),
      ),
    ),
  );
  const offered = reach() ? [...TIMELINE_SHORTCUTS, ...SHORTCUTS] : SHORTCUTS;
  const shortcuts = (state.keysMuted ? [["Esc", "shortcuts back on"]] : offered).map(([keys, action]) =>
    h("li", {}, h("kbd", {}, keys), action),
  );
  return h("nav", {}, h("div", {}, gameItems), contexts, h("ul.shortcuts", {}, shortcuts));
}

/** @param {import("./state.js").Notice} notice */
function noticeBar({ text, bad, offer }) {
  return h(
    "div.notice",
    { class: bad && "bad" },
    h("p", { role: "alert" }, capitalized(text)),
    offer && button(offer.label, offer.run, { class: "danger" }),
    button(offer ? "Cancel" : "Dismiss", () => notify(null)),
  );
}

/** @param {View[]} content */
export function shell(content) {
  const message = LINK_MESSAGES[state.link];
  return [
    header(),
    slider(),
    message ? h("p.banner", { role: "alert", class: state.link }, message) : "",
    h("div.workspace", { class: message && "stale" }, navigation(), content),
    state.notice ? noticeBar(state.notice) : "",
  ];
}
