//! Lets two slots trade their entities, and with them their numbers.

use super::block::Place;
use super::{LAST_GENERATION, Slots};
use crate::schema::VACANT;
use crate::storage::slot::Slot;
use crate::util::hints::prefetch;
use crate::util::prelude::*;

impl Slots {
    /// The slots of `block` that can take an entity.
    #[inline]
    pub(in crate::storage) fn free_slots(&self, block: usize) -> u64 {
        self.roster.block(block).map_or(u64::MAX, |block| !block.taken)
    }

    /// The numbers that are not the indices of their slots, in ascending order, each with its slot.
    pub(crate) fn strays(&self) -> Vec<(u32, u32)> {
        let mut strays: Vec<_> = self.roster.strays().collect();
        strays.sort_unstable();
        strays
    }

    /// Whether `slot` has no entity, and could take one.
    pub(in crate::storage) fn is_free(&self, slot: Slot) -> bool {
        (VACANT..VACANT | LAST_GENERATION).contains(&self.roster.occupant(slot).generation)
    }

    /// Neither slot is retired, and `second` has an entity only if `first` has. It may be in the next new block.
    ///
    /// Returns whether the block of `first` is left without entities.
    pub(in crate::storage) fn swap(&mut self, first: Slot, second: Slot) -> bool {
        // Waking one block may give another a different page.
        self.roster.wake(first.block());
        let pages = [self.roster.wake(second.block()), self.roster.expect_page(first.block())];
        pages.into_iter().for_each(|page| self.roster.books[page].releases += 1);
        let [left, arrived] = self.roster.trade([(first, pages[1]), (second, pages[0])]);
        left & VACANT != 0 && arrived & VACANT == 0 && self.count_move(first, second)
    }

    pub(in crate::storage) fn prefetch_occupant(&self, slot: Slot) {
        let roster = &self.roster;
        roster.prefetch(slot);
        prefetch(roster.creation_indices.as_ptr().wrapping_add(slot.index()));
        prefetch(roster.numbers.as_ptr().wrapping_add(slot.index()));
    }

    /// It waits for the slot's number, which `prefetch_occupant` asks for.
    #[inline]
    pub(in crate::storage) fn prefetch_home(&self, slot: Slot) {
        if let Some(&number) = self.roster.numbers.get(slot.index()) {
            prefetch(self.roster.homes.as_ptr().wrapping_add(number as usize));
        }
    }

    fn count_move(&mut self, from: Slot, to: Slot) -> bool {
        if self.roster.block_mut(to.block()).place == Place::Empty {
            self.claim(to.block(), self.shape_of(from.block()));
        }
        let block = self.roster.block_mut(to.block());
        (block.live, block.taken, block.count) = (block.live | to.bit(), block.taken | to.bit(), block.count + 1);
        if self.has_outgrown(to.block()) {
            self.refile(to.block());
        }
        let block = self.roster.block_mut(from.block());
        (block.live, block.taken, block.count) = (block.live & !from.bit(), block.taken & !from.bit(), block.count - 1);
        block.count < block.floor && self.refile(from.block())
    }
}
