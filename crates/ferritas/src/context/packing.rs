//! Moving entities to other slots, with all that a context keeps by slot.

use super::untyped::Core;
use crate::observe::Observers;
use crate::schema::Error;
use crate::storage::{Slot, Storage};
use crate::util::bits::BitSet;

impl Core {
    /// Packs the storage with at most `budget` moves, or else wholly. Returns the number of moves.
    pub(crate) fn pack(&mut self, budget: Option<usize>) -> Result<usize, Error> {
        self.catch_up()?;
        let Self { storage, observers, attached, scratch, .. } = self;
        let mut follow = |storage: &Storage, slots| follow_swap(storage, observers, attached, slots);
        match budget {
            Some(budget) => Ok(scratch.packer.pack_some(storage, budget, &mut follow)),
            None => {
                let moves = scratch.packer.pack(storage, &mut follow);
                self.shrink_to_fit().map(|()| moves)
            }
        }
    }

    /// Trades what a restore leaves as it is, ahead of one that trades the entities of `slots`.
    pub(super) fn swap_views(&mut self, slots: [Slot; 2]) {
        follow_swap(&self.storage, &mut self.observers, &mut self.attached, slots);
        self.storage.swap_transients(slots);
    }
}

/// Called just before two slots trade. Whatever else goes by slot belongs here.
fn follow_swap(storage: &Storage, observers: &mut Observers, attached: &mut BitSet, slots: [Slot; 2]) {
    observers.follow_swap(storage, slots);
    attached.swap(slots[0].index(), slots[1].index());
}
