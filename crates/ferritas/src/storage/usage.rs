//! Which columns each block uses, so that destroying costs the same with 8 or 800 component types.

use crate::util::bits::{BLOCK, below, locate, ones};
use crate::util::prelude::*;

/// The words that start a wide row: which of the following words are not zero, and the epoch in which
/// all of the block's columns were last found to be plain, or zero.
const USED: usize = 0;
const PLAIN_IN: usize = 1;
const HEAD: usize = 2;

/// For each block, a superset of the columns that have values in it.
///
/// A row has a bit for each column. For more than 64 it is wide, and starts with a head.
pub(super) struct Usage {
    rows: Vec<u64>,
    /// The columns that nobody watches and whose values can be discarded by clearing a bit.
    plain: [u64; BLOCK],
    /// Counts the changes to `plain`, from 1.
    epoch: u64,
    /// The words in a row.
    stride: usize,
}

impl Usage {
    pub(super) fn new(columns: usize) -> Self {
        Self { rows: Vec::new(), plain: [0; BLOCK], epoch: 1, stride: Self::stride(columns) }
    }

    #[inline(always)]
    const fn stride(columns: usize) -> usize {
        if columns <= BLOCK { 1 } else { HEAD + columns.div_ceil(BLOCK) }
    }

    /// Whether its rows are as wide as those for this many columns.
    #[inline(always)]
    pub(super) fn suits(&self, columns: usize) -> bool {
        self.stride == Self::stride(columns)
    }

    #[inline(always)]
    fn is_narrow(&self) -> bool {
        self.stride == 1
    }

    pub(super) fn set_plain(&mut self, index: usize, plain: bool) {
        let (word, bit) = locate(index);
        self.plain[word] = self.plain[word] & !bit | if plain { bit } else { 0 };
        self.epoch += 1;
    }

    /// Whether all of `columns`, a mask of the first 64, are plain.
    #[inline(always)]
    pub(super) fn are_plain(&self, columns: u64) -> bool {
        columns & !self.plain[0] == 0
    }

    /// Every block that has entities must be covered.
    #[inline]
    pub(super) fn cover(&mut self, blocks: usize) {
        if blocks * self.stride > self.rows.len() {
            self.rows.resize(blocks * self.stride, 0);
        }
    }

    /// Makes room to cover `blocks`.
    pub(super) fn reserve(&mut self, blocks: usize) {
        self.rows.reserve((blocks * self.stride).saturating_sub(self.rows.len()));
    }

    pub(super) fn shrink_to(&mut self, blocks: usize) {
        self.rows.truncate(blocks * self.stride);
        self.rows.shrink_to_fit();
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.rows.clone_from(&other.rows);
        // What was plain there need not be here.
        self.epoch = self.epoch.max(other.epoch) + 1;
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, block: usize, index: usize) {
        let (word, bit) = locate(index);
        if self.is_narrow() {
            self.rows[block] |= bit;
        } else {
            let row = &mut self.rows[block * self.stride..][..self.stride];
            row[USED] |= 1 << word;
            row[PLAIN_IN] = 0;
            row[HEAD + word] |= bit;
        }
    }

    /// The columns of `block`, in ascending order.
    #[inline(always)]
    pub(super) fn columns(&self, block: usize) -> impl Iterator<Item = usize> {
        let (used, words) = self.row(block);
        ones(0, used).flat_map(|word| ones(word, words[word]))
    }

    /// The first column of `block` from `from` on.
    #[inline]
    pub(super) fn next(&self, block: usize, from: usize) -> Option<usize> {
        let (used, words) = self.row(block);
        let not_before = |word: usize| !below(from, word);
        ones(0, used).find_map(|word| ones(word, words[word] & not_before(word)).next())
    }

    /// The words of the row of `block` that may have bits, and the row without its head.
    #[inline(always)]
    fn row(&self, block: usize) -> (u64, &[u64]) {
        match self.rows.get(block * self.stride..(block + 1) * self.stride) {
            Some(row) if self.is_narrow() => (1, row),
            Some(row) => (row[USED], &row[HEAD..]),
            None => (0, &[]),
        }
    }

    /// Calls `update` once with each column of either block. It says whether each then has values in that column.
    #[inline(always)]
    pub(super) fn update_pair(&mut self, blocks: [usize; 2], mut update: impl FnMut(usize) -> [bool; 2]) {
        let [first, second] = blocks;
        for word in ones(0, self.row(first).0 | self.row(second).0) {
            let (in_first, in_second) = (self.row(first).1[word], self.row(second).1[word]);
            for index in ones(word, in_first | in_second) {
                let ([has_first, has_second], bit) = (update(index), locate(index).1);
                if has_first && in_first & bit == 0 {
                    self.insert(first, index);
                }
                if has_second && in_second & bit == 0 {
                    self.insert(second, index);
                }
            }
        }
    }

    /// If every column of `block` is plain, keeps those for which `keep` says so and returns true.
    #[inline(always)]
    pub(super) fn retain_if_plain(&mut self, block: usize, mut keep: impl FnMut(usize) -> bool) -> bool {
        let mut retain = |word: usize, columns: &mut u64| {
            for index in ones(word, *columns) {
                if !keep(index) {
                    *columns &= !locate(index).1;
                }
            }
        };
        if self.is_narrow() {
            let plain = self.are_plain(self.rows[block]);
            if plain {
                retain(0, &mut self.rows[block]);
            }
            return plain;
        }
        let (head, words) = self.rows[block * self.stride..][..self.stride].split_at_mut(HEAD);
        if head[PLAIN_IN] != self.epoch {
            if ones(0, head[USED]).any(|word| words[word] & !self.plain[word] != 0) {
                return false;
            }
            head[PLAIN_IN] = self.epoch;
        }
        for word in ones(0, head[USED]) {
            retain(word, &mut words[word]);
            if words[word] == 0 {
                head[USED] &= !(1 << word);
            }
        }
        true
    }

    /// Forgets the columns of a block that has no entities.
    pub(super) fn clear(&mut self, block: usize) {
        self.rows[block * self.stride..][..self.stride].fill(0);
    }
}
