//! Every bound on what a browser or a recording can take from the game. The manual lists them too.

use std::collections::VecDeque;
use std::time::Duration;

pub const CONNECTIONS: usize = 32;
pub const HEAD_BYTES: usize = 16 * 1024;
pub const BODY_BYTES: usize = 64 * 1024;
pub const QUEUED_REQUESTS: usize = 16;
/// For the head of a request to arrive.
pub const HEAD_TIME: Duration = Duration::from_secs(3);
/// For the game to answer.
pub const ANSWER_TIME: Duration = Duration::from_secs(3);
/// For a whole connection, which carries one request.
pub const CONNECTION_TIME: Duration = Duration::from_secs(8);
/// After this many seconds without a request, the browser counts as gone.
pub const SILENT_SECONDS: u32 = 5;
/// A poll starts on no further request once it has taken this long.
pub const POLL_TIME: Duration = Duration::from_micros(400);
/// A search through a timeline stops after this long, unless the game is paused.
pub const SEARCH_TIME: Duration = Duration::from_micros(200);

pub const PAGE_ROWS: usize = 50;
pub const COMPONENTS_IN_A_ROW: usize = 12;
/// The entities that one request looks through for a creation index.
pub const SEARCH_STRIDE: usize = 50_000;
/// The handles shown of those that are pending, retained or related.
pub const SAMPLED_HANDLES: usize = 12;
pub const SUMMARY_BYTES: usize = 120;
/// A value without `Debug` that has more gets no summary.
pub const SUMMARIZED_ITEMS: usize = 500;
pub const VALUE_BYTES: usize = 16 * 1024;
pub const FIELDS: usize = 64;
pub const CHARTED_FRAMES: usize = 240;
/// Those whose times are kept, for the slider of a timeline.
pub const TIMED_FRAMES: usize = 3600;
/// The frames in one page of an entity's past.
pub const PAST_FRAMES: usize = 30;
/// The ancestors shown above a branch of a hierarchy.
pub const ANCESTORS: usize = 8;
/// For a whole queue, as JSON.
pub const QUEUE_BYTES: usize = 64 * 1024;
pub const SYSTEMS_OF_A_FRAME: usize = 5;
/// Those that can be undone.
pub const EDITS: usize = 100;

/// For each recorded system.
pub const BATCHES: usize = 64;
pub const ENTITIES_OF_A_BATCH: usize = 100;
/// Beyond those, the entities of a batch whose causes are kept because a recorded change leads to them.
pub const LINKED_ENTITIES_OF_A_BATCH: usize = 1000;
/// For each recorded collector, the pending entities whose causes are kept.
pub const CAUSES: usize = 50_000;
/// The changes between two batches whose values are kept.
pub const CAUSES_WITH_VALUES: usize = 1000;
pub const HISTORIES: usize = 8;
/// The histories of which it is remembered that they were dropped.
pub const DROPPED_HISTORIES: usize = 64;
pub const CHANGES_OF_A_HISTORY: usize = 300;

/// Makes room by taking out the oldest, which it returns.
pub fn push_bounded<T>(ring: &mut VecDeque<T>, item: T, limit: usize) -> Option<T> {
    let oldest = if ring.len() >= limit { ring.pop_front() } else { None };
    ring.push_back(item);
    oldest
}
