//! The entities of one key, in the order of their numbers, which does not depend on their history.

use core::{array, slice};

use smallvec::SmallVec;

use crate::util::bits::{Ones, ones};
use crate::util::hints::prefetch;

/// So many numbers need no allocation.
const INLINE: usize = 4;
/// Up to so many are listed. A list changes as a whole, with no branch that would have to wait for its cache line.
const LISTED: usize = 16;
/// Fills a list up. No number is greater, so a list can be compared as signed, which SSE2 does in one instruction.
const PADDING: u32 = i32::MAX as u32;

/// The members among 32 neighbouring numbers: which 32, and a mask.
type Span = [u32; 2];

#[inline(always)]
fn span_of(number: u32) -> Span {
    [number / u32::BITS, 1 << (number % u32::BITS)]
}

#[inline(always)]
fn members_of(&[word, mask]: &Span) -> Ones {
    ones(word as usize / 2, u64::from(mask) << (word % 2 * u32::BITS))
}

/// The list has room for `number`, and lacks it.
#[inline(always)]
fn insert_into<const N: usize>(list: &mut [u32; N], number: u32) {
    let before: [u32; N] = array::from_fn(|at| if at == 0 { 0 } else { list[at - 1] });
    for at in 0..N {
        list[at] = (list[at] as i32).min((before[at] as i32).max(number as i32)) as u32;
    }
}

/// The list has `number`.
#[inline(always)]
fn remove_from<const N: usize>(list: &mut [u32; N], number: u32) {
    let after: [u32; N] = array::from_fn(|at| if at + 1 == N { PADDING } else { list[at + 1] });
    for at in 0..N {
        list[at] = if (list[at] as i32) < number as i32 { list[at] } else { after[at] };
    }
}

pub(super) struct Bucket {
    /// Of its key, if the index is hashed.
    pub(super) hash: u64,
    /// While a change of a primary index is checked: the position of the entity that is to have the key.
    pub(super) claim: u32,
    len: u32,
    /// A list of `INLINE` or `LISTED` numbers, with its padding; or spans, if `len` is greater. Both use one buffer, so
    /// that a key whose size wavers allocates nothing.
    words: SmallVec<[u32; INLINE]>,
}

impl Bucket {
    pub(super) fn new(claim: u32) -> Self {
        Self { hash: 0, claim, len: 0, words: [PADDING; INLINE].into() }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch(self.words.as_ptr());
        prefetch(self.words.as_ptr().wrapping_add(LISTED - 1));
    }

    #[inline(always)]
    fn parts(&self) -> (&[u32], &[Span]) {
        if self.len() <= LISTED { (&self.words[..self.len()], &[]) } else { (&[], self.words.as_chunks().0) }
    }

    #[inline]
    pub(super) fn contains(&self, number: usize) -> bool {
        let ((list, spans), [word, bit]) = (self.parts(), span_of(number as u32));
        list.contains(&(number as u32)) || find(spans, word).is_ok_and(|at| spans[at][1] & bit != 0)
    }

    /// `number` is not yet a member.
    #[inline(always)]
    pub(super) fn insert(&mut self, number: usize) {
        let has_room = self.len() < LISTED;
        match self.words.first_chunk_mut::<LISTED>() {
            Some(list) if has_room => insert_into(list, number as u32),
            _ => self.insert_otherwise(number as u32),
        }
        self.len += 1;
    }

    fn insert_otherwise(&mut self, number: u32) {
        match self.len() {
            ..INLINE => insert_into(self.inline_list(), number),
            INLINE => {
                self.words.push(number);
                self.words.sort_unstable();
                self.words.resize(LISTED, PADDING);
            }
            LISTED => {
                let mut list = [number; LISTED + 1];
                list[..LISTED].copy_from_slice(&self.words);
                self.words.clear();
                // Room for the worst case, so that the next time needs none.
                self.words.reserve(list.len() * size_of::<Span>() / size_of::<u32>());
                list.into_iter().for_each(|number| self.insert_into_spans(number));
            }
            _ => self.insert_into_spans(number),
        }
    }

