//! Which slots of a column have changed, for those who need no order and no handles.

use alloc::sync::Arc;

use super::subscription::{DropQueue, Ended};

/// Marks the slots of one column that gain, lose or change a value, by any call or by a restore, until it is dropped.
///
/// The marks stay in its context: see [`Observers::changes`](super::Observers::changes).
pub(crate) struct Tracker {
    pub(super) id: u32,
    pub(crate) column: usize,
    pub(super) drop_queue: Arc<DropQueue>,
}

impl Drop for Tracker {
    fn drop(&mut self) {
        self.drop_queue.post(Ended::Tracker { id: self.id, column: self.column });
    }
}
