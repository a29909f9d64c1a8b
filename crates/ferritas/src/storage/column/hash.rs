//! Hashing the values of a block in one typed call.

use super::{Column, offset};
use crate::schema::Hashed;
use crate::schema::digest::Salt;
use crate::storage::arena::is_packed;
use crate::storage::slot::Slot;
use crate::util::bits::BLOCK;

impl Column {
    /// The sum of the hashes of the values in `mask`, each with the next of `salts`.
    ///
    /// # Panics
    ///
    /// If a slot has no value, or the component is a flag or not serializable.
    #[inline]
    pub(crate) fn hash_block(&self, block: usize, mask: u64, salts: &[Salt], seed: u64) -> Hashed {
        let (ops, size, present) = (self.info.value_ops().expect("it has values"), self.info.size(), self.masks[block]);
        assert!(
            mask & !present == 0
                && salts.len() <= BLOCK
                && (mask == u64::MAX || salts.len() == mask.count_ones() as usize)
        );
        let positions = match is_packed(size) {
            true => Slot::each(block, mask).fold(0, |ranks, slot| ranks | 1 << offset(present, slot, size)),
            false => mask,
        };
        // SAFETY: `ops` is for the column's type, and the page has a value at the position of each slot in `present`.
        unsafe { (ops.hash_page)(self.address(self.starts[block], 0, size), positions, salts, seed) }
    }
}
