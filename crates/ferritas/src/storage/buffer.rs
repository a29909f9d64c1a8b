//! Uninitialised memory for values of one layout.

use ::alloc::alloc::{self, Layout};
use core::mem::MaybeUninit;
use core::ops::RangeInclusive;
use core::ptr;

/// Owns memory, but not the values in it.
pub(super) struct Buffer {
    base: *mut u8,
    capacity: usize,
    size: usize,
    align: usize,
}

// SAFETY: a buffer is only bytes. Those who put values in it answer for them.
unsafe impl Send for Buffer {}
// SAFETY: as for `Send`.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// The first value is aligned to at least `align`.
    pub(super) fn new(value: Layout, align: usize) -> Self {
        let align = align.max(value.align());
        Self { base: ptr::without_provenance_mut(align), capacity: 0, size: value.size(), align }
    }

    #[inline(always)]
    pub(super) fn base(&self) -> *mut u8 {
        self.base
    }

    /// Valid to use only below the capacity.
    #[inline(always)]
    pub(super) fn at(&self, position: usize) -> *mut u8 {
        self.base.wrapping_add(position * self.size)
    }

    #[inline(always)]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn bytes(&self) -> usize {
        self.capacity * self.size
    }

    fn layout(&self, capacity: usize) -> Layout {
        capacity
            .checked_mul(self.size)
            .and_then(|bytes| Layout::from_size_align(bytes, self.align).ok())
            .expect("the components do not fit in the address space")
    }

    /// Keeps the bytes that still fit.
    pub(super) fn set_capacity(&mut self, capacity: usize) {
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        // SAFETY: `base` was allocated with `old` unless that is empty, and no size passed is zero.
        let base = unsafe {
            match (old.size(), new.size()) {
                (0, 0) => self.base,
                (0, _) => alloc::alloc(new),
                (_, 0) => {
                    alloc::dealloc(self.base, old);
                    ptr::without_provenance_mut(self.align)
                }
                (_, bytes) => alloc::realloc(self.base, old, bytes),
            }
        };
        if base.is_null() {
            alloc::handle_alloc_error(new);
        }
        (self.base, self.capacity) = (base, capacity);
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.set_capacity(0);
    }
}

/// The sizes that two moves copy, which may overlap.
pub(super) const SMALL: RangeInclusive<usize> = 4..=16;

/// Copies a value, and a [`SMALL`] one without a call.
///
/// # Safety
///
/// As for [`ptr::copy_nonoverlapping`].
#[inline(always)]
pub(super) unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: promised by the caller.
    unsafe { if SMALL.contains(&size) { copy_small(from, to, size) } else { ptr::copy_nonoverlapping(from, to, size) } }
}

/// Trades bytes, and a [`SMALL`] number of them without a loop.
///
/// # Safety
///
/// As for [`ptr::swap_nonoverlapping`].
#[inline(always)]
pub(super) unsafe fn swap_bytes(left: *mut u8, right: *mut u8, size: usize) {
    let mut kept = MaybeUninit::<[u8; *SMALL.end()]>::uninit();
    // SAFETY: promised by the caller, and `kept` has room.
    unsafe {
        if !SMALL.contains(&size) {
            return ptr::swap_nonoverlapping(left, right, size);
        }
        copy_small(left, kept.as_mut_ptr().cast(), size);
        copy_small(right, left, size);
        copy_small(kept.as_ptr().cast(), right, size);
    }
}

/// # Safety
///
/// As for [`ptr::copy_nonoverlapping`], and the size is [`SMALL`].
#[inline(always)]
pub(super) unsafe fn copy_small(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: both moves lie within the `size` bytes.
    unsafe { if size <= 8 { copy_both_ends::<u32>(from, to, size) } else { copy_both_ends::<u64>(from, to, size) } }
}

#[inline(always)]
unsafe fn copy_both_ends<End>(from: *const u8, to: *mut u8, size: usize) {
    let last = size - size_of::<End>();
    // SAFETY: promised by the caller of `copy_small`.
    unsafe {
        let (head, tail) = (
            from.cast::<MaybeUninit<End>>().read_unaligned(),
            from.add(last).cast::<MaybeUninit<End>>().read_unaligned(),
        );
        to.cast::<MaybeUninit<End>>().write_unaligned(head);
        to.add(last).cast::<MaybeUninit<End>>().write_unaligned(tail);
    }
}
