// The components that each context declares. They never change, so they are asked for once.

import { askIn } from "./api.js";

/** @import { ComponentType } from "./protocol.js" */

/** @type {Map<string, ComponentType[]>} */
const typesByContext = new Map();

/** @param {string} context */
export async function loadTypes(context) {
  const types = typesByContext.get(context) ?? (await askIn(context, "components", {}));
  typesByContext.set(context, types);
  return types;
}