    fn insert_into_spans(&mut self, number: u32) {
        let (spans, span @ [word, bit]) = (self.words.as_chunks_mut().0, span_of(number));
        match find(spans, word) {
            Ok(at) => spans[at][1] |= bit,
            Err(at) => self.words.insert_from_slice(at * span.len(), &span),
        }
    }

    /// `number` is a member.
    #[inline(always)]
    pub(super) fn remove(&mut self, number: usize) {
        let is_listed = self.len() <= LISTED;
        match self.words.first_chunk_mut::<LISTED>() {
            Some(list) if is_listed => remove_from(list, number as u32),
            _ => self.remove_otherwise(number as u32),
        }
        self.len -= 1;
    }

    fn remove_otherwise(&mut self, number: u32) {
        match self.len() {
            ..=INLINE => remove_from(self.inline_list(), number),
            len if len == LISTED + 1 => {
                let mut others = self.into_iter().map(|member| member as u32).filter(|&member| member != number);
                let list: [u32; LISTED] = array::from_fn(|_| others.next().unwrap_or(PADDING));
                self.words.clear();
                self.words.extend_from_slice(&list);
            }
            _ => {
                let (spans, span @ [word, bit]) = (self.words.as_chunks_mut().0, span_of(number));
                let at = find(spans, word).expect("a member has a span");
                spans[at][1] &= !bit;
                if spans[at][1] == 0 {
                    self.words.drain(at * span.len()..(at + 1) * span.len());
                }
            }
        }
    }

    fn inline_list(&mut self) -> &mut [u32; INLINE] {
        self.words.first_chunk_mut().expect("no list is shorter")
    }

    pub(super) fn shrink_to_fit(&mut self) {
        if self.len() <= INLINE {
            self.words.truncate(INLINE);
        }
        self.words.shrink_to_fit();
    }
}

#[inline]
fn find(spans: &[Span], word: u32) -> Result<usize, usize> {
    spans.binary_search_by_key(&word, |span| span[0])
}

impl<'a> IntoIterator for &'a Bucket {
    type Item = usize;
    type IntoIter = Members<'a>;

    #[inline]
    fn into_iter(self) -> Members<'a> {
        let (list, spans) = self.parts();
        Members { list: list.iter(), spans: spans.iter(), front: ones(0, 0), back: ones(0, 0) }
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
            self.front = self.spans.next().map_or_else(|| core::mem::take(&mut self.back), members_of);
            self.front.next()
        })
    }
}

impl DoubleEndedIterator for Members<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<usize> {
        self.list.next_back().map(|&number| number as usize).or_else(|| self.back.next_back()).or_else(|| {
            self.back = self.spans.next_back().map_or_else(|| core::mem::take(&mut self.front), members_of);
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
            let (mut bucket, mut set) = (Bucket::new(0), BTreeSet::new());
            for step in 0..6_000 {
                let number = random.usize(..3 * LISTED) * stride;
                assert_eq!(bucket.contains(number), set.contains(&number));
                // It fills and empties in turn, and now and then goes the other way.
                if (step / 300 % 2 == 0) == (random.u8(..20) != 0) {
                    if set.insert(number) {
                        bucket.insert(number);
                    }
                } else if set.remove(&number) {
                    bucket.remove(number);
                }
                if random.u8(..30) == 0 {
                    bucket.shrink_to_fit();
                }
                assert_eq!(bucket.len(), set.len());
                let (mut members, mut expected) = (bucket.into_iter(), set.iter().copied());
                for _ in 0..=set.len() {
                    match random.bool() {
                        true => assert_eq!(members.next(), expected.next()),
                        false => assert_eq!(members.next_back(), expected.next_back()),
                    }
                }
            }
        }
    }
}
