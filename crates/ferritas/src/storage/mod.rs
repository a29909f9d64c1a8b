//! Where entities and their components live.
//!
//! An entity keeps its slot for life, and slots come in blocks of 64. A column holds one component
//! type: for each block, a mask of the slots that have it and a page of values. Everything that this
//! module exports to the rest of the crate is safe, but for the page pointers that `query` uses.
#![allow(unsafe_code)]

mod arena;
mod bin;
mod buffer;
mod column;
pub(crate) mod frozen;
mod hand;
mod info;
mod prefetch;
mod probe;
mod schema;
pub(crate) mod slots;
mod tagged;
mod usage;

use std::marker::PhantomData;

pub(crate) use bin::Bin;
pub(crate) use column::{Column, Pages, is_packed};
pub(crate) use frozen::{Frozen, FrozenBin, Thawed};
pub use info::{ComponentInfo, ComponentRef};
pub use probe::{Abilities, Lacking, Probe, SerdeOps};
pub use schema::{Has, Local, LocalSchema, Mode, Schema, SetMember, Threaded, check_schema, thread_safe};
pub(crate) use slots::{Slots, Stamp};
pub(crate) use tagged::TaggedTable;
use usage::Usage;

use crate::bits::{BLOCK, locate};
use crate::component::Component;
use crate::entity::RawEntity;

/// The slots and columns of one context.
pub struct Storage<C: Schema> {
    pub(crate) slots: Slots,
    /// One for each of `C::components()`, in that order; typed access relies on it.
    columns: Box<[Column]>,
    usage: Usage<C>,
    /// Whether queries take the path compiled for AVX2. Only true if the processor has it.
    avx2: bool,
    /// Columns claim to be `Send + Sync`; this takes that back for a `local` context.
    mode: PhantomData<C::Mode>,
}

impl<C: Schema> Storage<C> {
    pub(crate) fn new(start_index: u64) -> Self {
        let mut storage = Self {
            slots: Slots::new(start_index),
            columns: C::components().iter().map(Column::new).collect(),
            usage: Usage::new(),
            avx2: false,
            mode: PhantomData,
        };
        storage.allow_avx2(true);
        (0..storage.columns.len()).for_each(|index| storage.set_watch(index, 0));
        storage
    }

    pub(crate) fn allow_avx2(&mut self, allowed: bool) {
        self.avx2 = allowed && has_avx2();
    }

    #[inline(always)]
    pub(crate) fn avx2(&self) -> bool {
        self.avx2
    }

