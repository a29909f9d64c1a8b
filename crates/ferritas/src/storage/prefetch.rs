//! Asking for memory ahead of its use, so that the cache misses of several entities overlap.

use super::{Schema, Storage};
use crate::entity::Entity;

/// A hint, which does nothing on other processors than x86-64.
#[inline(always)]
fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch may name any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

impl<C: Schema> Storage<C> {
    /// Asks for what checking `entities` and finding their component at `index` will read.
    pub(crate) fn prefetch(&self, index: usize, entities: &[Entity<C>]) {
        let (column, generations) = (self.column(index), self.slots.generations().as_ptr());
        let size = column.info().size();
        for entity in entities {
            prefetch(generations.wrapping_add(entity.slot()));
            if let Some(value) = column.find(entity.slot(), size) {
                prefetch(value);
            }
        }
    }
}
