//! The entities that one collector has pending.

use crate::schema::RawEntity;
use crate::storage::{HandleList, Slot, Slots};
use crate::util::bits::BitSet;

/// Handles in the order first collected. It cannot hold a slot back, since watchers must not influence
/// handles, so `seen` speaks of a slot's present entity only.
#[derive(Default)]
pub(super) struct Log {
    pub(super) seen: BitSet,
    pub(super) entities: HandleList,
    /// How many of them `Collectors` has filed by block.
    pub(super) filed: usize,
    /// How many of them are dead, if its collector has no use for those.
    pub(super) dead: Option<usize>,
    pub(super) may_have_dead: bool,
}

/// Fewer dead entities than this are not worth forgetting.
pub(super) const FEW_DEAD: usize = 1024;

impl Log {
    #[inline(always)]
    pub(super) fn note(&mut self, entity: RawEntity, slot: Slot) {
        let (block, bit) = (slot.block(), slot.bit());
        let seen = self.seen.word_mut(block);
        if *seen & bit == 0 {
            *seen |= bit;
            self.entities.push(entity);
        }
    }

    /// Like `note`, but returns false rather than grow.
    #[inline(always)]
    pub(super) fn note_in_place(&mut self, entity: RawEntity, slot: Slot) -> bool {
        let (block, bit) = (slot.block(), slot.bit());
        let Some(seen) = self.seen.words_mut().get_mut(block) else { return false };
        if *seen & bit == 0 {
            if !self.entities.push_in_place(entity) {
                return false;
            }
            *seen |= bit;
        }
        true
    }

    /// Notes those whose slots are in `masks`.
    pub(super) fn note_each(&mut self, entities: &[(RawEntity, Slot)], masks: &[u64]) {
        let Some(last) = masks.len().checked_sub(1) else { return };
        self.seen.word_mut(last);
        let seen = &mut self.seen.words_mut()[..=last];
        self.entities.push_filtered(entities, |slot| {
            let is_new = slot.block() <= last && masks[slot.block()] & !seen[slot.block()] & slot.bit() != 0;
            if is_new {
                seen[slot.block()] |= slot.bit();
            }
            is_new
        });
    }

    #[inline(always)]
    pub(super) fn note_block(&mut self, block: usize, mask: u64, slots: &Slots) {
        let seen = self.seen.word_mut(block);
        let new = mask & !*seen;
        *seen |= mask;
        self.entities.push_block(block, new, slots);
    }

    /// Counts one of its entities as dead, once all are filed. When they are forgotten depends on the list alone, and so
    /// is the same after a restore or a load.
    #[inline]
    pub(super) fn count_death(&mut self, slots: &Slots) {
        self.may_have_dead = true;
        let Some(dead) = &mut self.dead else { return };
        *dead += 1;
        if *dead > FEW_DEAD && *dead * 2 > self.entities.len() {
            self.entities.retain(|entity| slots.contains(entity));
            (*dead, self.filed) = (0, self.entities.len());
        }
    }

    /// Forgets which slots are pending, ahead of emptying `entities`.
    pub(super) fn unsee(&mut self, slots: &Slots) {
        (self.filed, self.dead, self.may_have_dead) = (0, self.dead.and(Some(0)), false);
        // Visiting an entity costs about as much as wiping so many words, which also brings them into the cache.
        const WORDS_PER_ENTITY: usize = 32;
        if self.entities.len() * WORDS_PER_ENTITY >= self.seen.words().len() {
            self.seen.clear();
        } else {
            let seen = self.seen.words_mut();
            for &entity in &*self.entities {
                seen.get_mut(slots.slot_of(entity).block()).into_iter().for_each(|seen| *seen = 0);
            }
        }
    }
}
