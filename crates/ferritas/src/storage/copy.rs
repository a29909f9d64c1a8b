//! Copies of a storage, for snapshots.

use super::Storage;
use super::column::Column;
use super::slot::Slot;
use super::slots::Slots;
use super::usage::Usage;
use crate::schema::{ComponentInfo, RawSchema, Schema};
use crate::util::DeferredPanic;
use crate::util::const_text::ConstText;
use crate::util::prelude::*;

/// The slots and the simulated columns of a storage. Its transient columns stay empty.
///
/// It is `Send + Sync` even for a `local` context, which `new` checks to be right.
pub(crate) struct StorageCopy {
    pub(crate) slots: Slots,
    pub(super) columns: Box<[Column]>,
    pub(super) usage: Usage,
    pub(crate) schema: RawSchema,
}

#[track_caller]
const fn check_copyable(context: &str, mut components: &[ComponentInfo]) {
    while let [info, rest @ ..] = components {
        let lacks = if !info.is_cloneable() { "`Clone`" } else { "`Send + Sync`" };
        if !(info.is_transient() || info.is_cloneable() && info.thread_safe) {
            ConstText::refuse(&[
                "cannot snapshot the context `",
                context,
                "`: its component `",
                info.name(),
                "` is not ",
                lacks,
                ". Make it so, or mark it `#[component(transient)]` if it is not simulated state.",
            ]);
        }
        components = rest;
    }
}

impl StorageCopy {
    pub(crate) fn new<C: Schema>() -> Self {
        const { check_copyable(C::NAME, C::COMPONENTS) };
        Self::empty(RawSchema::of::<C>())
    }

    fn empty(schema: RawSchema) -> Self {
        let columns = schema.components.iter().map(Column::new).collect();
        Self { slots: Slots::new(0), columns, usage: Usage::new(schema.components.len()), schema }
    }

    pub(crate) fn column(&self, column: usize) -> &Column {
        &self.columns[column]
    }

    pub(crate) fn capture(&mut self, storage: &Storage) {
        self.copy_from(&storage.slots, &storage.usage, &storage.columns);
    }

    fn copy_from(&mut self, slots: &Slots, usage: &Usage, columns: &[Column]) {
        self.slots.copy_from(slots);
        self.usage.copy_from(usage);
        for (copy, column) in self.columns.iter_mut().zip(columns) {
            if !column.info().is_transient() {
                copy.clone_from(column);
            }
        }
    }
}

impl Clone for StorageCopy {
    fn clone(&self) -> Self {
        let mut copy = Self::empty(self.schema);
        copy.copy_from(&self.slots, &self.usage, &self.columns);
        copy
    }
}

/// Building one from a save.
#[cfg(feature = "persist")]
impl StorageCopy {
    /// Gives `slot`, which has none, a value in a simulated column.
    pub(crate) fn put(&mut self, column: usize, slot: Slot, value: Box<dyn core::any::Any>) {
        let column = &mut self.columns[column];
        assert!(!column.info().is_transient() && column.staging.push_boxed(value), "a value is read as its own type");
        column.store_staged(slot);
    }

    /// Takes `slots`, which has an entity wherever there is a value.
    pub(crate) fn complete(&mut self, slots: Slots) {
        self.usage.cover(slots.extent());
        self.slots = slots;
        for (index, column) in self.columns.iter().enumerate() {
            column.blocks().for_each(|(block, _)| self.usage.insert(block, index));
        }
    }
}

/// Whether restoring the column runs user code.
fn needs_buffer(info: &ComponentInfo) -> bool {
    !info.is_transient() && !info.copy
}

/// The clones that a restore makes before it changes anything, and later the values they replaced.
#[derive(Default)]
pub(crate) struct RestoreBuffers(Vec<Column>);

impl RestoreBuffers {
    /// Makes every clone that restoring `copy` needs.
    pub(crate) fn prepare(&mut self, copy: &StorageCopy) {
        if self.0.is_empty() {
            self.0.extend(copy.schema.components.iter().filter(|info| needs_buffer(info)).map(Column::new));
        }
        for column in &mut self.0 {
            column.clone_from(&copy.columns[column.info().index()]);
        }
    }

    /// Drops the values and keeps the memory.
    pub(crate) fn clear(&mut self, panic: &DeferredPanic) {
        for column in &mut self.0 {
            panic.catch(|| column.clear());
        }
    }
}

impl Storage {
    /// Takes on the state of `copy`, for which `buffers` were prepared, without running user code.
    ///
    /// Transient values must be on entities that both states have, in the slots that those have in `copy`. If that was
    /// not captured from this storage, `foreign` gives the slot that each of its entities has here.
    pub(crate) fn restore(
        &mut self,
        copy: &StorageCopy,
        buffers: &mut RestoreBuffers,
        foreign: Option<&dyn Fn(Slot) -> Option<Slot>>,
    ) {
        if let Some(origin) = foreign {
            self.slots.restore_foreign(&copy.slots, origin);
        } else {
            self.slots.copy_from(&copy.slots);
            self.slots.branch();
        }
        self.usage.copy_from(&copy.usage);
        for column in &mut buffers.0 {
            self.columns[column.info().index()].swap_values(column);
        }
        for (index, column) in self.columns.iter_mut().enumerate() {
            if column.info().is_transient() {
                column.blocks().for_each(|(block, _)| self.usage.insert(block, index));
            } else if !needs_buffer(column.info()) {
                column.clone_from(&copy.columns[index]);
            }
        }
    }
}
