//! The entities that one collector has pending.

use crate::bits::{BitSet, locate};
use crate::entity::Entity;
use crate::handles::Handles;
use crate::storage::Slots;

/// Handles in the order first collected. It cannot hold a slot back, since watchers must not influence
/// handles, so `seen` speaks of a slot's present entity only.
pub(super) struct Log<C> {
    pub(super) seen: BitSet,
    pub(super) entities: Handles<C>,
    /// How many of them the registry has filed by block.
    pub(super) filed: usize,
}

impl<C> Log<C> {
    pub(super) fn new() -> Self {
        Self { seen: BitSet::default(), entities: Handles::new(), filed: 0 }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, entity: Entity<C>) {
        let (block, bit) = locate(entity.slot());
        let seen = self.seen.word_mut(block);
        if *seen & bit == 0 {
            *seen |= bit;
            self.entities.push(entity);
        }
    }

    /// Like `note`, but returns false rather than grow.
    #[inline(always)]
    pub(super) fn note_in_place(&mut self, entity: Entity<C>) -> bool {
        let (block, bit) = locate(entity.slot());
        let Some(seen) = self.seen.words_mut().get_mut(block) else { return false };
        if *seen & bit == 0 {
            if !self.entities.push_in_place(entity) {
                return false;
            }
            *seen |= bit;
        }
        true
    }

    #[inline(always)]
    pub(super) fn note_block(&mut self, block: usize, mask: u64, slots: &Slots) {
        let seen = self.seen.word_mut(block);
        let new = mask & !*seen;
        *seen |= mask;
        self.entities.push_block(block, new, slots);
    }

    /// Forgets which slots are pending, ahead of emptying `entities`.
    pub(super) fn unsee(&mut self) {
        self.filed = 0;
        // Wiping a word costs about an eighth of visiting an entity.
        if self.entities.len() * 8 >= self.seen.words().len() {
            self.seen.clear();
        } else {
            self.entities.iter().for_each(|entity| _ = self.seen.remove(entity.slot()));
        }
    }
}
