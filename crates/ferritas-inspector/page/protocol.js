// The types of what `src/request.rs` takes and answers. Times are in milliseconds. Values and creation
// indices travel as text, since a JavaScript number would round 64-bit integers.

/**
 * @typedef {object} Status
 * @property {string} game
 * @property {number} frame
 * @property {number | null} frameTime
 * @property {boolean} paused
 * @property {number} recordings
 * @property {{ name: string, entities: number }[]} contexts
 */

/** @typedef {"initialize" | "execute" | "cleanup" | "tear_down"} Phase */
/** @typedef {{ last: number, mean: number, worst: number }} Timing */

/**
 * @typedef {object} System
 * @property {number} id
 * @property {string} name
 * @property {number} depth
 * @property {boolean} feature
 * @property {boolean} on
 * @property {{ context: string, text: string }[]} triggers
 * @property {boolean} recording
 * @property {Partial<Record<Phase, Timing>>} timings
 */

/**
 * @typedef {object} Change
 * @property {number} frame
 * @property {{ name: string, system: number | null, batch: number | null }} author
 * @property {string} verb
 * @property {string | null} component
 * @property {string | null} before
 * @property {string | null} after
 */

/** @typedef {{ batch: number, frame: number, context: string, size: number }} BatchHeading */
/** @typedef {BatchHeading & { entities: { handle: string, count: number, causes: Change[] }[] }} Batch */
/** @typedef {{ live: boolean, changes: Change[] }} History */
/** @typedef {{ name: string, kind: "flag" | "editable" | "shown" | "named" }} ComponentType */
/** @typedef {{ path: string[], json: string }} Field */
/** @typedef {{ name: string, text: string, json: string | null, fields: Field[] }} Component */
/** @typedef {{ handle: string, index: string, name: string | null, components: [string, string][], more: number }} Row */
/** @typedef {{ total: number, page: number, pages: number, rows: Row[] }} Page */

/**
 * @typedef {object} Entity
 * @property {boolean} alive
 * @property {string | null} index
 * @property {string | null} name
 * @property {string[]} owners
 * @property {Component[]} components
 */

/**
 * @typedef {object} Overview
 * @property {number} entities
 * @property {number} reusable
 * @property {number} handlers
 * @property {number} retained
 * @property {string[]} retainedSample
 * @property {(ComponentType & { size: number, entities: number, bytes: number })[]} components
 * @property {{ matcher: string, entities: number }[]} groups
 * @property {{ name: string, keys: number }[]} indices
 * @property {{ name: string, trigger: string, active: boolean, pending: number, sample: string[] }[]} collectors
 */

/**
 * For each request, its arguments and its answer.
 * @typedef {object} Requests
 * @property {[object, Status]} status
 * @property {[{ paused: boolean }, null]} pause
 * @property {[object, null]} step
 * @property {[object, { frames: number[], systems: System[] }]} systems
 * @property {[{ system: number, on: boolean }, null]} switch_system
 * @property {[object, null]} reset_timings
 * @property {[{ system: number | null, on: boolean }, null]} record_why
 * @property {[{ system: number }, BatchHeading[] | null]} batches
 * @property {[{ batch: number }, Batch]} batch
 * @property {[{ context: string, entity: string }, History | null]} history
 */

/**
 * @typedef {object} ContextRequests
 * @property {[object, Overview]} overview
 * @property {[object, ComponentType[]]} components
 * @property {[{ matcher: string, name: string, handle: string | null, page: number }, Page]} entities
 * @property {[{ index: string, after: string | null }, { found: string | null, after: string | null }]} find
 * @property {[{ component: string }, string | null]} example
 * @property {[object, string]} create
 * @property {[{ entity: string }, Entity]} entity
 * @property {[{ entity: string }, null]} destroy
 * @property {[{ entity: string, name: string }, null]} rename
 * @property {[{ entity: string, component: string, json: string }, null]} add
 * @property {[{ entity: string, component: string, path: string[], json: string }, null]} set
 * @property {[{ entity: string, component: string }, null]} remove
 * @property {[{ entity: string, on: boolean }, null]} record_history
 */

export {};
