//! The untyped core of a matcher: AND, OR and AND-NOT over masks.

use smallvec::SmallVec;

use crate::bits::{self, BLOCK, ones};
use crate::storage::{Schema, Storage};

/// Lookup indices, sorted and without repeats, so that equal sets compare equal.
pub(crate) type IndexSet = SmallVec<[u16; 8]>;

pub(crate) fn insert(set: &mut IndexSet, index: usize) {
    if let Err(position) = set.binary_search(&(index as u16)) {
        set.insert(position, index as u16);
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub(crate) all: IndexSet,
    /// An entity needs one component of each of these sets, none of which is empty.
    pub(crate) any: SmallVec<[IndexSet; 1]>,
    pub(crate) none: IndexSet,
}

impl Pattern {
    pub(crate) fn require_any(&mut self, set: IndexSet) {
        if let (false, Err(position)) = (set.is_empty(), self.any.binary_search(&set)) {
            self.any.insert(position, set);
        }
    }

    pub(crate) fn and(&mut self, other: &Self) {
        other.all.iter().for_each(|&index| insert(&mut self.all, index.into()));
        other.any.iter().for_each(|set| self.require_any(set.clone()));
        other.none.iter().for_each(|&index| insert(&mut self.none, index.into()));
    }

    /// Every component named, in ascending order.
    pub(crate) fn named(&self) -> IndexSet {
        let mut named = self.all.clone();
        self.any.iter().flatten().chain(&self.none).for_each(|&index| insert(&mut named, index.into()));
        named
    }

    /// Whether an entity without components matches.
    pub(crate) fn matches_empty(&self) -> bool {
        self.all.is_empty() && self.any.is_empty()
    }

    /// Narrows `mask` by all-of and any-of, given the word of each component.
    #[inline(always)]
    fn require(&self, mut mask: u64, word: &impl Fn(usize) -> u64) -> u64 {
        for &index in &self.all {
            mask &= word(index.into());
        }
        for set in &self.any {
            mask &= set.iter().fold(0, |any, &index| any | word(index.into()));
        }
        mask
    }

    /// Which of `among` match, given the mask of each component.
    #[inline(always)]
    pub(crate) fn select(&self, among: u64, mask: impl Fn(usize) -> u64) -> u64 {
        self.none.iter().fold(self.require(among, &mask), |rest, &index| rest & !mask(index.into()))
    }

    #[inline]
    pub(crate) fn test(&self, has: impl Fn(usize) -> bool) -> bool {
        self.select(1, |index| has(index).into()) != 0
    }

    #[inline]
    pub(crate) fn matches<C: Schema>(&self, storage: &Storage<C>, slot: usize) -> bool {
        self.test(|index| storage.has(index, slot))
    }

    /// The members in a block.
    #[inline(always)]
    pub(crate) fn members<C: Schema>(&self, storage: &Storage<C>, block: usize) -> u64 {
        // An entity that is being destroyed has left `live`, and so cannot enter by losing a component.
        let may_enter = self.matches_empty() || !self.none.is_empty();
        let among = if may_enter { storage.slots.live(block) } else { u64::MAX };
        self.select(among, |index| storage.column(index).mask(block))
    }

    /// The blocks of one summary word that may have members.
    #[inline]
    pub(crate) fn candidates<C: Schema>(&self, storage: &Storage<C>, word: usize) -> u64 {
        self.require(bits::below(storage.slots.blocks(), word), &|index| storage.column(index).summary(word))
    }

    /// The blocks that have members, with their masks.
    pub(crate) fn blocks<C: Schema>(&self, storage: &Storage<C>) -> impl Iterator<Item = (usize, u64)> {
        (0..storage.slots.blocks().div_ceil(BLOCK))
            .flat_map(move |word| ones(word, self.candidates(storage, word)))
            .map(move |block| (block, self.members(storage, block)))
            .filter(|&(_, mask)| mask != 0)
    }
}
