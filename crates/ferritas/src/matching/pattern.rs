//! The untyped core of a matcher: AND, OR and AND-NOT over masks.

use smallvec::SmallVec;

use crate::schema::{ComponentInfo, RawEntity, Role};
use crate::storage::{Slot, Storage};
use crate::util::bits::{BLOCK, ones};
use crate::util::prelude::*;

/// Lookup indices, sorted and without repeats, so that equal sets compare equal.
pub(crate) type ColumnSet = SmallVec<[u16; 8]>;

pub(crate) fn insert(set: &mut ColumnSet, column: usize) {
    if let Err(position) = set.binary_search(&(column as u16)) {
        set.insert(position, column as u16);
    }
}

/// Asks that an entity has one component, or that it lacks it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term {
    excluded: bool,
    column: u16,
}

impl Term {
    #[inline(always)]
    pub(crate) fn column(self) -> usize {
        self.column.into()
    }

    /// The slots that meet it, given those that have the component.
    #[inline(always)]
    pub(crate) fn met_by(self, mask: u64) -> u64 {
        if self.excluded { !mask } else { mask }
    }

    /// The slots of `block` that meet it.
    #[inline(always)]
    pub(crate) fn met_in(self, storage: &Storage, block: usize) -> u64 {
        self.met_by(storage.column(self.column()).mask(block))
    }
}

