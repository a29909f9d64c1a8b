//! Lists that searches fill through a shared borrow, and without allocating in a steady frame.

use alloc::sync::Arc;
use core::mem;
use core::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::util::platform::{Mutex, lock};
use crate::util::prelude::*;

/// A list of up to this many items takes no lock, so threads that search do not slow each other.
pub(super) const INLINE: usize = 32;

/// The memory of long lists that were dropped.
pub(super) type Spares<T> = Arc<Mutex<Vec<Vec<T>>>>;

pub(super) struct Buffer<T> {
    items: SmallVec<[T; INLINE]>,
    /// Where its memory goes back to, once it has outgrown `INLINE`.
    spares: Option<Spares<T>>,
}

impl<T: Copy> Buffer<T> {
    #[inline]
    pub(super) fn new() -> Self {
        Self { items: SmallVec::new(), spares: None }
    }

    #[inline]
    pub(super) fn push(&mut self, item: T, spares: &Spares<T>) {
        if self.items.len() == INLINE && self.spares.is_none() {
            self.outgrow(spares);
        }
        self.items.push(item);
    }

    #[cold]
    fn outgrow(&mut self, spares: &Spares<T>) {
        let mut spare = lock(spares).pop().unwrap_or_else(|| Vec::with_capacity(4 * INLINE));
        spare.clear();
        spare.extend_from_slice(&self.items);
        (self.items, self.spares) = (SmallVec::from_vec(spare), Some(Arc::clone(spares)));
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }
}

impl<T> Drop for Buffer<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(spares) = &self.spares {
            lock(spares).push(mem::take(&mut self.items).into_vec());
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
