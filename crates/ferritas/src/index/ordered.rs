//! The table of an ordered index: the part that depends on the type of its keys.

use core::any::Any;
use core::fmt;
use core::iter::{Flatten, FusedIterator};
use core::marker::PhantomData;
use core::ops::RangeBounds;

use super::buckets::Buckets;
use super::members::Members;
use super::registry::Indices;
use super::sorted_keys::{Cursor, SortedKeys};
use super::table::{AnyTable, Found, Holder, KeyFn, Values, declared_key, entity};
use crate::schema::component::IndexDecl;
use crate::schema::{Component, Entity, Schema};
use crate::storage::Slots;
use crate::util::prelude::*;

/// An ordered index on `field`, or on the whole component. `make` calls [`ordered_table`].
#[doc(hidden)]
pub const fn declare_ordered_index(field: Option<&'static str>, make: fn(usize, bool) -> Box<dyn Any>) -> IndexDecl {
    IndexDecl { field, primary: false, ordered: true, make, move_to_key: None }
}

#[doc(hidden)]
pub fn ordered_table<T: Component, K: Ord + Clone + Send + Sync + 'static>(
    column: usize,
    key: fn(&T) -> &K,
) -> Box<dyn Any> {
    Box::new(OrderedTable::boxed(declared_key(column, key)))
}

pub(crate) struct OrderedTable<K> {
    sorted: SortedKeys<K>,
    buckets: Buckets,
    keys: KeyFn<K>,
}

impl<K: Ord + Clone + Send + Sync + 'static> OrderedTable<K> {
    pub(crate) fn boxed(keys: KeyFn<K>) -> Box<dyn AnyTable> {
        Box::new(Self { sorted: SortedKeys::new(), buckets: Buckets::default(), keys })
    }
}

impl<K: Ord + Clone + Send + Sync + 'static> AnyTable for OrderedTable<K> {
    fn prepare<'a>(&mut self, values: Option<Values<'a>>) {
        let Self { sorted, buckets, keys } = self;
        let mut prepare = |key: Found<'_, K>| {
            let bucket = sorted.find(key.get()).unwrap_or_else(|place| {
                let (key, bucket) = (key.into_owned(), buckets.open(0));
                sorted.insert(place, key, bucket);
                bucket
            });
            buckets.prepare(bucket);
        };
        if let Some(values) = values {
            keys(values, &mut prepare);
        }
        buckets.next_entity();
    }

    fn conflict(&mut self, numbers: &[usize]) -> Option<(usize, Holder)> {
        self.buckets.conflict(numbers)
    }

    fn commit(&mut self, numbers: &[usize], _: &Slots) {
        self.buckets.commit_shared(numbers);
    }

    fn tidy(&mut self) {
        self.buckets.end_change();
        while let Some(bucket) = self.buckets.next_empty() {
            if let Some(_key) = self.sorted.remove(bucket) {
                self.buckets.close(bucket);
            }
        }
    }

    fn shrink_to_fit(&mut self) {
        self.sorted.shrink_to_fit(&self.buckets.shrink_to_fit());
    }

    fn len(&self) -> usize {
        self.sorted.len()
    }
}

/// The buckets of a range of keys.
struct Between<'a, K> {
    table: &'a OrderedTable<K>,
    start: Cursor,
    end: Cursor,
}

impl<'a, K> Iterator for Between<'a, K> {
    type Item = Members<'a>;

    #[inline]
    fn next(&mut self) -> Option<Members<'a>> {
        (self.start < self.end).then(|| self.table.buckets.members(self.table.sorted.step_forward(&mut self.start)).0)
    }
}

impl<K> DoubleEndedIterator for Between<'_, K> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        (self.start < self.end).then(|| self.table.buckets.members(self.table.sorted.step_back(&mut self.end)).0)
    }
}

/// The entities whose keys are in a range of an ordered index, from the least key to the greatest.
///
/// Those with equal keys come in the order of their handles. Backwards, that order is reversed too.
#[must_use = "iterators are lazy and do nothing unless consumed"]
pub struct OrderedLookup<'a, C, K> {
    slots: &'a Slots,
    numbers: Flatten<Between<'a, K>>,
    schema: PhantomData<fn() -> C>,
}

impl<'a, C: Schema, K: Ord + 'static> OrderedLookup<'a, C, K> {
    /// In the index at `position`.
    #[track_caller]
    pub(crate) fn new(
        indices: &'a Indices,
        slots: &'a Slots,
        position: usize,
        fingerprint: u32,
        range: impl RangeBounds<K>,
    ) -> Self {
        let Some((_, table)) = indices.table::<OrderedTable<K>>(position, fingerprint) else {
            panic!(
                "the index belongs to another instance of {}. Make one for this instance with `OrderedIndex::new`.",
                C::NAME
            )
        };
        let (start, end) = table.sorted.span(range.start_bound(), range.end_bound());
        Self { slots, numbers: Between { table, start, end }.flatten(), schema: PhantomData }
    }
}

impl<C, K> OrderedLookup<'_, C, K> {
    /// The first: the entity with the least key, and of several, the lowest handle.
    pub fn least(mut self) -> Option<Entity<C>> {
        self.next()
    }

    /// The last: the entity with the greatest key, and of several, the highest handle.
    pub fn greatest(mut self) -> Option<Entity<C>> {
        self.next_back()
    }
}

impl<C, K> Iterator for OrderedLookup<'_, C, K> {
    type Item = Entity<C>;

    #[inline]
    fn next(&mut self) -> Option<Entity<C>> {
        Some(entity(self.slots, self.numbers.next()?).typed())
    }

    fn last(self) -> Option<Entity<C>> {
        self.greatest()
    }
}

impl<C, K> DoubleEndedIterator for OrderedLookup<'_, C, K> {
    #[inline]
    fn next_back(&mut self) -> Option<Entity<C>> {
        Some(entity(self.slots, self.numbers.next_back()?).typed())
    }
}

impl<C, K> FusedIterator for OrderedLookup<'_, C, K> {}

impl<C, K> fmt::Debug for OrderedLookup<'_, C, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OrderedLookup").finish_non_exhaustive()
    }
}