/// Those of `among` that meet every term, given those that meet each.
#[inline(always)]
pub(crate) fn meeting_all(terms: &[Term], mut among: u64, meeting: &impl Fn(Term) -> u64) -> u64 {
    for &term in terms {
        among &= meeting(term);
    }
    among
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Pattern {
    /// The all-of, then the none-of. Sorted and without repeats.
    terms: SmallVec<[Term; 16]>,
    /// An entity needs one component of each of these sets, none of which is empty.
    any: SmallVec<[ColumnSet; 1]>,
}

impl Pattern {
    /// The entities that have one component.
    pub(crate) fn having(column: usize) -> Self {
        let mut pattern = Self::default();
        pattern.require(column);
        pattern
    }

    fn add(&mut self, term: Term) {
        if let Err(position) = self.terms.binary_search(&term) {
            self.terms.insert(position, term);
        }
    }

    pub(crate) fn require(&mut self, column: usize) {
        self.add(Term { excluded: false, column: column as u16 });
    }

    pub(crate) fn exclude(&mut self, column: usize) {
        self.add(Term { excluded: true, column: column as u16 });
    }

    pub(crate) fn require_any(&mut self, set: ColumnSet) {
        if let (false, Err(position)) = (set.is_empty(), self.any.binary_search(&set)) {
            self.any.insert(position, set);
        }
    }

    pub(crate) fn and(&mut self, other: &Self) {
        other.terms.iter().for_each(|&term| self.add(term));
        other.any.iter().for_each(|set| self.require_any(set.clone()));
    }

    /// What is left to ask of an entity that is known to have a component, or to lack it. `None` if it cannot match.
    pub(crate) fn given(&self, column: usize, has: bool) -> Option<Self> {
        if self.terms.contains(&Term { excluded: has, column: column as u16 }) {
            return None;
        }
        let mut rest = Self { terms: self.terms.clone(), any: SmallVec::new() };
        rest.terms.retain(|term| term.column() != column);
        for set in self.any.iter().filter(|set| !(has && set.contains(&(column as u16)))) {
            let others: ColumnSet = set.iter().copied().filter(|&other| usize::from(other) != column).collect();
            rest.require_any(Some(others).filter(|others| !others.is_empty())?);
        }
        Some(rest)
    }

    /// The components of the all-of.
    pub(crate) fn required(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().filter(|term| !term.excluded).map(|term| term.column())
    }

    /// The components of the none-of.
    pub(crate) fn excluded(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().filter(|term| term.excluded).map(|term| term.column())
    }

    /// Its terms, if it has no any-of.
    pub(crate) fn as_terms(&self) -> Option<&[Term]> {
        self.any.is_empty().then_some(&self.terms)
    }

    /// The components of which it asks for one, if it asks for nothing else.
    pub(crate) fn as_alternatives(&self) -> Option<ColumnSet> {
        match (&self.terms[..], &self.any[..]) {
            (&[Term { excluded: false, column }], []) => Some(ColumnSet::from_slice(&[column])),
            ([], [set]) => Some(set.clone()),
            _ => None,
        }
    }

    /// Every component named, some perhaps more than once.
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().map(|term| term.column()).chain(self.any.iter().flatten().map(|&column| column.into()))
    }

    /// Every component named, in ascending order.
    pub(crate) fn named(&self) -> ColumnSet {
        let mut named = ColumnSet::new();
        self.columns().for_each(|column| insert(&mut named, column));
        named
    }

    /// Whether an entity without components matches.
    #[inline]
    pub(crate) fn matches_empty(&self) -> bool {
        self.terms.first().is_none_or(|term| term.excluded) && self.any.is_empty()
    }

    /// Those of `among` that match, given those that meet each term.
    #[inline(always)]
    pub(crate) fn select(&self, among: u64, meeting: impl Fn(Term) -> u64) -> u64 {
        let mut selected = meeting_all(&self.terms, among, &meeting);
        for set in &self.any {
            let any = set.iter().fold(0, |any, &column| any | meeting(Term { excluded: false, column }));
            selected &= any;
        }
        selected
    }

    /// Whether an entity matches, given which components it has.
    #[inline]
    pub(crate) fn test(&self, has: impl Fn(usize) -> bool) -> bool {
        self.select(1, |term| term.met_by(has(term.column()).into())) != 0
    }

    /// Those of `among` in `block` that match.
    #[inline(always)]
    pub(crate) fn select_in(&self, storage: &Storage, block: usize, among: u64) -> u64 {
        self.select(among, |term| term.met_in(storage, block))
    }

    /// Whether `slot` has the right components, even if its entity is being destroyed.
    pub(crate) fn matches(&self, storage: &Storage, slot: Slot) -> bool {
        self.select_in(storage, slot.block(), slot.bit()) != 0
    }

    /// The slots of `block` that may count. An entity that is being destroyed is not live, and so cannot
    /// enter by losing a component.
    #[inline(always)]
    fn eligible(&self, storage: &Storage, block: usize) -> u64 {
        if self.needs_live() { storage.slots.live(block) } else { u64::MAX }
    }

    #[inline(always)]
    fn needs_live(&self) -> bool {
        self.matches_empty() || self.terms.last().is_some_and(|term| term.excluded)
    }

    /// The members in a block.
    pub(crate) fn members(&self, storage: &Storage, block: usize) -> u64 {
        self.select_in(storage, block, self.eligible(storage, block))
    }

    /// Whether `entity` is a member.
    pub(crate) fn contains(&self, storage: &Storage, entity: RawEntity) -> bool {
        storage.slots.find(entity).is_some_and(|slot| self.members(storage, slot.block()) & slot.bit() != 0)
    }

    /// The members in the blocks of one summary word, of which only `candidates` count.
    ///
    /// Where there are many, going a column at a time takes a fraction of the time of `members` for each.
    pub(crate) fn members_in_word(&self, storage: &Storage, word: usize, candidates: u64) -> [u64; BLOCK] {
        let mut members = [u64::MAX; BLOCK];
        if candidates.count_ones() < 8 {
            ones(word, candidates).for_each(|block| members[block % BLOCK] = self.members(storage, block));
            return members;
        }
        if self.needs_live() {
            ones(word, candidates).for_each(|block| members[block % BLOCK] = storage.slots.live(block));
        }
        let masks = |column| storage.column(column).pages().masks.get(word * BLOCK..).unwrap_or_default();
        for term in &self.terms {
            let masks = masks(term.column());
            members.iter_mut().zip(masks).for_each(|(members, &mask)| *members &= term.met_by(mask));
            members.iter_mut().skip(masks.len()).for_each(|members| *members &= term.met_by(0));
        }
        for set in &self.any {
            let mut any = [0; BLOCK];
            for &column in set {
                any.iter_mut().zip(masks(column.into())).for_each(|(any, mask)| *any |= mask);
            }
            members.iter_mut().zip(any).for_each(|(members, any)| *members &= any);
        }
        members
    }

    /// The blocks of one summary word that may have members.
    pub(crate) fn candidates(&self, storage: &Storage, word: usize) -> u64 {
        // A block with an excluded component may still have slots without it.
        let meeting = |term: Term| if term.excluded { u64::MAX } else { storage.column(term.column()).summary(word) };
        self.select(storage.slots.occupied(word), meeting)
    }

    /// The blocks that have members, with their masks.
    pub(crate) fn blocks(&self, storage: &Storage) -> impl Iterator<Item = (usize, u64)> {
        (0..storage.slots.blocks().div_ceil(BLOCK))
            .map(move |word| (word, self.candidates(storage, word)))
            .filter(|&(_, candidates)| candidates != 0)
            .flat_map(move |(word, candidates)| {
                let members = self.members_in_word(storage, word, candidates);
                ones(word, candidates).map(move |block| (block, members[block % BLOCK]))
            })
            .filter(|&(_, mask)| mask != 0)
    }

    /// The number of members.
    pub(crate) fn count(&self, storage: &Storage) -> usize {
        self.blocks(storage).map(|(_, mask)| mask.count_ones() as usize).sum()
    }

    /// As in `all(Position, Velocity) none(Frozen)`. Names are sorted, so that the text stays the same when the
    /// context's components are reordered.
    pub(crate) fn describe(&self, components: &[ComponentInfo]) -> String {
        let name = |column: usize| match &components[column] {
            info if info.role() == Role::SourceList => format!("sources of {}", info.name()),
            info => info.name().to_owned(),
        };
        let part = |word: &str, columns: &mut dyn Iterator<Item = usize>| {
            let mut names: Vec<_> = columns.map(name).collect();
            names.sort_unstable();
            format!("{word}({})", names.join(", "))
        };
        let mut parts: Vec<_> = self.any.iter().map(|set| part("any", &mut set.iter().map(|&it| it.into()))).collect();
        let has_all = self.required().next().is_some() || self.any.is_empty();
        parts.extend(has_all.then(|| part("all", &mut self.required())));
        parts.extend(self.excluded().next().map(|_| part("none", &mut self.excluded())));
        parts.sort_unstable();
        parts.join(" ")
    }
}
