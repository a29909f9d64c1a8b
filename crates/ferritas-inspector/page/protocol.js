// The types of what `src/request.rs` takes and answers. Times are in milliseconds. Values and creation
// indices travel as text, since a JavaScript number would round 64-bit integers.

/**
 * @typedef {object} Status
 * @property {string} game
 * @property {number} frame
 * @property {number | null} frameTime
 * @property {boolean} paused
 * @property {boolean} readOnly
 * @property {{ first: number, last: number, times: number[] } | null} timeline The frames that a seek can go to.
 * @property {number} recordings Those that are running.
 * @property {{ edit: number, label: string, frame: number | null } | null} undo With the frame that it goes back to.
 * @property {{ name: string, entities: number, hasRelations: boolean }[]} contexts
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
 * @property {number | null} wave For a member of a stage, from 0.
 * @property {boolean} onThreads
 * @property {string | null} wait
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
/** @typedef {{ handle: string, count: number, causes: Change[] }} Member */
/** @typedef {BatchHeading & { system: number, hasAllLinked: boolean, entities: Member[] }} Batch */
/** @typedef {{ context: string, entity: string }} Subject */
/** @typedef {Subject & { name: string | null }} NamedSubject */
/** @typedef {{ kept: number, dropped: number, ending: { frame: number, reason: string } | null }} Recording */
/** @typedef {Recording & { system: number, name: string }} SystemRecording */
/** @typedef {Recording & { subject: NamedSubject, live: boolean }} EntityRecording */
/** @typedef {EntityRecording & { changes: Change[] }} History */
/** @typedef {[number: number, time: number, slowest: [system: number, time: number][]]} Frame */
/** @typedef {"flag" | "editable" | "shown" | "named"} Kind */
/** @typedef {{ name: string, kind: Kind, transient: boolean, hierarchy: boolean }} ComponentType */
/** @typedef {{ total: number, page: number, pages: number, rows: Row[], collector?: string }} Page */
/** @typedef {{ handle: string, name: string | null }} Named */
/** @typedef {Row & { depth: number, children: number }} TreeRow */
/** @typedef {{ rows: TreeRow[], hasMore: boolean, ancestors: Named[] }} Branch */
/** @typedef {{ entities: number, blocks: number, fullness: number }} Occupancy */

/**
 * What one frame did to one entity. Each pair is before and after.
 * @typedef {object} Difference
 * @property {number} frame
 * @property {string} handle
 * @property {[boolean, boolean]} alive
 * @property {[string | null, string | null]} names
 * @property {[name: string, before: string | null, after: string | null][]} components
 */

/** @typedef {{ rows: Difference[], next: number | null, timedOut: boolean }} Found */

/**
 * @typedef {object} Links
 * @property {string} name Of the relation.
 * @property {Named[]} targets
 * @property {boolean} moreTargets
 * @property {Named[]} sources
 * @property {number} sourceCount
 */

/** @typedef {{ number: string, text: string, waiting: string[] }} Message */
/** @typedef {{ total: number, readers: { name: string, unread: number }[], latest: Message[] }} KeptMessages */
/** @typedef {{ name: string, serde: boolean, kept: KeptMessages | null }} Queue */

/**
 * @typedef {object} Field
 * @property {string[]} path
 * @property {string} json
 * @property {string} text For an input.
 * @property {string | null} home If its type is a handle, the context of that.
 */

/**
 * A component or a state field.
 * @typedef {object} Value
 * @property {string} name
 * @property {string} text
 * @property {string | null} json
 * @property {Field[]} fields
 * @property {boolean | null} [resets] Whether an edit resets what serde skips. Null if nobody can tell.
 */

/**
 * @typedef {{ by: "json", path: string[], json: string }
 *   | { by: "text", path: string[], text: string }
 *   | { by: "difference", from: string, to: string }} Revision
 */

