//! Where entities and their components live.
//!
//! An entity has a slot, and slots come in blocks of 64. A column holds one component type: for each
//! block, a mask of the slots that have it and a page of values. Everything that this module exports is
//! safe, but for the page pointers that `fetch` uses and the cast to [`TypedStorage`].
#![allow(unsafe_code)]

mod arena;
mod buffer;
mod column;
mod copy;
mod delta;
#[cfg(feature = "persist")]
mod delta_reader;
mod erased_vec;
mod handle_list;
mod links;
mod moving;
mod packer;
#[cfg(feature = "persist")]
mod plain_row;
mod slot;
pub(crate) mod slots;
mod staging;
mod typed;
mod usage;

pub(crate) use arena::is_packed;
pub(crate) use column::{Column, Pages};
pub(crate) use copy::{RestoreBuffers, StorageCopy};
pub(crate) use delta::{Changed, StorageDelta};
#[cfg(feature = "persist")]
pub(crate) use delta_reader::{DeltaReader, Row};
pub(crate) use erased_vec::{ErasedVec, Moved, Source};
pub use handle_list::EntityList;
pub(crate) use handle_list::{HandleList, Span, Spanned};
pub(crate) use links::Graph;
pub(crate) use packer::Packer;
#[cfg(feature = "persist")]
pub(crate) use plain_row::PlainRow;
pub(crate) use slot::Slot;
pub(crate) use slots::{Handles, Slots};
pub use typed::TypedStorage;
use usage::Usage;

use crate::schema::{ComponentRef, RawEntity, RawSchema, Role, ShapeKey};
use crate::util::platform::Vectors;
use crate::util::prelude::*;

/// The slots and columns of one context.
///
/// It claims to be `Send + Sync` whatever its components are. Its context takes that back if it is `local`.
pub struct Storage {
    pub(crate) slots: Slots,
    /// One for each component of the schema, in that order; typed access relies on it.
    columns: Box<[Column]>,
    usage: Usage,
    /// Those that queries are run with.
    pub(crate) vectors: Vectors,
    schema: RawSchema,
}

impl Storage {
    pub(crate) fn new(schema: RawSchema, start_index: u64) -> Self {
        let mut storage = Self {
            slots: Slots::new(start_index),
            columns: schema.components.iter().map(Column::new).collect(),
            usage: Usage::new(schema.components.len()),
            vectors: Vectors::widest(),
            schema,
        };
        (0..storage.columns.len()).for_each(|column| storage.set_watch(column, 0));
        storage
    }

    #[inline(always)]
    pub(crate) fn schema(&self) -> &RawSchema {
        &self.schema
    }

    #[inline(always)]
    pub(crate) fn column(&self, column: usize) -> &Column {
        &self.columns[column]
    }

    #[inline(always)]
    pub(crate) fn has(&self, column: usize, slot: Slot) -> bool {
        self.columns[column].has(slot)
    }

    #[inline]
    pub(crate) fn value(&self, column: usize, slot: Slot) -> Option<ComponentRef<'_>> {
        self.columns[column].value(slot)
    }

    /// Records how closely the context follows changes to a column; zero is not at all.
    pub(crate) fn set_watch(&mut self, column: usize, watch: u8) {
        self.columns[column].watch = watch;
        // The sources of a target must hear of its death.
        let is_list = self.columns[column].info().role() == Role::SourceList;
        self.usage.set_plain(column, watch == 0 && self.columns[column].is_plain() && !is_list);
    }

    #[inline(always)]
    pub(crate) fn allocate(&mut self, shape: ShapeKey) -> (RawEntity, Slot) {
        self.slots.allocate(shape, |block| self.usage.cover(block + 1))
    }

    /// Destroys the entity in `slot`, if nobody watches its columns and clearing its bits is all it takes.
    #[inline(always)]
    pub(crate) fn destroy_plain(&mut self, slot: Slot) -> bool {
        let columns = &mut self.columns;
        // SAFETY: `usage` names only columns that exist, and calls back only with those that are
        // plain: their values need no drop and their pages are not packed.
        let forget = |column: usize| unsafe { columns.get_unchecked_mut(column).forget(slot) };
        let plain = self.usage.retain_if_plain(slot.block(), forget);
        if plain {
            self.slots.release(slot);
        }
        plain
    }

    /// Removes and drops the value of `slot`, if it has one.
    #[inline]
    pub(crate) fn discard(&mut self, column: usize, slot: Slot) {
        let column = &mut self.columns[column];
        if column.is_plain() {
            // SAFETY: a plain column is not packed.
            unsafe { column.forget(slot) };
        } else {
            column.move_to_staging(slot);
            column.staging.clear();
        }
    }

    /// Trades the values of two slots, if both have one.
    pub(crate) fn swap(&mut self, column: usize, first: Slot, second: Slot) {
        self.columns[column].swap(first, second);
    }

    /// Frees the slot of an entity that has no components left.
    pub(crate) fn release(&mut self, slot: Slot) {
        if self.slots.release(slot) {
            self.usage.clear(slot.block());
        }
    }

    /// The first component of `slot` from `from` on, in declared order. Hidden columns do not count.
    #[inline]
    pub(crate) fn next_component(&self, slot: Slot, mut from: usize) -> Option<usize> {
        loop {
            let column = self.usage.next(slot.block(), from).filter(|&column| column < self.schema.declared().len())?;
            if self.has(column, slot) {
                return Some(column);
            }
            from = column + 1;
        }
    }

    /// In declared order. It is fastest with `for_each`.
    #[inline(always)]
    pub(crate) fn components_of(&self, slot: Slot) -> impl Iterator<Item = usize> {
        let declared = &self.columns[..self.schema.declared().len()];
        self.usage
            .columns(slot.block())
            .filter(move |&index| declared.get(index).is_some_and(|column| column.has(slot)))
    }

    /// Asks for the memory that checking `entities` and finding their values in `column` will read.
    pub(crate) fn prefetch(&self, column: usize, entities: &[RawEntity]) {
        let (pages, size) = (self.column(column).pages(), self.column(column).info().size());
        for &entity in entities {
            let slot = self.slots.slot_of(entity);
            self.slots.prefetch(slot);
            pages.prefetch(slot, size);
        }
    }

    /// Makes room for `additional` more entities with values in `columns`.
    pub(crate) fn reserve(&mut self, columns: &[usize], additional: usize) {
        let blocks = self.slots.reserve(additional);
        self.usage.reserve(blocks);
        columns.iter().for_each(|&column| self.columns[column].reserve(additional, blocks));
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.usage.shrink_to(self.slots.extent());
        self.columns.iter_mut().for_each(Column::shrink_to_fit);
    }

    /// Makes room for a query to mark the values that it writes.
    pub(crate) fn cover_marks(&mut self, column: usize) {
        self.columns[column].cover_marks();
    }

    /// Returns those of `mask` in `block` that a query has marked as written, and clears their marks.
    pub(crate) fn take_marks(&mut self, column: usize, block: usize, mask: u64) -> u64 {
        self.columns[column].take_marks(block, mask)
    }
}
