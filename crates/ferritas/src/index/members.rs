//! The entities of each bucket, in the order of their numbers, which does not depend on their history.

use core::slice;

use super::list::List;
use super::spans::{Span, Spans};
use crate::util::bits::Ones;
use crate::util::prelude::*;

/// A set of numbers for each bucket. The id of a bucket leads straight to its numbers, which spares a cache miss.
#[derive(Default)]
pub(super) struct MemberSets {
    /// By bucket, until one has two members, which never happens in a primary index.
    soles: Vec<Option<u32>>,
    /// By bucket, from then on.
    lists: Vec<List>,
    /// The members of the buckets that a list cannot hold.
    spills: Vec<Spans>,
    /// The positions of the empty `spills`, so that a key whose size wavers allocates nothing.
    spare_spills: Vec<usize>,
}

impl MemberSets {
    /// Adds an empty bucket.
    pub(super) fn push(&mut self) {
        if self.lists.is_empty() { self.soles.push(None) } else { self.lists.push(List::EMPTY) }
    }

    /// The members of `bucket`, and how many they are.
    #[inline(always)]
    pub(super) fn get(&self, bucket: u32) -> (Members<'_>, usize) {
        let list = match self.lists.get(bucket as usize).map(|list| (list, list.spill())) {
            None => self.soles[bucket as usize].as_slice(),
            Some((list, None)) => list.numbers(),
            Some((_, Some(position))) => {
                let spill = &self.spills[position];
                return (Members { spans: spill.as_slice().iter(), ..Members::default() }, spill.len());
            }
        };
        (Members { list: list.iter(), ..Members::default() }, list.len())
    }

    /// Returns whether `number` is new to `bucket`.
    pub(super) fn insert(&mut self, bucket: u32, number: u32) -> bool {
        match self.soles.get(bucket as usize) {
            Some(None) => {
                self.soles[bucket as usize] = Some(number);
                return true;
            }
            Some(&Some(sole)) if sole == number => return false,
            Some(Some(_)) => self.widen(),
            None => {}
        }
        let list = &mut self.lists[bucket as usize];
        match list.spill() {
            Some(position) => return self.spills[position].insert(number),
            None if list.numbers().contains(&number) => return false,
            None if list.has_room() => list.insert(number),
            None => self.spill(bucket, number),
        }
        true
    }

    #[cold]
    fn widen(&mut self) {
        self.lists = core::mem::take(&mut self.soles).into_iter().map(|sole| List::of(sole.into_iter())).collect();
    }

    /// Adds `number` to a bucket whose list is full.
    fn spill(&mut self, bucket: u32, number: u32) {
        let position = self.spare_spills.pop().unwrap_or_else(|| {
            self.spills.push(Spans::with_capacity(2 * List::CAPACITY));
            self.spare_spills.reserve(self.spills.len());
            self.spills.len() - 1
        });
        let list = core::mem::replace(&mut self.lists[bucket as usize], List::spilled_to(position));
        list.numbers().iter().chain([&number]).for_each(|&number| _ = self.spills[position].insert(number));
    }

    /// `number` is a member of `bucket`. Returns whether it was the last.
    pub(super) fn remove(&mut self, bucket: u32, number: u32) -> bool {
        let Some(list) = self.lists.get_mut(bucket as usize) else {
            return self.soles[bucket as usize].take().is_some();
        };
        let was_last = !list.has_several();
        match list.spill() {
            None => list.remove(number),
            Some(position) => {
                let spill = &mut self.spills[position];
                spill.remove(number);
                if spill.len() == List::CAPACITY {
                    *list = List::of(spill.drain());
                    self.spare_spills.push(position);
                }
            }
        }
        was_last
    }

    /// Moves a member of `from` to another bucket, which lacks it, unless it is the last. Returns whether it did.
    #[inline(always)]
    pub(super) fn move_between(&mut self, from: u32, to: u32, number: u32) -> bool {
        let lists = self.lists.get_disjoint_mut([from as usize, to as usize]).ok();
        let Some([old, new]) = lists.filter(|[old, _]| old.has_several()) else { return false };
        if old.spill().is_none() && new.has_room() {
            old.remove(number);
            new.insert(number);
        } else {
            self.remove(from, number);
            self.insert(to, number);
        }
        true
    }

    /// A copy with only `buckets`, numbered anew in that order, and no room to spare.
    pub(super) fn select(&self, buckets: impl Iterator<Item = u32>) -> Self {
        let mut selected = Self::default();
        for (new, old) in (0..).zip(buckets) {
            selected.push();
            self.get(old).0.for_each(|number| _ = selected.insert(new, number as u32));
        }
        selected.soles.shrink_to_fit();
        selected.lists.shrink_to_fit();
        selected.spills.shrink_to_fit();
        selected.spills.iter_mut().for_each(Spans::shrink_to_fit);
        selected
    }
}

/// The numbers in a bucket.
#[derive(Default)]
pub(super) struct Members<'a> {
    list: slice::Iter<'a, u32>,
    spans: slice::Iter<'a, Span>,
    /// What is left of the spans that each end has begun.
    front: Ones,
    back: Ones,
}

impl Iterator for Members<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.list.next().map(|&number| number as usize).or_else(|| self.front.next()).or_else(|| {
            self.front = self.spans.next().map_or_else(|| core::mem::take(&mut self.back), Span::numbers);
            self.front.next()
        })
    }
}

impl DoubleEndedIterator for Members<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<usize> {
        self.list.next_back().map(|&number| number as usize).or_else(|| self.back.next_back()).or_else(|| {
            self.back = self.spans.next_back().map_or_else(|| core::mem::take(&mut self.front), Span::numbers);
            self.back.next_back()
        })
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_bucket_is_a_sorted_set_at_every_size() {
        let mut random = fastrand::Rng::with_seed(1);
        for stride in [1, 11, 40_000_000] {
            let (mut sets, mut model) = (MemberSets::default(), [(); 2].map(|()| BTreeSet::new()));
            (0..2).for_each(|_| sets.push());
            for step in 0..12_000 {
                let (bucket, number) = (random.usize(..2), random.usize(..3 * List::CAPACITY) * stride);
                let [set, other] = model.get_disjoint_mut([bucket, 1 - bucket]).unwrap();
                let (bucket, member) = (bucket as u32, number as u32);
                // They fill and empty in turn, and now and then go the other way.
                if (step / 600 % 2 == 0) == (random.u8(..20) != 0) {
                    assert_eq!(sets.insert(bucket, member), set.insert(number));
                } else if set.len() > 1 && !other.contains(&number) && random.bool() && set.remove(&number) {
                    assert!(sets.move_between(bucket, 1 - bucket, member) && other.insert(number));
                } else if set.remove(&number) {
                    assert!(!set.is_empty() || !sets.move_between(bucket, 1 - bucket, member));
                    assert_eq!(sets.remove(bucket, member), set.is_empty());
                }
                if random.u8(..30) == 0 {
                    sets = sets.select([1, 0].into_iter());
                    model.reverse();
                }
                for (bucket, set) in (0..).zip(&model) {
                    let ((mut members, len), mut expected) = (sets.get(bucket), set.iter().copied());
                    assert_eq!(len, set.len());
                    for _ in 0..=len {
                        match random.bool() {
                            true => assert_eq!(members.next(), expected.next()),
                            false => assert_eq!(members.next_back(), expected.next_back()),
                        }
                    }
                }
            }
        }
    }
}
