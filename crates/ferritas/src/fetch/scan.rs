//! Finds the blocks that match a query.

use core::ops::Range;

use super::term::Fetch;
use crate::matching::Pattern;
use crate::schema::Schema;
use crate::storage::TypedStorage;
use crate::util::bits::{self, BLOCK};

/// Walks a range of blocks in ascending order.
pub(super) struct Scan<'a, C: Schema, Q: Fetch<C>> {
    pub(super) storage: &'a TypedStorage<C>,
    pub(super) state: Q::State<'a>,
    pub(super) filter: Option<&'a Pattern>,
    /// The blocks whose summary word has not been read yet.
    pub(super) unread: Range<usize>,
    /// What is left of the word that was read last, and that word's first block.
    candidates: u64,
    first: usize,
}

impl<'a, C: Schema, Q: Fetch<C>> Scan<'a, C, Q> {
    #[inline(always)]
    pub(super) fn new(storage: &'a TypedStorage<C>, filter: Option<&'a Pattern>) -> Self {
        Self::over(storage, filter, 0..storage.slots.blocks())
    }

    #[inline(always)]
    pub(super) fn over(storage: &'a TypedStorage<C>, filter: Option<&'a Pattern>, blocks: Range<usize>) -> Self {
        Self { storage, state: Q::state(storage), filter, unread: blocks, candidates: 0, first: 0 }
    }

    /// The blocks that `next` has not passed yet.
    pub(super) fn remaining(&self) -> Range<usize> {
        let start = if self.candidates == 0 {
            self.unread.start
        } else {
            self.first + self.candidates.trailing_zeros() as usize
        };
        start..self.unread.end
    }

    /// The next block that has matches, and their mask.
    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<(usize, u64)> {
        loop {
            while self.candidates == 0 {
                (self.first, self.candidates) = self.next_word()?;
            }
            let block = self.first + self.candidates.trailing_zeros() as usize;
            self.candidates &= self.candidates - 1;
            // SAFETY: the block is among the candidates.
            let mut mask = unsafe { self.unfiltered_mask(block) };
            if let Some(filter) = self.filter {
                mask &= filter.members(self.storage, block);
            }
            if mask != 0 {
                return Some((block, mask));
            }
        }
    }

    /// The first block of the next summary word, and which blocks from there on are candidates.
    #[inline(always)]
    pub(super) fn next_word(&mut self) -> Option<(usize, u64)> {
        let Range { start, end } = self.unread;
        if start >= end {
            return None;
        }
        let word = start / BLOCK;
        let mut blocks = Q::candidates(&self.state, word) & bits::below(end, word) & (u64::MAX << (start % BLOCK));
        if !Q::REQUIRES {
            blocks &= self.storage.slots.occupied(word);
        }
        if let Some(filter) = self.filter {
            blocks &= filter.candidates(self.storage, word);
        }
        self.unread.start = (word + 1) * BLOCK;
        Some((word * BLOCK, blocks))
    }

    /// The slots of `block` that match `Q`.
    ///
    /// # Safety
    ///
    /// `block` is a candidate.
    #[inline(always)]
    pub(super) unsafe fn unfiltered_mask(&self, block: usize) -> u64 {
        // SAFETY: promised by the caller.
        let mask = unsafe { Q::mask(&self.state, block) };
        if !Q::REQUIRES || Q::EXCLUDES { mask & self.storage.slots.live(block) } else { mask }
    }
}
