//! Some slots of a column, as they are at another moment.

use core::ptr;

use super::Column;
use crate::schema::ComponentInfo;
#[cfg(feature = "persist")]
use crate::schema::ComponentRef;
use crate::storage::buffer::{Buffer, copy_value, swap_bytes};
use crate::storage::slot::Slot;
use crate::util::bits::{BLOCK, take_run};
use crate::util::platform::Vectors;
use crate::util::prelude::*;
use crate::util::{DeferredPanic, Marks};

/// How many blocks ahead a swap asks for memory.
const LOOKAHEAD: usize = 8;

#[derive(Clone, Copy)]
struct Entry {
    block: u32,
    /// The position of its first value. It has room for one for each slot of `covered`.
    first: u32,
    covered: u64,
    /// The slots that have a value, which is initialised.
    present: u64,
}

impl Entry {
    #[inline(always)]
    fn position(self, slot: Slot) -> usize {
        self.first as usize + (self.covered & (slot.bit() - 1)).count_ones() as usize
    }

    /// The runs of adjacent slots in `mask`: the first of each, and their number. Their values are adjacent too, here
    /// and in a page.
    #[inline(always)]
    fn runs(self, mut mask: u64) -> impl Iterator<Item = (Slot, usize)> {
        core::iter::from_fn(move || {
            let (start, end) = (mask != 0).then(|| take_run(&mut mask))?;
            Some((Slot::at(self.block as usize * BLOCK + start), end - start))
        })
    }
}

/// For the slots that it covers, which have a value, and those values. Like a column, it claims to be `Send + Sync`.
pub(in crate::storage) struct ColumnDelta {
    info: &'static ComponentInfo,
    entries: Vec<Entry>,
    values: Buffer,
}

impl ColumnDelta {
    pub(in crate::storage) fn new(info: &'static ComponentInfo) -> Self {
        Self { info, entries: Vec::new(), values: Buffer::new(info.layout, 1) }
    }

    pub(in crate::storage) fn column(&self) -> usize {
        self.info.index()
    }

    pub(in crate::storage) fn covered(&self) -> impl Iterator<Item = (usize, u64)> + Clone {
        self.entries.iter().map(|entry| (entry.block as usize, entry.covered))
    }

    pub(in crate::storage) fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>() + self.values.bytes()
    }

    /// The value in `slot`, whose block is the `nth` of those [covered](Self::covered). The outer `None` says that the
    /// slot is not covered.
    #[cfg(feature = "persist")]
    pub(in crate::storage) fn value(&self, nth: usize, slot: Slot) -> Option<Option<ComponentRef<'_>>> {
        let entry = self.entries[nth];
        // SAFETY: the value of a slot that is present is initialised, and `self` is borrowed.
        let value = || unsafe { self.info.borrow(self.values.at(entry.position(slot))) };
        (entry.covered & slot.bit() != 0).then(|| (entry.present & slot.bit() != 0).then(value))
    }

    /// Becomes a clone of the marked slots of `source`.
    pub(in crate::storage) fn capture(&mut self, source: &Column, marks: &Marks) {
        // For the instructions that count bits.
        Vectors::widest().run(
            #[inline(always)]
            || self.capture_with_any_vectors(source, marks),
        );
    }

    #[inline(always)]
    fn capture_with_any_vectors(&mut self, source: &Column, marks: &Marks) {
        assert!(self.info.value_type() == source.info.value_type());
        let (clone, size) = (self.info.clone.expect("only cloneable components are copied"), self.info.size());
        self.clear();
        let count: usize = marks.iter().map(|(_, mask)| mask.count_ones() as usize).sum();
        if count > self.values.capacity() {
            self.values.set_capacity(count + count / 8);
        }
        let mut first = 0;
        for (block, covered) in marks.iter() {
            let entry = Entry { block: block as u32, first, covered, present: 0 };
            self.entries.push(entry);
            first += covered.count_ones();
            for (slot, count) in entry.runs(covered & source.mask(block)) {
                let from = source.find(slot, size).expect("the slot is in the mask");
                // SAFETY: the run is initialised in `source`, and has room here. It counts as present once it is cloned.
                unsafe {
                    let to = self.values.at(entry.position(slot));
                    if self.info.copy { copy_value(from, to, count * size) } else { clone(from, to, count) }
                }
                let last = self.entries.len() - 1;
                self.entries[last].present |= u64::MAX >> (BLOCK - count) << slot.offset();
            }
        }
    }

    /// Trades the covered slots with `target`, which runs no user code. Doing it again undoes it.
    ///
    /// `gained` is called with each block in which `target` may have had no value before.
    pub(in crate::storage) fn swap(&mut self, target: &mut Column, gained: &mut dyn FnMut(usize)) {
        Vectors::widest().run(
            #[inline(always)]
            || self.swap_with_any_vectors(target, gained),
        );
    }

    #[inline(always)]
    fn swap_with_any_vectors(&mut self, target: &mut Column, gained: &mut dyn FnMut(usize)) {
        assert!(self.info.value_type() == target.info.value_type());
        let size = self.info.size();
        for at in 0..self.entries.len() {
            if let Some(ahead) = self.entries.get(at + LOOKAHEAD) {
                let first = ahead.block as usize * BLOCK + ahead.covered.trailing_zeros() as usize;
                target.pages().prefetch(Slot::at(first), size);
            }
            let (entry, block) = (self.entries[at], self.entries[at].block as usize);
            let theirs = entry.covered & target.mask(block);
            let own = |slot| self.values.at(entry.position(slot));
            // SAFETY: each value is initialised where it is read from, and both sides have room for it. Who has which is
            // recorded by `vacate`, by `occupy` and just below, and nothing in between can unwind.
            unsafe {
                for (slot, count) in entry.runs(theirs & entry.present) {
                    swap_bytes(own(slot), target.find(slot, size).unwrap_unchecked(), count * size);
                }
                for slot in Slot::each(block, theirs & !entry.present) {
                    ptr::copy_nonoverlapping(target.find(slot, size).unwrap_unchecked(), own(slot), size);
                    target.vacate(slot, size);
                }
                for slot in Slot::each(block, entry.present & !theirs) {
                    ptr::copy_nonoverlapping(own(slot), target.occupy(slot, size).unwrap_unchecked().0, size);
                    target.newest = slot;
                }
            }
            self.entries[at].present = theirs;
            if entry.present & !theirs != 0 {
                gained(block);
            }
        }
    }

    /// Drops every value, even if one of the destructors panics.
    pub(in crate::storage) fn clear(&mut self) {
        if !self.info.needs_drop {
            return self.entries.clear();
        }
        let mut panic = DeferredPanic::default();
        while let Some(entry) = self.entries.pop() {
            for slot in Slot::each(entry.block as usize, entry.present) {
                // SAFETY: the value is initialised, and its entry is gone.
                panic.catch(|| unsafe { self.info.drop_value(self.values.at(entry.position(slot))) });
            }
        }
        panic.resume();
    }
}

impl Drop for ColumnDelta {
    fn drop(&mut self) {
        self.clear();
    }
}
