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

    /// Whether only live slots may count. An entity that is being destroyed is not one, and so cannot
    /// enter by losing a component.
    #[inline(always)]
    fn needs_live(&self) -> bool {
        self.matches_empty() || !self.none.is_empty()
    }

    /// The members in a block.
    #[inline(always)]
    pub(crate) fn members<C: Schema>(&self, storage: &Storage<C>, block: usize) -> u64 {
        let among = if self.needs_live() { storage.slots.live(block) } else { u64::MAX };
        self.select(among, |index| storage.column(index).mask(block))
    }

    /// The members in the blocks of one summary word, or none for a block outside `candidates`.
    ///
    /// `candidates` are among this pattern's. It goes a column at a time, which takes a fraction of the
    /// time of `members` for each block.
    pub(crate) fn members_in_word<C: Schema>(
        &self,
        storage: &Storage<C>,
        word: usize,
        candidates: u64,
    ) -> [u64; BLOCK] {
        let (mut members, needs_live) = ([0; BLOCK], self.needs_live());
        for block in ones(word, candidates) {
            members[block % BLOCK] = if needs_live { storage.slots.live(block) } else { u64::MAX };
        }
        let used = &mut members[..BLOCK - candidates.leading_zeros() as usize];
        let masks = |index: u16| storage.column(index.into()).pages().masks.get(word * BLOCK..).unwrap_or_default();
        for &index in &self.all {
            // A required column reaches as far as the candidates.
            used.iter_mut().zip(masks(index)).for_each(|(members, mask)| *members &= mask);
        }
        for set in &self.any {
            let any = &mut [0; BLOCK][..used.len()];
            set.iter().for_each(|&index| any.iter_mut().zip(masks(index)).for_each(|(any, mask)| *any |= mask));
            used.iter_mut().zip(any).for_each(|(members, any)| *members &= *any);
        }
        for &index in &self.none {
            used.iter_mut().zip(masks(index)).for_each(|(members, mask)| *members &= !mask);
        }
        members
    }

    /// The blocks of one summary word that may have members.
    #[inline]
    pub(crate) fn candidates<C: Schema>(&self, storage: &Storage<C>, word: usize) -> u64 {
        self.require(bits::below(storage.slots.blocks(), word), &|index| storage.column(index).summary(word))
    }

    /// The blocks that have members, with their masks.
    pub(crate) fn blocks<C: Schema>(&self, storage: &Storage<C>) -> impl Iterator<Item = (usize, u64)> {
        (0..storage.slots.blocks().div_ceil(BLOCK))
            .map(move |word| (word, self.candidates(storage, word)))
            .filter(|&(_, candidates)| candidates != 0)
            .flat_map(move |(word, candidates)| {
                let members = self.members_in_word(storage, word, candidates);
                ones(word, candidates).map(move |block| (block, members[block % BLOCK]))
            })
            .filter(|&(_, mask)| mask != 0)
    }
}
