//! The answer of a search.

use core::fmt;
use core::iter::FusedIterator;
use core::ops::{Deref, Range};

use super::buffer::{Buffer, INLINE};
use crate::schema::{Entity, Schema};
use crate::storage::{EntityList, Spanned};

/// The entities that a [`Search`](super::Search) has found, as a slice.
///
/// It does not borrow the context, which may be edited while you go through it.
pub struct Found<C>(pub(super) Buffer<Entity<C>>);

impl<C> Found<C> {
    /// Puts them in the order of their handles.
    ///
    /// A short list is sorted by counting, for each handle, those below it. That is vector code with no branch to
    /// mispredict, and takes two thirds of the time of `sort_unstable`.
    pub(super) fn sort(&mut self) {
        const LANES: usize = 8;
        let entities = &mut *self.0;
        let len = entities.len();
        if len > INLINE {
            return entities.sort_unstable_by_key(|entity| entity.raw.number());
        }
        let (mut unsorted, mut numbers, mut ranks) =
            ([Entity::DANGLING; INLINE], [0; INLINE], [[0; LANES]; INLINE / LANES]);
        for (at, &entity) in entities.iter().enumerate() {
            // SSE2 compares only signed numbers.
            (unsorted[at], numbers[at]) = (entity, i32::MIN.wrapping_add_unsigned(entity.raw.number() as u32));
        }
        for (ranks, own) in ranks.iter_mut().zip(numbers.as_chunks::<LANES>().0).take(len.div_ceil(LANES)) {
            let count = |below: [u32; LANES], other: &i32| {
                core::array::from_fn(|lane| below[lane] + u32::from(*other < own[lane]))
            };
            *ranks = numbers[..len].iter().fold([0; LANES], count);
        }
        unsorted[..len].iter().zip(ranks.as_flattened()).for_each(|(&entity, &rank)| entities[rank as usize] = entity);
    }
}

impl<C> Deref for Found<C> {
    type Target = [Entity<C>];

    #[inline]
    fn deref(&self) -> &[Entity<C>] {
        &self.0
    }
}

impl<C> EntityList<C> for Found<C> {}

impl<C> Spanned<C> for Found<C> {
    #[inline]
    fn handles(&self) -> &[Entity<C>] {
        self
    }
}

impl<C: Schema> fmt::Debug for Found<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<C> IntoIterator for Found<C> {
    type Item = Entity<C>;
    type IntoIter = IntoIter<C>;

    #[inline]
    fn into_iter(self) -> IntoIter<C> {
        IntoIter { rest: 0..self.len(), found: self }
    }
}

impl<'a, C> IntoIterator for &'a Found<C> {
    type Item = Entity<C>;
    type IntoIter = core::iter::Copied<core::slice::Iter<'a, Entity<C>>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter().copied()
    }
}

/// The iterator that owns a [`Found`].
pub struct IntoIter<C> {
    found: Found<C>,
    rest: Range<usize>,
}

impl<C> Iterator for IntoIter<C> {
    type Item = Entity<C>;

    #[inline]
    fn next(&mut self) -> Option<Entity<C>> {
        self.rest.next().map(|at| self.found[at])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rest.size_hint()
    }
}

impl<C> DoubleEndedIterator for IntoIter<C> {
    #[inline]
    fn next_back(&mut self) -> Option<Entity<C>> {
        self.rest.next_back().map(|at| self.found[at])
    }
}

impl<C> ExactSizeIterator for IntoIter<C> {}
impl<C> FusedIterator for IntoIter<C> {}

impl<C: Schema> fmt::Debug for IntoIter<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("IntoIter").field(&&self.found[self.rest.clone()]).finish()
    }
}
