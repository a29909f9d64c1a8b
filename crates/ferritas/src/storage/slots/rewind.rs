//! Going to another state, and telling which entities both states have.

use super::Slots;
use crate::storage::slot::Slot;
use crate::util::Marks;
use crate::util::prelude::*;

impl Slots {
    /// Becomes a copy of `other`, but stays in its own epoch.
    pub(in crate::storage) fn copy_from(&mut self, other: &Self) {
        self.roster.copy_from(&other.roster);
        self.shapes.copy_from(&other.shapes);
        (self.len, self.start_index, self.next_index) = (other.len, other.start_index, other.next_index);
        self.empty.copy_from(&other.empty);
        (self.first_empty, self.pack_start) = (other.first_empty, other.pack_start);
        if let Some(map) = self.by_creation_index.get_mut() {
            map.clear();
            map.extend(other.creation_entries());
        }
    }

    /// Starts a new epoch, after a restore.
    pub(in crate::storage) fn branch(&mut self) {
        self.epoch = self.epoch.checked_add(2).unwrap_or(2);
    }

    /// Restores a state of another context, whose births mean nothing here. `origin` gives the slot in which an entity
    /// of `other` is now. Those that have none count as born in between the epochs.
    pub(in crate::storage) fn restore_foreign(&mut self, other: &Self, origin: &dyn Fn(Slot) -> Option<Slot>) {
        self.branch();
        let slots = || other.live_blocks().flat_map(|(block, live)| Slot::each(block, live));
        let birth = |slot| origin(slot).map_or(self.epoch - 1, |slot| self.roster.occupant(slot).birth);
        let births: Vec<_> = slots().map(birth).collect();
        self.copy_from(other);
        for (slot, birth) in slots().zip(births) {
            let position = self.roster.wake(slot.block()) * crate::util::bits::BLOCK + slot.offset();
            self.roster.set_birth(position, birth);
        }
    }

    /// What tells the entity in `slot` from another that has its handle after a rollback: its creation index and its
    /// birth. The births of different contexts cannot be compared.
    #[inline]
    pub(crate) fn identity(&self, slot: Slot) -> (u64, u32) {
        let occupant = self.roster.occupant(slot);
        (occupant.creation_index, occupant.birth)
    }

    /// Starts or stops noting the blocks whose books change although none of their slots does.
    pub(crate) fn note_refiled(&mut self, noting: bool) {
        self.refiled = self.refiled.take().or_else(|| Some(Marks::default())).filter(|_| noting);
    }

    /// Those blocks since this was last cleared, each with one slot marked.
    pub(crate) fn refiled(&mut self) -> Option<&mut Marks> {
        self.refiled.as_mut()
    }

    #[inline]
    pub(super) fn note(&mut self, block: u32) {
        if let Some(refiled) = &mut self.refiled {
            refiled.mark(block as usize, 1);
        }
    }
}
