//! The pool that a column takes its pages from.

use core::alloc::Layout;
use core::ptr;

use super::buffer::Buffer;
use crate::util::prelude::*;

/// A page has room for `1 << class` values. Those of small components are all of this class.
pub(super) const FULL_PAGE: u8 = 6;

const CACHE_LINE: usize = 64;

/// Whether values of this size sit side by side in their page, rather than each at its slot's bit.
/// That saves paying for 64 large values to hold one, and costs a shift on add and remove.
#[inline(always)]
pub(crate) const fn is_packed(size: usize) -> bool {
    size > 64
}

/// All pages of a column, in one allocation, so that neighbouring blocks are neighbours in memory.
pub(super) struct Arena {
    pub(super) buffer: Buffer,
    /// No page reaches beyond this position.
    end: usize,
    /// The starts of the pages that were given back, by class.
    free: Vec<Vec<u32>>,
    packed: bool,
}

impl Arena {
    pub(super) fn new(value: Layout) -> Self {
        Self { buffer: Buffer::new(value, CACHE_LINE), end: 0, free: Vec::new(), packed: is_packed(value.size()) }
    }

    /// Whether taking a page of `class` would need more memory.
    pub(super) fn is_exhausted(&self, class: u8) -> bool {
        self.end + (1 << class) > self.buffer.capacity() && self.free.get(usize::from(class)).is_none_or(Vec::is_empty)
    }

    pub(super) fn end(&self) -> usize {
        self.end
    }

    /// Returns the start of a page. The buffer may move.
    pub(super) fn take(&mut self, class: u8) -> u32 {
        if let Some(start) = self.free.get_mut(usize::from(class)).and_then(Vec::pop) {
            return start;
        }
        let (start, end) = (self.end, self.end + (1 << class));
        assert!(end < u32::MAX as usize, "a component has more values than a context can hold");
        let capacity = self.buffer.capacity();
        if end > capacity {
            // Large values grow by less, since spare room for them costs more.
            self.buffer.set_capacity(end.max(capacity + if self.packed { capacity / 2 } else { capacity }));
        }
        self.end = end;
        start as u32
    }

    pub(super) fn give_back(&mut self, start: u32, class: u8) {
        let class = usize::from(class);
        if self.free.len() <= class {
            self.free.resize_with(class + 1, Vec::new);
        }
        self.free[class].push(start);
    }

    /// Makes room to list the smaller pages that a packed one leaves behind as it fills.
    pub(super) fn reserve_free_lists(&mut self) {
        self.free.resize_with(self.free.len().max(usize::from(FULL_PAGE)), Vec::new);
        self.free.iter_mut().for_each(|free| free.reserve(1));
    }

    /// Makes the capacity at least `values`.
    pub(super) fn reserve(&mut self, values: usize) {
        if values > self.buffer.capacity() {
            self.buffer.set_capacity(values);
        }
    }

    /// Takes on the pages of `other`, with undefined contents.
    pub(super) fn mirror(&mut self, other: &Self) {
        if other.end > self.buffer.capacity() {
            self.buffer.set_capacity(other.buffer.capacity());
        }
        self.end = other.end;
        self.free.resize_with(self.free.len().max(other.free.len()), Vec::new);
        for (class, free) in self.free.iter_mut().enumerate() {
            free.clear();
            free.extend(other.free.get(class).into_iter().flatten());
        }
    }

    /// Copies the bytes of every page, after [`mirror`](Self::mirror).
    pub(super) fn copy_bytes(&mut self, other: &Self, size: usize) {
        assert!(other.end * size <= self.buffer.bytes().min(other.buffer.bytes()));
        // SAFETY: both buffers are long enough, and they are different allocations.
        unsafe { ptr::copy_nonoverlapping(other.buffer.base(), self.buffer.base(), other.end * size) };
    }
}
