//! The difference between two states of a storage.
//!
//! A delta holds one side of it, and a storage or a copy the other. Swapping them goes from either state to the other
//! without a clone, so one delta serves to undo and to redo.

use super::Storage;
use super::column::Column;
use super::column::delta::ColumnDelta;
use super::copy::StorageCopy;
use super::slot::Slot;
use super::slots::Slots;
use super::slots::delta::SlotsDelta;
use super::usage::Usage;
use crate::util::prelude::*;
use crate::util::{DeferredPanic, Marks};

/// Where two states may differ.
pub(crate) struct Changed {
    /// The slots whose entities, names or blocks may.
    pub(crate) slots: Marks,
    /// For each column.
    pub(crate) values: Box<[Marks]>,
}

impl Changed {
    pub(crate) fn new(columns: usize) -> Self {
        Self { slots: Marks::default(), values: (0..columns).map(|_| Marks::default()).collect() }
    }

    /// Asks for the first changed value of each block, and its handle, which will be hashed and swapped next.
    fn prefetch(&self, slots: &Slots, columns: &[Column]) {
        for (column, marks) in columns.iter().zip(&self.values) {
            for slot in marks.iter().filter_map(|(block, mask)| Slot::each(block, mask).next()) {
                slots.prefetch(slot);
                column.pages().prefetch(slot, column.info().size());
            }
        }
    }

    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.values.iter_mut().for_each(Marks::clear);
    }
}

#[derive(Default)]
pub(crate) struct StorageDelta {
    pub(super) slots: SlotsDelta,
    /// Sorted. Those that cover nothing are kept for their memory.
    pub(super) columns: Vec<ColumnDelta>,
}

impl StorageDelta {
    /// Becomes what takes `copy` to the state of `storage`.
    pub(crate) fn capture_storage(&mut self, storage: &Storage, copy: &StorageCopy, changed: &Changed) {
        changed.prefetch(&copy.slots, &copy.columns);
        self.capture(&storage.slots, &storage.columns, &copy.slots, changed);
    }

    /// Becomes what takes `storage` to the state of `copy`.
    pub(crate) fn capture_copy(&mut self, copy: &StorageCopy, storage: &Storage, changed: &Changed) {
        changed.prefetch(&storage.slots, &storage.columns);
        self.capture(&copy.slots, &copy.columns, &storage.slots, changed);
    }

    fn capture(&mut self, slots: &Slots, columns: &[Column], target: &Slots, changed: &Changed) {
        self.columns.iter_mut().for_each(ColumnDelta::clear);
        self.slots.capture(slots, target, &changed.slots);
        for (column, marks) in columns.iter().zip(&changed.values).filter(|(_, marks)| !marks.is_empty()) {
            let position = self.columns.binary_search_by_key(&column.info().index(), ColumnDelta::column);
            let position = position.unwrap_or_else(|position| {
                self.columns.insert(position, ColumnDelta::new(column.info()));
                position
            });
            self.columns[position].capture(column, marks);
        }
    }

    /// Transient values must be left only on entities that both states have.
    pub(crate) fn swap_with_storage(&mut self, storage: &mut Storage) {
        self.swap(&mut storage.slots, &mut storage.columns, &mut storage.usage);
        storage.slots.branch();
    }

    pub(crate) fn swap_with_copy(&mut self, copy: &mut StorageCopy) {
        self.swap(&mut copy.slots, &mut copy.columns, &mut copy.usage);
    }

    fn swap(&mut self, slots: &mut Slots, columns: &mut [Column], usage: &mut Usage) {
        self.slots.swap(slots);
        let occupied = self.slots.covered().filter(|&(block, _)| slots.live(block) != 0);
        usage.cover(occupied.map(|(block, _)| block + 1).max().unwrap_or(0));
        for delta in &mut self.columns {
            let column = delta.column();
            delta.swap(&mut columns[column], &mut |block| usage.insert(block, column));
        }
    }

    /// Marks all that it covers.
    pub(crate) fn mark(&self, changed: &mut Changed) {
        changed.slots.extend(self.slots.covered());
        self.columns.iter().for_each(|delta| changed.values[delta.column()].extend(delta.covered()));
    }

    /// Drops the values and keeps the memory. It must be captured anew before the next swap.
    pub(crate) fn clear(&mut self, panic: &DeferredPanic) {
        self.columns.iter_mut().for_each(|delta| _ = panic.catch(|| delta.clear()));
    }

    /// The heap that it holds, without what the values own.
    pub(crate) fn bytes(&self) -> usize {
        self.slots.bytes() + self.columns.iter().map(|delta| size_of::<ColumnDelta>() + delta.bytes()).sum::<usize>()
    }
}