    /// Runs `work`, which must be `inline(always)`, as AVX2 code where queries do.
    #[inline(always)]
    pub(crate) fn vectorised<R>(&self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // SAFETY: `avx2` is true only if the processor has these features.
            return unsafe { with_avx2(work) };
        }
        work()
    }

    #[inline(always)]
    pub(crate) fn column(&self, index: usize) -> &Column {
        &self.columns[index]
    }

    #[inline(always)]
    pub(crate) fn column_of<T: Component>(&self) -> &Column
    where
        C: Has<T>,
    {
        // SAFETY: `Has` promises that `INDEX` is within `C::components()`.
        unsafe { self.columns.get_unchecked(C::INDEX) }
    }

    #[inline(always)]
    fn column_of_mut<T: Component>(&mut self) -> &mut Column
    where
        C: Has<T>,
    {
        // SAFETY: as in `column_of`.
        unsafe { self.columns.get_unchecked_mut(C::INDEX) }
    }

    #[inline(always)]
    pub(crate) fn has(&self, index: usize, slot: usize) -> bool {
        self.columns[index].has(slot)
    }

    /// Records how closely the context follows changes to a column; zero is not at all.
    pub(crate) fn set_watch(&mut self, index: usize, watch: u8) {
        let column = &mut self.columns[index];
        column.watch = watch;
        self.usage.set_plain(index, watch == 0 && column.info().is_plain());
    }

    #[inline(always)]
    pub(crate) fn allocate(&mut self, shape: u64) -> RawEntity {
        self.slots.allocate(shape, |blocks| self.usage.cover(blocks))
    }

    #[inline(always)]
    pub(crate) fn get<T: Component>(&self, slot: usize) -> Option<&T>
    where
        C: Has<T>,
    {
        let value = self.column_of::<T>().find(slot, size_of::<T>())?;
        // SAFETY: the column holds values of `T`, and `find` returns only initialised ones.
        Some(unsafe { &*value.cast() })
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: Component>(&mut self, slot: usize) -> Option<&mut T>
    where
        C: Has<T>,
    {
        let value = self.column_of::<T>().find(slot, size_of::<T>())?;
        // SAFETY: as in `get`, and `self` is borrowed exclusively.
        Some(unsafe { &mut *value.cast() })
    }

    /// Gives `value` back if the slot already has a `T`.
    #[inline(always)]
    pub(crate) fn insert<T: Component>(&mut self, slot: usize, value: T) -> Result<(), T>
    where
        C: Has<T>,
    {
        // SAFETY: the size is that of the column's type, and the place is filled at once.
        let Some((place, first)) = (unsafe { self.column_of_mut::<T>().occupy(slot, size_of::<T>()) }) else {
            return Err(value);
        };
        // SAFETY: `occupy` returned room for one `T`.
        unsafe { place.cast::<T>().write(value) };
        if first {
            self.usage.insert(slot / BLOCK, C::INDEX);
        }
        if T::META.unique {
            self.column_of_mut::<T>().newest = slot;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn take<T: Component>(&mut self, slot: usize) -> Option<T>
    where
        C: Has<T>,
    {
        let column = self.column_of_mut::<T>();
        // SAFETY: the value is an initialised `T`, and `vacate` forgets it right after it is read.
        unsafe {
            let value = column.find(slot, size_of::<T>())?.cast::<T>().read();
            column.vacate(slot, size_of::<T>());
            Some(value)
        }
    }

    /// Destroys the entity in `slot`, if that takes no more than clearing its bits.
    #[inline(always)]
    pub(crate) fn destroy_plain(&mut self, slot: usize) -> bool {
        let (block, bit) = locate(slot);
        let columns = &mut self.columns;
        // SAFETY: `usage` names only columns that exist, and calls back only with those that are
        // plain: their values need no drop and their pages are not packed.
        let forget = |index: usize| unsafe { columns.get_unchecked_mut(index).forget(block, bit) };
        let plain = self.usage.retain_if_plain(block, forget);
        if plain {
            self.slots.release(slot);
        }
        plain
    }

    /// Removes and drops the value of `slot`, if it has one.
    #[inline]
    pub(crate) fn discard(&mut self, index: usize, slot: usize) {
        let column = &mut self.columns[index];
        if column.info().is_plain() {
            let (block, bit) = locate(slot);
            // SAFETY: a plain column is not packed.
            unsafe { column.forget(block, bit) };
        } else {
            column.lift(slot);
            column.hand.clear();
        }
    }

    /// Trades the values of two slots, if both have one.
    pub(crate) fn swap(&mut self, index: usize, first: usize, second: usize) {
        self.columns[index].swap(first, second);
    }

    /// Frees the slot of an entity that has no components left.
    pub(crate) fn release(&mut self, slot: usize) {
        if self.slots.release(slot) {
            self.usage.clear(slot / BLOCK);
        }
    }

    /// The first component of `slot` from `from` on, in declared order.
    #[inline]
    pub(crate) fn next_component(&self, slot: usize, mut from: usize) -> Option<usize> {
        loop {
            let index = self.usage.next(slot / BLOCK, from)?;
            if self.has(index, slot) {
                return Some(index);
            }
            from = index + 1;
        }
    }

    pub(crate) fn components_of(&self, slot: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.next_component(slot, 0), move |&index| self.next_component(slot, index + 1))
    }

    pub(crate) fn value(&self, index: usize, slot: usize) -> Option<ComponentRef<'_>> {
        self.columns[index].value(slot)
    }

    pub(crate) fn reserve_slots(&mut self, additional: usize) {
        let blocks = self.slots.reserve(additional);
        self.usage.reserve(blocks);
    }

    pub(crate) fn reserve(&mut self, index: usize, additional: usize) {
        let blocks = self.slots.blocks() + additional.div_ceil(BLOCK);
        self.columns[index].reserve(additional, blocks);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.columns.iter_mut().for_each(Column::shrink_to_fit);
    }

    /// Makes room for a query to mark the values that it writes.
    pub(crate) fn cover_marks(&mut self, index: usize) {
        self.columns[index].cover_marks();
    }

    /// Returns the slots of `block` that a query has marked as written, and clears the marks.
    pub(crate) fn take_marks(&mut self, index: usize, block: usize) -> u64 {
        self.columns[index].take_marks(block)
    }

    pub(crate) fn take_mark(&mut self, index: usize, slot: usize) -> bool {
        self.columns[index].take_mark(slot)
    }
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
