//! A bit set that is cheap to list and to clear, however large its range.

use super::bits::BitSet;
use super::prelude::*;

/// Bits in blocks of 64, with a list of the blocks that have any.
#[derive(Default)]
pub(crate) struct Marks {
    masks: BitSet,
    blocks: Vec<u32>,
}

impl Marks {
    #[inline(always)]
    pub(crate) fn mark(&mut self, block: usize, mask: u64) {
        let marked = self.masks.word_mut(block);
        if *marked == 0 && mask != 0 {
            self.blocks.push(block as u32);
        }
        *marked |= mask;
    }

    pub(crate) fn extend(&mut self, blocks: impl Iterator<Item = (usize, u64)>) {
        blocks.for_each(|(block, mask)| self.mark(block, mask));
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    #[inline(always)]
    pub(crate) fn mask(&self, block: usize) -> u64 {
        self.masks.word(block)
    }

    /// The blocks that have marks, with their masks, in the order first marked.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, u64)> + Clone {
        self.blocks.iter().map(|&block| (block as usize, self.mask(block as usize)))
    }

    pub(crate) fn clear(&mut self) {
        self.blocks.drain(..).for_each(|block| *self.masks.word_mut(block as usize) = 0);
    }
}
