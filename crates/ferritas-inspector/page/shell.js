// What surrounds every view: the header, the navigation and the messages.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { count, counted, time } from "./format.js";
import { here, href } from "./route.js";
import { act, redraw, state } from "./state.js";
import { button, problem } from "./widgets.js";

/** @import { View } from "./dom.js" */
/** @import { Route } from "./route.js" */

const LINK_LABELS = { connecting: "Connecting", live: "Running", busy: "Not answering", gone: "Disconnected" };
const LINK_MESSAGES = {
  connecting: null,
  live: null,
  busy: "The game is not answering. It may be loading, or may have stopped calling poll.",
  gone: "The game has gone away. This is the last that it said. A new run has a new URL.",
};
const SHORTCUTS = [
  ["P", "pause"],
  ["S", "step"],
  ["/", "filter"],
  ["J K", "next, previous"],
  ["[ ]", "turn the page"],
];

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

function header() {
  const { status, link } = state;
  const paused = status?.paused ?? false;
  const disabled = link !== "live";
  const condition = !disabled && paused ? "paused" : link;
  const reading = (/** @type {string} */ label, /** @type {string} */ value) =>
    h("span.reading", {}, h("span.muted", {}, `${label} `), h("code", { "data-reading": label }, value));
  return h(
    "header",
    {},
    h("img", { src: "icon.svg", alt: "", width: 16, height: 16 }),
    h("strong", {}, "ferritas"),
    h("span.muted", {}, status?.game),
    h("span.spacer"),
    status &&
      status.recordings > 0 &&
      h("span.tag.recording", { title: "Recording slows the game" }, counted(status.recordings, "recording")),
    status && reading("frame", count(status.frame)),
    status && reading("time", status.frameTime === null ? "–" : time(status.frameTime)),
    h("span.condition", { class: condition, role: "status" }, condition === "paused" ? "Paused" : LINK_LABELS[link]),
    button(paused ? "Resume" : "Pause", () => act(ask("pause", { paused: !paused })), {
      class: "primary",
      disabled,
      "aria-keyshortcuts": "p",
    }),
    button("Step", () => act(ask("step", {})), { disabled, "aria-keyshortcuts": "s" }),
    button("◐", switchTheme, { class: "quiet", "aria-label": "Switch between light and dark", title: "Light or dark" }),
  );
}

function navigation() {
  const { view = "systems", context } = here();
  const item = (/** @type {string} */ label, /** @type {Route} */ route, detail = "") => {
    const current = route.view === view && route.context === context;
    return h("a", { href: href(route), "aria-current": current && "page" }, label, h("span.muted", {}, detail));
  };
  const contexts = (state.status?.contexts ?? []).map(({ name, entities }) =>
    h(
      "div",
      { role: "group", "aria-label": name },
      h("h2", {}, name),
      item("Entities", { view: "entities", context: name }, count(entities)),
      item("Overview", { view: "overview", context: name }),
    ),
  );
  const shortcuts = SHORTCUTS.map(([keys, action]) => h("li", {}, h("kbd", {}, keys), action));
  return h("nav", {}, item("Systems", { view: "systems" }), contexts, h("ul.shortcuts", {}, shortcuts));
}

/** @param {View[]} content */
export function shell(content) {
  const message = LINK_MESSAGES[state.link];
  const dismiss = () => {
    state.notice = "";
    redraw();
  };
  return [
    header(),
    message ? h("p.banner", { role: "alert", class: state.link }, message) : "",
    h("div.workspace", { class: message && "stale" }, navigation(), content),
    state.notice ? h("div.notice", {}, problem(state.notice), button("Dismiss", dismiss)) : "",
  ];
}
