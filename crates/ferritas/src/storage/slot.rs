//! Positions in storage.

use crate::util::bits::{BLOCK, ones};

/// Where an entity's components are: one bit in the mask of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(usize);

impl Slot {
    #[inline(always)]
    pub(crate) const fn at(index: usize) -> Self {
        Self(index)
    }

    /// The slots of `block` that are in `mask`, in ascending order.
    #[inline(always)]
    pub(crate) fn each(block: usize, mask: u64) -> impl Iterator<Item = Self> {
        ones(block, mask).map(Self)
    }

    /// Its position among all slots.
    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self.0
    }

    #[inline(always)]
    pub(crate) const fn block(self) -> usize {
        self.0 / BLOCK
    }

    /// Its position in its block.
    #[inline(always)]
    pub(crate) const fn offset(self) -> usize {
        self.0 % BLOCK
    }

    #[inline(always)]
    pub(crate) const fn bit(self) -> u64 {
        1 << self.offset()
    }
}
