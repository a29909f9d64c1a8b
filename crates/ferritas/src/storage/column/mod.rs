//! The values of one component type.

pub(super) mod delta;
#[cfg(feature = "persist")]
mod hash;
mod whole;

use core::cell::UnsafeCell;
use core::ptr;

use super::arena::{Arena, FULL_PAGE, is_packed};
use super::buffer::copy_value;
use super::erased_vec::ErasedVec;
use super::slot::Slot;
use crate::schema::{ComponentInfo, ComponentRef};
use crate::util::bits::{self, BLOCK, locate, ones};
use crate::util::hints::prefetch;
use crate::util::prelude::*;

const NO_PAGE: u32 = u32::MAX;

/// Where in its page the value of `slot` is, given the mask of its block.
#[inline(always)]
const fn offset(mask: u64, slot: Slot, size: usize) -> usize {
    if is_packed(size) { (mask & (slot.bit() - 1)).count_ones() as usize } else { slot.offset() }
}

#[inline(always)]
const fn address(values: *mut u8, start: u32, offset: usize, size: usize) -> *mut u8 {
    // A flag has no page, and `NO_PAGE` is the greatest `usize` on a 32-bit target.
    values.wrapping_add((start as usize).wrapping_add(offset).wrapping_mul(size))
}

/// One byte for each slot of a block, which a query sets when it writes the value.
#[repr(transparent)]
struct Marks(UnsafeCell<[u8; BLOCK]>);

// SAFETY: marks are written only by a query that has borrowed the column exclusively, one byte for
// each item, and read only through `&mut`.
unsafe impl Sync for Marks {}

/// A set bit in `masks` means that the block has a page and the value is initialised.
///
/// The methods that take a `size` expect that of the component, so that a typed caller can pass a constant.
pub struct Column {
    masks: Vec<u64>,
    /// Where each block's page starts in the arena. As long as `masks`; unused for flags.
    starts: Vec<u32>,
    /// Whether each full page starts at the first slot of its block, as for a component that all entities have.
    in_slot_order: bool,
    /// A bit for each block whose mask is not zero. It covers `masks`.
    summary: Vec<u64>,
    arena: Arena,
    pub(crate) watch: u8,
    /// The class of each block's page, for a packed column only.
    classes: Vec<u8>,
    /// Blocks that are empty but keep their page, since they tend to fill again.
    idle: usize,
    /// The slot that got a value last, which is where to find a unique component.
    pub(in crate::storage) newest: Slot,
    pub(in crate::storage) staging: ErasedVec,
    marks: Vec<Marks>,
    info: &'static ComponentInfo,
}

/// The parts of a column that a query reads for each block.
#[derive(Clone, Copy)]
pub struct Pages<'a> {
    pub(crate) masks: &'a [u64],
    pub(crate) starts: &'a [u32],
    pub(crate) summary: &'a [u64],
    pub(crate) values: *mut u8,
    /// One byte for each slot that `masks` covers, after [`Column::cover_marks`].
    pub(crate) marks: *mut u8,
}

impl Pages<'_> {
    /// Asks for the value of `slot`. Unless it is packed, that need not wait for the mask.
    #[inline(always)]
    pub(in crate::storage) fn prefetch(self, slot: Slot, size: usize) {
        if let Some(&start) = self.starts.get(slot.block()) {
            let value = address(self.values, start, offset(bits::word(self.masks, slot.block()), slot, size), size);
            prefetch(self.masks.as_ptr().wrapping_add(slot.block()));
            prefetch(value);
            prefetch(value.wrapping_add(size).wrapping_sub(1));
        }
    }

    #[inline(always)]
    pub(in crate::storage) fn find(self, slot: Slot, size: usize) -> Option<*mut u8> {
        let mask = *self.masks.get(slot.block())?;
        if mask >> slot.offset() & 1 == 0 {
            return None;
        }
        // SAFETY: `starts` is as long as `masks`.
        let start = unsafe { *self.starts.get_unchecked(slot.block()) };
        let value = address(self.values, start, offset(mask, slot, size), size);
        // SAFETY: it points into the arena, or is the aligned address that stands for an empty one.
        unsafe { core::hint::assert_unchecked(!value.is_null()) };
        Some(value)
    }
}

impl Column {
    pub(in crate::storage) fn new(info: &'static ComponentInfo) -> Self {
        Self {
            masks: Vec::new(),
            starts: Vec::new(),
            in_slot_order: true,
            summary: Vec::new(),
            arena: Arena::new(info.layout),
            watch: 0,
            classes: Vec::new(),
            idle: 0,
            newest: Slot::at(0),
            staging: ErasedVec::new(info),
            marks: Vec::new(),
            info,
        }
    }

