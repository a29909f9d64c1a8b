//! Sets of small numbers, 64 to a word.

use super::prelude::*;

/// Slots in a block, which is the number of bits in a mask.
pub(crate) const BLOCK: usize = 64;

/// The word that holds `position`, and its bit in that word.
#[inline(always)]
pub(crate) const fn locate(position: usize) -> (usize, u64) {
    (position / BLOCK, 1 << (position % BLOCK))
}

/// The word at `index`; a set is empty beyond its end.
#[inline(always)]
pub(crate) fn word(words: &[u64], index: usize) -> u64 {
    if index < words.len() { words[index] } else { 0 }
}

/// The bits of word `index` that stand for positions below `end`.
#[inline(always)]
pub(crate) const fn below(end: usize, index: usize) -> u64 {
    match end.saturating_sub(index * BLOCK) {
        count @ 0..BLOCK => (1 << count) - 1,
        _ => u64::MAX,
    }
}

/// The positions that `mask` holds as word `index`, in ascending order.
#[inline(always)]
pub(crate) fn ones(index: usize, mask: u64) -> Ones {
    Ones { first: index * BLOCK, mask }
}

#[derive(Clone, Default)]
pub(crate) struct Ones {
    first: usize,
    mask: u64,
}

impl DoubleEndedIterator for Ones {
    #[inline(always)]
    fn next_back(&mut self) -> Option<usize> {
        let bit = self.mask.checked_ilog2()?;
        self.mask ^= 1 << bit;
        Some(self.first + bit as usize)
    }
}

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.mask == 0 {
            return None;
        }
        let bit = self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(self.first + bit)
    }
}

/// Removes the lowest run of ones from `mask`, which is not zero, and returns its bounds.
#[inline(always)]
pub(crate) const fn take_run(mask: &mut u64) -> (usize, usize) {
    let start = mask.trailing_zeros() as usize;
    let carried = mask.wrapping_add(*mask & mask.wrapping_neg());
    *mask &= carried;
    (start, carried.trailing_zeros() as usize)
}

/// A set that grows on demand.
#[derive(Clone, Default)]
pub(crate) struct BitSet(Vec<u64>);

impl BitSet {
    #[inline(always)]
    pub(crate) fn word(&self, index: usize) -> u64 {
        word(&self.0, index)
    }

    #[inline(always)]
    pub(crate) fn word_mut(&mut self, index: usize) -> &mut u64 {
        if index >= self.0.len() {
            self.grow(index + 1);
        }
        &mut self.0[index]
    }

    #[cold]
    fn grow(&mut self, words: usize) {
        self.0.resize(words, 0);
    }

    #[inline(always)]
    pub(crate) fn contains(&self, position: usize) -> bool {
        let (index, bit) = locate(position);
        self.word(index) & bit != 0
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, position: usize) {
        let (index, bit) = locate(position);
        *self.word_mut(index) |= bit;
    }

    /// Returns whether `position` was in the set.
    #[inline(always)]
    pub(crate) fn remove(&mut self, position: usize) -> bool {
        let (index, bit) = locate(position);
        let Some(word) = self.0.get_mut(index) else { return false };
        let present = *word & bit != 0;
        *word &= !bit;
        present
    }

    /// Trades whether two positions are in the set.
    #[inline]
    pub(crate) fn swap(&mut self, first: usize, second: usize) {
        if self.contains(first) != self.contains(second) {
            [first, second].map(locate).into_iter().for_each(|(index, bit)| *self.word_mut(index) ^= bit);
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.truncate(self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
        self.0.shrink_to_fit();
    }

    #[inline(always)]
    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.fill(0);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_come_lowest_first_and_may_touch_either_end() {
        let mut mask = 0b1101_0011 | (0b11 << 62);
        let runs: Vec<_> = core::iter::from_fn(|| (mask != 0).then(|| take_run(&mut mask))).collect();
        assert_eq!(runs, [(0, 2), (4, 5), (6, 8), (62, 64)]);
        assert_eq!(take_run(&mut { u64::MAX }), (0, 64));
    }

    #[test]
    fn below_cuts_only_the_word_that_holds_the_end() {
        assert_eq!([0, 1, 2].map(|index| below(67, index)), [u64::MAX, 0b111, 0]);
    }
}
