//! What happens to all values of a column at once: dropping, cloning and moving them to other memory.

use core::ptr;

use super::{Column, NO_PAGE};
use crate::storage::arena::{Arena, FULL_PAGE, is_packed};
use crate::util::DeferredPanic;
use crate::util::bits::{BLOCK, take_run};
use crate::util::prelude::*;

impl Column {
    /// The runs of adjacent values in a block: their bits, their offset in the page, and their number.
    fn runs(&self, mut mask: u64) -> impl Iterator<Item = (u64, usize, usize)> + use<> {
        let packed = is_packed(self.info.size());
        core::iter::from_fn(move || {
            let before = mask;
            if before == 0 {
                None
            } else if packed {
                mask = 0;
                Some((before, 0, before.count_ones() as usize))
            } else {
                let (start, end) = take_run(&mut mask);
                Some((before ^ mask, start, end - start))
            }
        })
    }

    /// Drops every value, even if one of the destructors panics, and forgets all pages.
    pub(in crate::storage) fn clear(&mut self) {
        let mut panic = DeferredPanic::default();
        let mut masks = core::mem::take(&mut self.masks);
        if self.info.needs_drop {
            for (&mask, &start) in masks.iter().zip(&self.starts) {
                for offset in self.runs(mask).flat_map(|(_, first, count)| first..first + count) {
                    // SAFETY: the value is initialised, and the column no longer has its bit.
                    panic.catch(|| unsafe { self.info.drop_value(self.address(start, offset, self.info.size())) });
                }
            }
        }
        masks.clear();
        self.masks = masks;
        self.starts.clear();
        self.summary.clear();
        self.classes.clear();
        (self.idle, self.in_slot_order) = (0, true);
        self.arena.mirror(&Arena::new(self.info.layout));
        panic.resume();
    }

    /// Becomes a clone of `other`, in the memory that it has. If a clone panics, it is left empty.
    pub(in crate::storage) fn clone_from(&mut self, other: &Self) {
        assert!(self.info.value_type() == other.info.value_type());
        let clone = self.info.clone.expect("only cloneable components are copied");
        let size = self.info.size();
        self.clear();
        self.arena.mirror(&other.arena);
        self.starts.clone_from(&other.starts);
        self.classes.clone_from(&other.classes);
        self.summary.clone_from(&other.summary);
        (self.idle, self.newest, self.in_slot_order) = (other.idle, other.newest, other.in_slot_order);
        if self.info.copy {
            self.arena.copy_bytes(&other.arena, size);
            self.masks.clone_from(&other.masks);
            return;
        }
        self.masks.resize(other.masks.len(), 0);
        let mut panic = DeferredPanic::default();
        panic.catch(|| {
            for (block, mask) in other.blocks() {
                let start = other.starts[block];
                for (run, offset, count) in other.runs(mask) {
                    // SAFETY: both columns have this page; the run is initialised in `other` only.
                    unsafe { clone(other.address(start, offset, size), self.address(start, offset, size), count) };
                    self.masks[block] |= run;
                }
            }
        });
        if panic.is_held() {
            panic.catch(|| self.clear());
        }
        panic.resume();
    }

    /// Trades values with `other`, but keeps what belongs to the context.
    pub(in crate::storage) fn swap_values(&mut self, other: &mut Self) {
        assert!(self.info.value_type() == other.info.value_type());
        core::mem::swap(self, other);
        core::mem::swap(&mut self.watch, &mut other.watch);
        core::mem::swap(&mut self.staging, &mut other.staging);
        core::mem::swap(&mut self.marks, &mut other.marks);
    }

    pub(in crate::storage) fn reserve(&mut self, additional: usize, blocks: usize) {
        let more = blocks.saturating_sub(self.masks.len());
        self.masks.reserve(more);
        self.starts.reserve(more);
        self.summary.reserve(more.div_ceil(BLOCK));
        if is_packed(self.info.size()) {
            self.classes.reserve(more);
            self.arena.reserve_free_lists();
        }
        // A packed page passes through every smaller class as it fills, and leaves those behind.
        let slack = if is_packed(self.info.size()) { BLOCK } else { 0 };
        let needed = self.arena.end() + (additional.next_multiple_of(BLOCK) + slack).saturating_sub(self.idle * BLOCK);
        if needed > self.arena.buffer.capacity() {
            self.arena.reserve(needed.max(self.arena.end() * 3 / 2));
        }
    }

    /// Moves the values into an arena that has just enough room, in the order of their blocks.
    pub(in crate::storage) fn shrink_to_fit(&mut self) {
        let size = self.info.size();
        let class_of = |mask: u64| {
            if is_packed(size) { mask.count_ones().next_power_of_two().trailing_zeros() as u8 } else { FULL_PAGE }
        };
        let blocks = self.blocks().last().map_or(0, |(block, _)| block + 1);
        self.cover(blocks);
        let mut arena = Arena::new(self.info.layout);
        arena.reserve(self.blocks().map(|(_, mask)| 1 << class_of(mask)).sum());
        for block in (0..blocks).filter(|_| size != 0) {
            let (mask, old) = (self.masks[block], core::mem::replace(&mut self.starts[block], NO_PAGE));
            if mask != 0 {
                let new = arena.take(class_of(mask));
                for (_, offset, count) in self.runs(mask) {
                    let to = arena.buffer.at(new as usize + offset);
                    // SAFETY: the run is within both pages, which are in different allocations.
                    unsafe { ptr::copy_nonoverlapping(self.address(old, offset, size), to, count * size) };
                }
                self.starts[block] = new;
                if let Some(class) = self.classes.get_mut(block) {
                    *class = class_of(mask);
                }
            }
        }
        (self.arena, self.idle, self.marks) = (arena, 0, Vec::new());
        self.in_slot_order = self.masks[..blocks].iter().all(|&mask| mask != 0);
        self.masks.shrink_to_fit();
        self.starts.shrink_to_fit();
        self.summary.shrink_to_fit();
        self.classes.shrink_to_fit();
    }
}
