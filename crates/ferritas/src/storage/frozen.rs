//! Copies of a storage, for snapshots.

use super::usage::Usage;
use super::{Bin, Column, ComponentInfo, Schema, Slots, Storage};
use crate::bits::BitSet;
use crate::text::ConstText;

/// The slots and the simulated columns of a storage. Its transient columns stay empty.
///
/// It is `Send + Sync` even for a `local` context, which `new` checks to be right.
pub(crate) struct Frozen<C> {
    pub(crate) slots: Slots,
    columns: Box<[Column]>,
    usage: Usage<C>,
}

/// The clones that a restore makes before it changes anything, and later the values they replaced.
pub(crate) struct Thawed<C: Schema> {
    columns: Vec<Column>,
    /// The values that collectors keep, by the collector's id. The mode speaks for the columns too.
    kept: Vec<(u32, Bin<C::Mode>)>,
}

#[track_caller]
const fn check_freezable(context: &str, mut components: &[ComponentInfo]) {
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

impl<C: Schema> Frozen<C> {
    pub(crate) fn new() -> Self {
        const { check_freezable(C::NAME, C::COMPONENTS) };
        Self { slots: Slots::new(0), columns: C::components().iter().map(Column::new).collect(), usage: Usage::new() }
    }

    pub(crate) fn column(&self, index: usize) -> &Column {
        &self.columns[index]
    }

    pub(crate) fn capture(&mut self, storage: &Storage<C>) {
        self.slots.copy_from(&storage.slots);
        self.usage.copy_from(&storage.usage);
        for (copy, column) in self.columns.iter_mut().zip(&storage.columns) {
            if !column.info().is_transient() {
                copy.clone_from(column);
            }
        }
    }
}

/// Whether restoring the column runs user code.
fn needs_thawing(info: &ComponentInfo) -> bool {
    !info.is_transient() && !info.copy
}

impl<C: Schema> Thawed<C> {
    pub(crate) fn new() -> Self {
        Self { columns: Vec::new(), kept: Vec::new() }
    }

    /// Makes every clone that restoring `frozen` needs.
    pub(crate) fn prepare(&mut self, frozen: &Frozen<C>) {
        if self.columns.is_empty() {
            self.columns.extend(C::components().iter().filter(|info| needs_thawing(info)).map(Column::new));
        }
        for column in &mut self.columns {
            column.clone_from(&frozen.columns[column.info().index()]);
        }
    }

    /// Where the clones of the component at `index` wait that the collector `id` is to keep.
    pub(crate) fn kept(&mut self, id: u32, index: usize) -> &mut Bin<C::Mode> {
        let found = self.kept.binary_search_by_key(&(id, index), |(id, bin)| (*id, bin.info().index()));
        let position = found.unwrap_or_else(|position| {
            self.kept.insert(position, (id, Bin::new::<C>(index)));
            position
        });
        &mut self.kept[position].1
    }

    /// Drops the values, one column at a time through `guard`, and keeps the memory.
    pub(crate) fn clear(&mut self, guard: &crate::fault::Fault) {
        for column in &mut self.columns {
            guard.catch(|| column.clear());
        }
        for (_, bin) in &mut self.kept {
            guard.catch(|| bin.clear());
        }
    }
}

impl<C: Schema> Storage<C> {
    /// Takes on the state of `frozen`, for which `thawed` was prepared, without running user code.
    ///
    /// Transient values must be left only on `survivors`. `related` says that `frozen` was captured
    /// from this storage.
    pub(crate) fn restore(&mut self, frozen: &Frozen<C>, thawed: &mut Thawed<C>, survivors: &BitSet, related: bool) {
        let foreign = (!related).then(|| (survivors, self.slots.take_births()));
        self.slots.copy_from(&frozen.slots);
        self.slots.branch(foreign);
        self.usage.copy_from(&frozen.usage);
        for column in &mut thawed.columns {
            self.columns[column.info().index()].swap_values(column);
        }
        for (index, column) in self.columns.iter_mut().enumerate() {
            if column.info().is_transient() {
                column.blocks().for_each(|(block, _)| self.usage.insert(block, index));
            } else if !needs_thawing(column.info()) {
                column.clone_from(&frozen.columns[index]);
            }
        }
    }
}

/// A copy of a bin of a simulated component, which may cross threads as [`Frozen`] may.
pub(crate) type FrozenBin = Bin<()>;

impl FrozenBin {
    pub(crate) fn frozen(info: &'static ComponentInfo) -> Self {
        assert!(info.thread_safe, "only components that are `Send + Sync` are frozen");
        Self::with_info(info)
    }
}

/// Building one from a save.
#[cfg(feature = "serde")]
impl<C: Schema> Frozen<C> {
    /// Gives `slot`, which has none, a value of the simulated component at `index`.
    pub(crate) fn put(&mut self, index: usize, slot: usize, value: Box<dyn std::any::Any>) {
        let column = &mut self.columns[index];
        assert!(!column.info().is_transient() && column.hand.push_boxed(value), "a value is read as its own type");
        column.put_held(slot);
    }

    /// Takes `slots`, which has an entity wherever there is a value.
    pub(crate) fn complete(&mut self, slots: Slots) {
        self.usage.cover(slots.blocks());
        self.slots = slots;
        for (index, column) in self.columns.iter().enumerate() {
            column.blocks().for_each(|(block, _)| self.usage.insert(block, index));
        }
    }
}
