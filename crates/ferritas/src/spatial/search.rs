//! Narrowing a search, and putting what it finds in order.

use core::fmt;
use core::ops::ControlFlow;

use smallvec::SmallVec;

use super::area::{Area, Ball};
use super::buffer::{Buffer, Spares};
use super::coordinate::Coordinate;
use super::found::Found;
use super::tree::Tree;
use crate::matching::{Groups, Pattern, Selection};
use crate::schema::{Entity, Schema};
use crate::storage::{Slot, TypedStorage};

/// What a spatial index keeps between searches.
pub(super) struct Places<C, S: Coordinate, const D: usize> {
    pub(super) tree: Tree<S, D>,
    spare_lists: Spares<Entity<C>>,
    spare_candidates: Spares<(S::Squared, Entity<C>)>,
}

impl<C, S: Coordinate, const D: usize> Places<C, S, D> {
    pub(super) fn new() -> Self {
        Self { tree: Tree::new(), spare_lists: Spares::default(), spare_candidates: Spares::default() }
    }
}

/// An area of a [`SpatialIndex`](super::SpatialIndex), to be narrowed and then asked.
///
/// Its answers depend on the world alone, not on how the world came to be so.
#[must_use = "a search does nothing until it is asked, as with `entities` or `nearest`"]
pub struct Search<'a, C: Schema, S: Coordinate, const D: usize, A, F = fn(Entity<C>) -> bool> {
    storage: &'a TypedStorage<C>,
    groups: &'a Groups,
    places: &'a Places<C, S, D>,
    area: A,
    patterns: SmallVec<[&'a Pattern; 2]>,
    filter: Option<F>,
}

impl<'a, C: Schema, S: Coordinate, const D: usize, A> Search<'a, C, S, D, A> {
    #[inline]
    pub(super) fn new(storage: &'a TypedStorage<C>, groups: &'a Groups, places: &'a Places<C, S, D>, area: A) -> Self {
        Self { storage, groups, places, area, patterns: SmallVec::new(), filter: None }
    }
}

impl<'a, C: Schema, S: Coordinate, const D: usize, A: Area<S, D>, F: Fn(Entity<C>) -> bool> Search<'a, C, S, D, A, F> {
    /// Narrows it to the members of a group, or of a matcher.
    #[inline]
    #[track_caller]
    pub fn matching(mut self, selection: impl Selection<'a, C>) -> Self {
        self.patterns.push(selection.resolve(self.groups));
        self
    }

    /// Narrows it to the entities for which `keep` is true.
    ///
    /// `keep` sees only entities that match, but in no fixed order, and perhaps not all. So it should have no effects.
    #[inline]
    pub fn filter(self, keep: impl Fn(Entity<C>) -> bool) -> Search<'a, C, S, D, A, impl Fn(Entity<C>) -> bool> {
        let Self { storage, groups, places, area, patterns, filter } = self;
        let both = move |entity| filter.as_ref().is_none_or(|earlier| earlier(entity)) && keep(entity);
        Search { storage, groups, places, area, patterns, filter: Some(both) }
    }

    /// All that it finds, in the order of their handles.
    pub fn entities(self) -> Found<C> {
        let mut found = Found(Buffer::new());
        self.for_each(|entity| found.0.push(entity, &self.places.spare_lists));
        found.sort();
        found
    }

    /// How many it finds.
    pub fn count(self) -> usize {
        let mut count = 0;
        self.for_each(|_| count += 1);
        count
    }

    /// Whether it finds none. It stops at the first.
    pub fn is_empty(&self) -> bool {
        let stop = |slot| self.admit(slot).map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()));
        self.places.tree.each_in(&self.area, stop).is_continue()
    }

    #[inline]
    fn for_each(&self, mut visit: impl FnMut(Entity<C>)) {
        _ = self.places.tree.each_in(&self.area, |slot| {
            self.admit(slot).map(&mut visit);
            ControlFlow::Continue(())
        });
    }

    /// The entity in `slot`, unless the search is narrowed to others.
    #[inline(always)]
    fn admit(&self, slot: usize) -> Option<Entity<C>> {
        let (storage, slot) = (self.storage, Slot::at(slot));
        let matches = self.patterns.iter().all(|pattern| pattern.matches(storage, slot));
        let entity = matches.then(|| storage.slots.entity(slot).typed())?;
        self.filter.as_ref().is_none_or(|keep| keep(entity)).then_some(entity)
    }
}

impl<C: Schema, S: Coordinate, const D: usize, F: Fn(Entity<C>) -> bool> Search<'_, C, S, D, Ball<S, D>, F> {
    /// The one nearest to the centre. Of several at one distance, it is that with the lowest handle.
    pub fn nearest(self) -> Option<Entity<C>> {
        let mut nearest = None;
        self.places.tree.each_closing_in(self.area, |slot, distance| {
            let candidate = (distance, self.admit(slot)?);
            if nearest.is_none_or(|nearest| candidate < nearest) {
                nearest = Some(candidate);
            }
            Some(distance)
        });
        nearest.map(|(_, entity)| entity)
    }

    /// Up to `k`, the nearest to the centre first. Those at one distance go in the order of their handles.
    pub fn nearest_k(self, k: usize) -> Found<C> {
        let (mut found, mut candidates) = (Found(Buffer::new()), Buffer::new());
        let Some(last) = k.checked_sub(1) else { return found };
        let order = |&(distance, entity): &(S::Squared, Entity<C>)| (S::rank(distance), entity);
        self.places.tree.each_closing_in(self.area, |slot, distance| {
            candidates.push((distance, self.admit(slot)?), &self.places.spare_candidates);
            // Weeding only when there are twice too many takes constant time for each.
            (candidates.len() == k || candidates.len() / 2 == k).then(|| {
                let farthest = candidates.select_nth_unstable_by_key(last, order).1.0;
                candidates.truncate(k);
                farthest
            })
        });
        candidates.sort_unstable_by_key(order);
        candidates.iter().take(k).for_each(|&(_, entity)| found.0.push(entity, &self.places.spare_lists));
        found
    }
}

impl<C: Schema, S: Coordinate, const D: usize, A: fmt::Debug, F> fmt::Debug for Search<'_, C, S, D, A, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search").field("area", &self.area).finish_non_exhaustive()
    }
}
