// Descriptions of elements, and patching the document to match them, so that live updates leave focus,
// selection and scrolling alone. A string only ever becomes a text node or an attribute's value.

/** @typedef {(event: Event) => void} Listener */
/** @typedef {Record<string, string | number | boolean | Listener | null | undefined>} Props */
/** @typedef {{ tag: string, props: Props, children: (View | string)[] }} View */
/** @typedef {View | string | false | null | undefined} Child */

const SVG_TAGS = new Set(["svg", "path", "line"]);

/** @type {WeakMap<Node, View>} */
const shown = new WeakMap();

/**
 * @param {string} selector A tag with classes, as in `td.number`.
 * @param {Props} [props] Attributes, `on…` listeners, and a `key` that follows the element among its siblings.
 * @param {...(Child | Child[])} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  if (typeof props.class === "string") classes.push(props.class);
  return {
    tag,
    props: { ...props, class: classes.join(" ") || null },
    children: children.flat().map((child) => child || ""),
  };
}

/** @param {Event} event */
function dispatch(event) {
  const listener = shown.get(/** @type {Node} */ (event.currentTarget))?.props[`on${event.type}`];
  if (typeof listener === "function") listener(event);
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {View} view
 */
function patch(element, view) {
  const old = shown.get(element)?.props ?? {};
  shown.set(element, view);
  render(element, view.children);
  for (const name of Object.keys({ ...old, ...view.props })) {
    const value = view.props[name];
    if (typeof value === "function") element.addEventListener(name.slice(2), dispatch);
    else if (name === "value" || name === "checked") {
      if (Reflect.get(element, name) !== value) Reflect.set(element, name, value);
    } else if (name === "key" || value === old[name]) continue;
    // The content security policy allows styles only through the object model.
    else if (name === "style") element.style.cssText = String(value ?? "");
    else if (value === false || value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

/**
 * @param {View | string | undefined} view
 * @param {number} position
 */
function identity(view, position) {
  if (typeof view !== "object") return `text ${String(position)}`;
  const { key } = view.props;
  return typeof key === "string" || typeof key === "number"
    ? `${view.tag} key ${String(key)}`
    : `${view.tag} ${String(position)}`;
}

/** @param {View | string} view */
function create(view) {
  if (typeof view === "string") return document.createTextNode(view);
  if (SVG_TAGS.has(view.tag)) return document.createElementNS("http://www.w3.org/2000/svg", view.tag);
  return document.createElement(view.tag);
}

/**
 * @param {Element} parent
 * @param {(View | string)[]} views
 */
export function render(parent, views) {
  const existing = new Map([...parent.childNodes].map((node, position) => [identity(shown.get(node), position), node]));
  const nodes = views.map((view, position) => {
    const id = identity(view, position);
    const node = existing.get(id) ?? create(view);
    existing.delete(id);
    if (typeof view !== "string") patch(/** @type {HTMLElement} */ (node), view);
    else if (node.nodeValue !== view) node.nodeValue = view;
    return node;
  });
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  const focused = nodes.find((node) => node.contains(document.activeElement));
  let next = parent.firstChild;
  for (const node of nodes) {
    // A node that is moved loses the focus, so the others move around that one.
    if (node === next || node === focused) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Event} event */
export function valueOf(event) {
  return /** @type {HTMLInputElement} */ (event.target).value;
}
