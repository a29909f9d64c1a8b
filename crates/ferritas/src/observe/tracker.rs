//! Which slots of a column have changed, for those who need no order and no handles.

use alloc::sync::Arc;

use super::subscription::{DropQueue, Ended};
use crate::util::bits::BitSet;
use crate::util::prelude::*;

/// Marks the slots of one column that gain, lose or change a value, by any call or by a restore, until it is dropped.
///
/// The marks stay in its context: see [`Observers::changes`](super::Observers::changes).
pub(crate) struct Tracker {
    pub(super) id: u32,
    pub(super) drop_queue: Arc<DropQueue>,
}

impl Drop for Tracker {
    fn drop(&mut self) {
        self.drop_queue.post(Ended::Tracker(self.id));
    }
}

/// The marks of one [`Tracker`].
#[derive(Default)]
pub(crate) struct Changes {
    pub(super) column: usize,
    masks: BitSet,
    /// Those whose masks are not zero.
    blocks: Vec<u32>,
}

impl Changes {
    #[inline(always)]
    pub(crate) fn mark(&mut self, block: usize, mask: u64) {
        let marked = self.masks.word_mut(block);
        if *marked == 0 && mask != 0 {
            self.blocks.push(block as u32);
        }
        *marked |= mask;
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The blocks that have marks, with their masks, in the order first marked.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, u64)> + Clone {
        self.blocks.iter().map(|&block| (block as usize, self.masks.word(block as usize)))
    }

    pub(crate) fn clear(&mut self) {
        self.blocks.drain(..).for_each(|block| *self.masks.word_mut(block as usize) = 0);
    }
}
