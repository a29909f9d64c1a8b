// State that belongs to something on the page, such as what was typed into a field, and goes when that goes.

/** @type {Map<string, object>} */
let before = new Map();
/** @type {Map<string, object>} */
let now = new Map();

/**
 * The same object for as long as every drawing asks for it.
 * @template {object} T
 * @param {string} key
 * @param {() => T} create
 */
export function local(key, create) {
  const value = /** @type {T | undefined} */ (now.get(key) ?? before.get(key)) ?? create();
  now.set(key, value);
  return value;
}

export function beginDrawing() {
  before = now;
  now = new Map();
}
