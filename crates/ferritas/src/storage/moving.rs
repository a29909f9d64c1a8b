//! Moving entities, or only their transient components, between slots. It runs no user code.

use super::Storage;
use super::slot::Slot;
use crate::util::hints::prefetch;

impl Storage {
    /// Trades all that two slots hold. Neither is retired, and the second has an entity only if the first has.
    pub(super) fn swap_slots(&mut self, slots: [Slot; 2]) {
        self.swap_values(slots, false);
        if self.slots.swap(slots[0], slots[1]) {
            self.usage.clear(slots[0].block());
        }
    }

    /// Asks for the memory that moving the entity in `slot` will touch, so that the cache misses of many moves overlap.
    pub(super) fn prefetch_slot(&self, slot: Slot) {
        self.slots.prefetch_occupant(slot);
        let columns = self.usage.columns(slot.block()).map(|column| self.column(column));
        columns.filter_map(|column| column.find(slot, column.info().size())).for_each(|value| prefetch(value));
    }

    /// Trades only the transient values of two slots, ahead of a restore that trades their entities.
    pub(crate) fn swap_transients(&mut self, slots: [Slot; 2]) {
        self.swap_values(slots, true);
    }

    fn swap_values(&mut self, slots: [Slot; 2], only_transient: bool) {
        let (blocks, columns) = ([slots[0].block(), slots[1].block()], &mut self.columns);
        self.usage.cover(blocks[0].max(blocks[1]) + 1);
        self.usage.update_pair(blocks, |column| {
            let column = &mut columns[column];
            if !only_transient || column.info().is_transient() {
                column.trade(slots[0], slots[1]);
            }
            [column.mask(blocks[0]) != 0, column.mask(blocks[1]) != 0]
        });
    }

    /// Calls `visit` with each column in which one of `slots` has a value, once or twice.
    pub(crate) fn each_column_of(&self, slots: [Slot; 2], mut visit: impl FnMut(usize)) {
        for slot in slots {
            self.usage.columns(slot.block()).for_each(|column| {
                if self.has(column, slot) {
                    visit(column);
                }
            });
        }
    }
}
