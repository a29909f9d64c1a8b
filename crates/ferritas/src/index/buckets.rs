//! The entities of each key of an index, without the keys themselves.

use smallvec::SmallVec;

use super::members::{MemberSets, Members};
use super::table::Holder;
use crate::util::prelude::*;

const NONE: u32 = u32::MAX;
/// The claim on a bucket whose entity is part of the pending change.
const RELEASED: u32 = NONE - 1;

/// Tells the keys that a bucket of a primary index has got its entity, or with `None` that it is about to lose it.
pub(super) type Relink<'a> = &'a mut dyn FnMut(&Buckets, u32, Option<usize>);

struct Bucket {
    /// Of its key, if the index is hashed.
    hash: u64,
    /// While a change of a primary index is checked: the position of the entity that is to have the key.
    claim: u32,
}

#[derive(Default)]
pub(super) struct Buckets {
    list: Vec<Bucket>,
    members: MemberSets,
    spare: Vec<u32>,
    /// For each number, the bucket of its first key. Any others are in `more`.
    first: Vec<u32>,
    more: HashMap<u32, SmallVec<[u32; 8]>>,
    /// The pending change: each bucket that an entity is to be in, with that entity's position.
    prepared: Vec<(u32, u32)>,
    entities_prepared: u32,
    /// How many of the entities, and of `prepared`, have been checked for conflicts.
    checked: (usize, usize),
    claimed: Vec<u32>,
    /// Buckets that may be empty.
    doubtful: Vec<u32>,
}

impl Buckets {
    #[inline(always)]
    pub(super) fn hash(&self, bucket: u32) -> u64 {
        self.list[bucket as usize].hash
    }

    /// As [`MemberSets::get`].
    #[inline(always)]
    pub(super) fn members(&self, bucket: u32) -> (Members<'_>, usize) {
        self.members.get(bucket)
    }

    #[inline(always)]
    pub(super) fn first_of(&self, number: usize) -> u32 {
        self.first[number]
    }

    /// Whether any key has come and gone.
    pub(super) fn has_spare(&self) -> bool {
        !self.spare.is_empty()
    }

    /// An empty bucket for a new key.
    pub(super) fn open(&mut self, hash: u64) -> u32 {
        let bucket = self.spare.pop().unwrap_or_else(|| {
            self.list.push(Bucket { hash, claim: NONE });
            self.members.push();
            self.list.len() as u32 - 1
        });
        self.list[bucket as usize].hash = hash;
        self.doubtful.push(bucket);
        bucket
    }

    /// Takes back a bucket whose key is gone.
    pub(super) fn close(&mut self, bucket: u32) {
        self.spare.push(bucket);
    }

    /// Has the entity that is being prepared go into `bucket`.
    #[inline]
    pub(super) fn prepare(&mut self, bucket: u32) {
        self.prepared.push((bucket, self.entities_prepared));
    }

    #[inline]
    pub(super) fn next_entity(&mut self) {
        self.entities_prepared += 1;
    }

    pub(super) fn conflict(&mut self, numbers: &[usize]) -> Option<(usize, Holder)> {
        let (entities, keys) = core::mem::replace(&mut self.checked, (numbers.len(), self.prepared.len()));
        for &bucket in numbers[entities..].iter().filter_map(|&number| self.first.get(number)) {
            if let Some(released) = self.list.get_mut(bucket as usize) {
                released.claim = RELEASED;
                self.claimed.push(bucket);
            }
        }
        for &(id, position) in &self.prepared[keys..] {
            let bucket = &mut self.list[id as usize];
            match (bucket.claim, self.members.get(id).0.next()) {
                (NONE, Some(other)) => return Some((position as usize, Holder::Other(other))),
                (NONE | RELEASED, _) => bucket.claim = position,
                (earlier, _) => return Some((position as usize, Holder::Pending(earlier as usize))),
            }
            self.claimed.push(id);
        }
        None
    }

    /// Like `commit`, for an index that is not primary.
    pub(super) fn commit_shared(&mut self, numbers: &[usize]) {
        if let (&[number], &[(new, _)]) = (numbers, &self.prepared[..])
            && self.move_to(number, new)
        {
            return;
        }
        self.commit(numbers, &mut |_, _, _| ());
    }

    /// Moves an entity from its one bucket to another, unless that would leave the first empty. Returns whether it did.
    #[inline(always)]
    pub(super) fn move_to(&mut self, number: usize, new: u32) -> bool {
        let Some(first) = self.first.get_mut(number).filter(|_| self.more.is_empty()) else { return false };
        let moved = *first == new || self.members.move_between(*first, new, number as u32);
        if moved {
            *first = new;
        }
        moved
    }

    #[inline(never)]
    pub(super) fn commit(&mut self, numbers: &[usize], relink: Relink<'_>) {
        numbers.iter().for_each(|&number| self.remove(number, relink));
        for at in 0..self.prepared.len() {
            let (bucket, position) = self.prepared[at];
            let number = numbers[position as usize];
            if !self.members.insert(bucket, number as u32) {
                continue;
            }
            relink(self, bucket, Some(number));
            if number >= self.first.len() {
                self.first.resize(number + 1, NONE);
            }
            match &mut self.first[number] {
                first @ &mut NONE => *first = bucket,
                _ => self.more.entry(number as u32).or_default().push(bucket),
            }
        }
    }

    fn remove(&mut self, number: usize, relink: Relink<'_>) {
        let Some(&first) = self.first.get(number).filter(|&&first| first != NONE) else { return };
        let more = if self.more.is_empty() { None } else { self.more.remove(&(number as u32)) };
        for &bucket in [first].iter().chain(more.iter().flatten()) {
            if self.members.remove(bucket, number as u32) {
                relink(self, bucket, None);
                self.doubtful.push(bucket);
            }
        }
        self.first[number] = NONE;
    }

    #[inline]
    pub(super) fn end_change(&mut self) {
        self.claimed.drain(..).for_each(|bucket| self.list[bucket as usize].claim = NONE);
        self.prepared.clear();
        (self.entities_prepared, self.checked) = (0, (0, 0));
    }

    /// A bucket without entities, whose key may still be there.
    #[inline]
    pub(super) fn next_empty(&mut self) -> Option<u32> {
        core::iter::from_fn(|| self.doubtful.pop()).find(|&bucket| self.members.get(bucket).1 == 0)
    }

    /// Drops the spare buckets. Returns the new id of each of the others.
    pub(super) fn shrink_to_fit(&mut self) -> Vec<u32> {
        let mut ids = vec![0; self.list.len()];
        self.spare.iter().for_each(|&spare| ids[spare as usize] = NONE);
        self.members = self.members.select((0..).zip(&ids).filter(|(_, id)| **id != NONE).map(|(bucket, _)| bucket));
        for (bucket, id) in core::mem::take(&mut self.list).into_iter().zip(&mut ids).filter(|(_, id)| **id != NONE) {
            *id = self.list.len() as u32;
            self.list.push(bucket);
        }
        let lists = self.first.iter_mut().chain(self.more.values_mut().flatten()).chain(&mut self.doubtful);
        lists.filter(|bucket| **bucket != NONE).for_each(|bucket| *bucket = ids[*bucket as usize]);
        self.doubtful.retain(|&bucket| bucket != NONE);
        self.first.truncate(self.first.iter().rposition(|&bucket| bucket != NONE).map_or(0, |last| last + 1));
        (self.spare, self.prepared, self.claimed) = Default::default();
        self.list.shrink_to_fit();
        self.first.shrink_to_fit();
        self.more.shrink_to_fit();
        self.doubtful.shrink_to_fit();
        ids
    }
}