    #[inline(always)]
    pub(crate) fn info(&self) -> &'static ComponentInfo {
        self.info
    }

    /// Whether a value can be discarded by clearing its bit.
    #[inline]
    pub(in crate::storage) fn is_plain(&self) -> bool {
        !self.info.needs_drop && !is_packed(self.info.size())
    }

    #[inline(always)]
    pub(crate) fn mask(&self, block: usize) -> u64 {
        bits::word(&self.masks, block)
    }

    #[inline(always)]
    pub(crate) fn summary(&self, word: usize) -> u64 {
        bits::word(&self.summary, word)
    }

    #[inline(always)]
    pub(crate) fn has(&self, slot: Slot) -> bool {
        self.mask(slot.block()) >> slot.offset() & 1 != 0
    }

    /// The blocks that are not empty, with their masks.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (usize, u64)> + Clone {
        let blocks = self.summary.iter().enumerate().flat_map(|(index, &word)| ones(index, word));
        blocks.map(|block| (block, self.masks[block]))
    }

    /// The slots that have a value.
    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.blocks().flat_map(|(block, mask)| Slot::each(block, mask))
    }

    /// The slot that has the value of a unique component.
    #[inline]
    pub(crate) fn unique_slot(&self) -> Option<Slot> {
        self.has(self.newest).then_some(self.newest)
    }

    #[inline(always)]
    pub(crate) fn pages(&self) -> Pages<'_> {
        Pages {
            masks: &self.masks,
            starts: &self.starts,
            summary: &self.summary,
            values: self.arena.buffer.base(),
            marks: UnsafeCell::raw_get(self.marks.as_ptr().cast::<UnsafeCell<u8>>()),
        }
    }

    #[inline(always)]
    fn address(&self, start: u32, offset: usize, size: usize) -> *mut u8 {
        address(self.arena.buffer.base(), start, offset, size)
    }

    #[inline(always)]
    pub(in crate::storage) fn find(&self, slot: Slot, size: usize) -> Option<*mut u8> {
        self.pages().find(slot, size)
    }

    /// Like `find`, for a loop of lookups. It reads the column beforehand, so that the loop keeps that in registers.
    #[inline(always)]
    pub(in crate::storage) fn finder(&self, size: usize) -> impl Fn(Slot) -> Option<*mut u8> {
        let pages = self.pages();
        let ordered_masks = if self.in_slot_order && !is_packed(size) { pages.masks } else { &[] };
        #[inline(always)]
        move |slot| match ordered_masks.get(slot.block()) {
            Some(mask) if mask >> slot.offset() & 1 == 0 => None,
            Some(_) => {
                let value = address(pages.values, 0, slot.index(), size);
                debug_assert!(size == 0 || pages.find(slot, size) == Some(value));
                // SAFETY: as in `Pages::find`.
                unsafe { core::hint::assert_unchecked(!value.is_null()) };
                Some(value)
            }
            None => pages.find(slot, size),
        }
    }

    #[inline]
    pub(crate) fn value(&self, slot: Slot) -> Option<ComponentRef<'_>> {
        // SAFETY: `find` returns only initialised values, and `self` is borrowed.
        self.find(slot, self.info.size()).map(|value| unsafe { self.info.borrow(value) })
    }

    /// Sets the bit of `slot` unless it is set. Returns the place for the value, and whether the
    /// block may have been empty.
    ///
    /// # Safety
    ///
    /// `size` is the component's, and the caller initialises the place before anything can unwind.
    #[inline(always)]
    pub(in crate::storage) unsafe fn occupy(&mut self, slot: Slot, size: usize) -> Option<(*mut u8, bool)> {
        let (block, bit) = (slot.block(), slot.bit());
        if block >= self.masks.len() {
            self.cover(block + 1);
        }
        // SAFETY: `masks`, `starts` and `summary` now cover `block`, and nothing below shrinks them.
        unsafe {
            let mask = *self.masks.get_unchecked(block);
            if mask & bit != 0 {
                return None;
            }
            if is_packed(size) {
                self.open_gap(block, offset(mask, slot, size));
            } else if size != 0 && mask == 0 {
                self.attach_page(block);
            }
            // Flags come and go at random, so for them a store is cheaper than a branch.
            let first = size == 0 || mask == 0;
            if first {
                *self.summary.get_unchecked_mut(block / BLOCK) |= locate(block).1;
            }
            *self.masks.get_unchecked_mut(block) = mask | bit;
            Some((self.address(*self.starts.get_unchecked(block), offset(mask, slot, size), size), first))
        }
    }

    /// Like `occupy`, but does nothing unless the block has values already. It may give the place of a value.
    ///
    /// # Safety
    ///
    /// As for `occupy`, and the column is neither packed nor a flag.
    #[cfg(feature = "persist")]
    #[inline(always)]
    pub(in crate::storage) unsafe fn occupy_beside_others(&mut self, slot: Slot, size: usize) -> Option<*mut u8> {
        const BYTES_AHEAD: usize = 256;
        let mask = self.masks.get_mut(slot.block()).filter(|mask| **mask != 0)?;
        // SAFETY: `starts` is as long as `masks`.
        let place =
            address(self.arena.buffer.base(), unsafe { *self.starts.get_unchecked(slot.block()) }, slot.offset(), size);
        *mask |= slot.bit();
        // The next entities get the slots that follow, and their stores would each wait for memory in turn.
        prefetch(place.wrapping_add(BYTES_AHEAD));
        // SAFETY: it points into the arena.
        unsafe { core::hint::assert_unchecked(!place.is_null()) };
        Some(place)
    }

    #[cold]
    fn cover(&mut self, blocks: usize) {
        self.summary.resize(blocks.div_ceil(BLOCK), 0);
        self.starts.resize(blocks, NO_PAGE);
        if is_packed(self.info.size()) {
            self.classes.resize(blocks, 0);
        }
        self.masks.resize(blocks, 0);
    }

    #[cold]
    fn attach_page(&mut self, block: usize) {
        if self.starts[block] != NO_PAGE {
            self.idle -= 1;
            return;
        }
        // The sweep visits every block, so it waits until it gains a fair share of the pages.
        if self.arena.is_exhausted(FULL_PAGE) && self.idle * BLOCK * 4 > self.arena.end() {
            for (start, _) in self.starts.iter_mut().zip(&self.masks).rev().filter(|(_, mask)| **mask == 0) {
                if *start != NO_PAGE {
                    self.arena.give_back(core::mem::replace(start, NO_PAGE), FULL_PAGE);
                }
            }
            self.idle = 0;
        }
        self.starts[block] = self.arena.take(FULL_PAGE);
        self.in_slot_order &= self.starts[block] as usize == block * BLOCK;
    }

    /// Makes room at `rank` in a packed page.
    fn open_gap(&mut self, block: usize, rank: usize) {
        let (size, count) = (self.info.size(), self.masks[block].count_ones() as usize);
        let (old, class) = (self.starts[block], self.classes[block]);
        if count == 0 {
            (self.starts[block], self.classes[block]) = (self.arena.take(0), 0);
            return;
        }
        let new = if count == 1 << class { self.arena.take(class + 1) } else { old };
        // SAFETY: the old page holds `count` values, `rank <= count`, and the new has room for one more.
        unsafe {
            ptr::copy(self.address(old, rank, size), self.address(new, rank + 1, size), (count - rank) * size);
            if new != old {
                ptr::copy_nonoverlapping(self.address(old, 0, size), self.address(new, 0, size), rank * size);
                (self.starts[block], self.classes[block]) = (new, class + 1);
                self.arena.give_back(old, class);
            }
        }
    }

    /// Clears the bit of `slot` without dropping its value.
    ///
    /// # Safety
    ///
    /// `size` is the component's, and the bit is set.
    #[inline(always)]
    pub(in crate::storage) unsafe fn vacate(&mut self, slot: Slot, size: usize) {
        let (block, bit) = (slot.block(), slot.bit());
        // SAFETY: a set bit means that `masks` and `summary` cover `block`.
        let (mask, summary) =
            unsafe { (self.masks.get_unchecked_mut(block), self.summary.get_unchecked_mut(block / BLOCK)) };
        let rest = *mask & !bit;
        *mask = rest;
        if size == 0 {
            *summary &= !(u64::from(rest == 0) << (block % BLOCK));
            return;
        }
        if rest == 0 {
            *summary &= !locate(block).1;
        }
        if is_packed(size) {
            self.close_gap(block, offset(rest, slot, size));
        } else if rest == 0 {
            self.idle += 1;
        }
    }

    fn close_gap(&mut self, block: usize, rank: usize) {
        let (size, count, start) = (self.info.size(), self.masks[block].count_ones() as usize, self.starts[block]);
        // SAFETY: the page held `count + 1` values, and `rank <= count`.
        unsafe {
            ptr::copy(self.address(start, rank + 1, size), self.address(start, rank, size), (count - rank) * size)
        };
        if count == 0 {
            self.starts[block] = NO_PAGE;
            self.arena.give_back(start, self.classes[block]);
        }
    }

    /// Clears the bit of `slot` if it is set. Returns whether the block still has values.
    ///
    /// # Safety
    ///
    /// The column is not packed.
    #[inline(always)]
    pub(in crate::storage) unsafe fn forget(&mut self, slot: Slot) -> bool {
        let (block, bit) = (slot.block(), slot.bit());
        let Some(mask) = self.masks.get_mut(block) else { return false };
        let before = *mask;
        *mask = before & !bit;
        if *mask != 0 {
            return true;
        }
        if before != 0 {
            self.summary[block / BLOCK] &= !locate(block).1;
            self.idle += usize::from(self.info.size() != 0);
        }
        false
    }

    pub(in crate::storage) fn stage_clone(&mut self, slot: Slot) -> bool {
        // SAFETY: `find` returns only initialised values, and staging leaves pages alone.
        let value = self.find(slot, self.info.size()).map(|value| unsafe { self.info.borrow(value) });
        value.is_some_and(|value| self.staging.push_clone(value))
    }

    pub(in crate::storage) fn store_staged(&mut self, slot: Slot) {
        let size = self.info.size();
        let staged = self.staging.pop_raw().expect("a value is staged before it is stored");
        self.newest = slot;
        // SAFETY: `staged` is a value of this type that the staging slot has given up. It moves into the page,
        // and the value that it displaces, if any, moves to where it was, and is staged in turn.
        unsafe {
            if let Some(place) = self.find(slot, size) {
                ptr::swap_nonoverlapping(staged, place, size);
                self.staging.unpop();
            } else if let Some((place, _)) = self.occupy(slot, size) {
                copy_value(staged, place, size);
            }
        }
    }

    pub(in crate::storage) fn swap(&mut self, first: Slot, second: Slot) {
        let size = self.info.size();
        if let (Some(left), Some(right), true) = (self.find(first, size), self.find(second, size), first != second) {
            // SAFETY: both values are initialised, and those of different slots do not overlap.
            unsafe { ptr::swap_nonoverlapping(left, right, size) };
        }
    }

    /// Trades what two different slots have, be that a value or none.
    #[inline]
    pub(in crate::storage) fn trade(&mut self, first: Slot, second: Slot) {
        match (self.has(first), self.has(second)) {
            (false, false) => return,
            (true, true) => self.swap(first, second),
            (true, false) => self.move_value(first, second),
            (false, true) => self.move_value(second, first),
        }
        if self.newest == first || self.newest == second {
            self.newest = if self.newest == first { second } else { first };
        }
    }

    fn move_value(&mut self, from: Slot, to: Slot) {
        let size = self.info.size();
        assert!(self.has(from));
        // SAFETY: the new place is filled at once from the old, which is found only after `occupy` may have shifted it
        // and is then forgotten.
        unsafe {
            if let Some((place, _)) = self.occupy(to, size) {
                ptr::copy_nonoverlapping(self.find(from, size).unwrap_unchecked(), place, size);
                self.vacate(from, size);
            }
        }
        // Unlike a block that loses a value by chance, one that has been tidied is not about to fill again.
        if self.masks[from.block()] == 0 && size != 0 && !is_packed(size) {
            self.arena.give_back(core::mem::replace(&mut self.starts[from.block()], NO_PAGE), FULL_PAGE);
            self.idle -= 1;
        }
    }

    pub(in crate::storage) fn move_to_staging(&mut self, slot: Slot) {
        self.staging.clear();
        if let Some(value) = self.find(slot, self.info.size()) {
            // SAFETY: the value is initialised, and `vacate` forgets it right after it has moved.
            unsafe {
                self.staging.push_raw(value);
                self.vacate(slot, self.info.size());
            }
        }
    }

    pub(in crate::storage) fn cover_marks(&mut self) {
        if self.marks.len() < self.masks.len() {
            self.marks.resize_with(self.masks.len(), || Marks(UnsafeCell::new([0; BLOCK])));
        }
    }

    pub(in crate::storage) fn take_marks(&mut self, block: usize, mask: u64) -> u64 {
        let Some(marks) = self.marks.get_mut(block).map(|marks| marks.0.get_mut()) else { return 0 };
        if mask.is_power_of_two() {
            return mask * u64::from(core::mem::take(&mut marks[mask.trailing_zeros() as usize]));
        }
        // Each byte is 0 or 1; the product gathers eight of them in its top byte.
        let gather = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let marked = marks.as_chunks().0.iter().rev().fold(0, |mask, bytes| mask << 8 | gather(bytes));
        *marks = [0; BLOCK];
        ones(0, marked & !mask).for_each(|offset| marks[offset] = 1);
        marked & mask
    }

    /// The heap that the column holds, without what the values own.
    pub(crate) fn bytes(&self) -> usize {
        let words = self.masks.capacity() + self.summary.capacity();
        let per_block = self.starts.capacity() * 4 + self.classes.capacity() + self.marks.capacity() * BLOCK;
        self.arena.buffer.bytes() + words * 8 + per_block
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        self.clear();
    }
}
