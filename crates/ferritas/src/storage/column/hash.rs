//! Hashing the values of a column, up to a block of them in one typed call.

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

    /// The same, for one slot.
    #[inline(always)]
    pub(crate) fn hash_value(&self, slot: Slot, salt: Salt, seed: u64) -> Hashed {
        let ops = self.info.value_ops().expect("it has values");
        let value = self.find(slot, self.info.size()).expect("the slot has a value");
        // SAFETY: `ops` is for the column's type, and one value is a page with one position.
        unsafe { (ops.hash_page)(value, 1, &[salt], seed) }
    }
}
