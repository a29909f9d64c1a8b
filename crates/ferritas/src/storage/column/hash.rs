//! Hashing the values of a block in one typed call.

use super::{Column, offset};
use crate::schema::{Hashed, RawEntity};
use crate::storage::arena::is_packed;
use crate::storage::slot::Slot;

impl Column {
    /// The sum of the hashes of the values in `mask`, which belong to `entities`, in that order.
    ///
    /// # Panics
    ///
    /// If a slot has no value, or the component is a flag or not serializable.
    pub(crate) fn hash_block(&self, block: usize, mask: u64, entities: &[RawEntity], seed: u64) -> Hashed {
        let (ops, size, present) = (self.info.value_ops().expect("it has values"), self.info.size(), self.masks[block]);
        assert!(mask & !present == 0 && mask.count_ones() as usize == entities.len());
        let positions = match is_packed(size) {
            true => Slot::each(block, mask).fold(0, |ranks, slot| ranks | 1 << offset(present, slot, size)),
            false => mask,
        };
        // SAFETY: `ops` is for the column's type, and the page has a value at the position of each slot in `present`.
        unsafe { (ops.hash_page)(self.address(self.starts[block], 0, size), positions, entities, seed) }
    }
}