/**
 * @typedef {object} Row
 * @property {string} handle
 * @property {string | null} index
 * @property {string | null} name
 * @property {[string, string][]} components
 * @property {number} more
 * @property {string[]} [owners] Only if it is destroyed.
 */

/**
 * @typedef {object} Entity
 * @property {boolean} alive
 * @property {string | null} index
 * @property {string | null} name
 * @property {string[]} owners
 * @property {boolean} historyDropped
 * @property {Value[]} components
 * @property {Links[]} relations
 */

/**
 * @typedef {object} Overview
 * @property {number} entities
 * @property {number} blocks
 * @property {number} fullness
 * @property {number} reusable
 * @property {number} handlers
 * @property {number} retained
 * @property {string[]} retainedSample
 * @property {(Occupancy & { name: string, kind: Kind, size: number, bytes: number })[]} components
 * @property {(Occupancy & { matcher: string })[]} groups
 * @property {{ name: string, keys: number }[]} indices
 * @property {{ name: string, trigger: string, active: boolean, pending: number, sample: string[] }[]} collectors
 */

/**
 * For each request, its arguments and its answer.
 * @typedef {object} Requests
 * @property {[object, Status]} status
 * @property {[{ paused: boolean }, null]} pause
 * @property {[object, null]} step
 * @property {[{ frame: number }, { frame: number, discarded: number }]} seek
 * @property {[object, Queue[]]} messages
 * @property {[object, { frames: number[], shown: Frame | null, systems: System[] }]} systems
 * @property {[{ system: number, on: boolean }, null]} switch_system
 * @property {[object, null]} reset_timings
 * @property {[{ system: number | null, on: boolean }, null]} record_why
 * @property {[{ system: number }, BatchHeading[] | null]} batches
 * @property {[{ batch: number, entity: string | null }, Batch]} batch
 * @property {[{ context: string, entity: string }, History | null]} history
 * @property {[object, Frame[]]} frames
 * @property {[object, { systems: SystemRecording[], entities: EntityRecording[], dropped: NamedSubject[] }]} recordings
 * @property {[{ system: number }, null]} forget_batches
 * @property {[object, (Value & { kind: Kind })[]]} state
 * @property {[{ field: string, revision: Revision }, null]} revise_state
 * @property {[{ edit: number }, (Subject & { lost: string[] }) | null]} undo
 */

/**
 * @typedef {object} ContextRequests
 * @property {[object, Overview]} overview
 * @property {[object, ComponentType[]]} components
 * @property {[{ matcher: string, name: string, handle: string | null, page: number }, Page]} entities
 * @property {[{ index: string, after: string | null }, { found: string | null, after: string | null }]} find
 * @property {[{ component: string }, string | null]} example
 * @property {[{ component: string }, string | null]} blank
 * @property {[{ page: number }, Page]} retained
 * @property {[{ collector: number, page: number }, Page]} pending
 * @property {[{ component: string, entity: string, page: number }, Page]} sources
 * @property {[{ component: string, top: string | null, closed: string[], page: number }, Branch]} tree
 * @property {[{ component: string | null, skip: number }, Found & { frame: number, isFirst: boolean }]} changes
 * @property {[{ entity: string, component: string | null, until: number | null }, Found & { first: number }]} past
 * @property {[object, string[]]} prefabs
 * @property {[{ prefab: string }, string]} spawn
 * @property {[object, string]} create
 * @property {[{ entity: string }, Entity]} entity
 * @property {[{ entity: string }, null]} destroy
 * @property {[{ entity: string, name: string }, null]} rename
 * @property {[{ entity: string, component: string, json: string }, null]} add
 * @property {[{ entity: string, component: string, path: string[], json: string }, null]} set
 * @property {[{ entity: string, component: string }, null]} remove
 * @property {[{ entity: string, on: boolean }, null]} record_history
 * @property {[{ entity: string }, null]} forget_history
 * @property {[{ entity: string, component: string, revision: Revision }, null]} revise
 */

export {};
