//! Dividing a storage into what a query writes, and the rest.

use core::marker::PhantomData;

use super::filter::Claimed;
use super::iter::Iter;
use super::scan::Scan;
use super::term::{QueryData, ReadOnly};
use crate::matching::Pattern;
use crate::schema::terms::{Access, Terms};
use crate::schema::{Component, Entity, Has, Schema};
use crate::storage::{Graph, Slots, TypedStorage};

/// Refuses a `Q` whose terms alias, and makes room for the marks of those that are tracked.
#[inline(always)]
pub(super) fn prepare<C: Schema, Q: QueryData<C>>(storage: &mut TypedStorage<C>) {
    let () = Q::UNALIASED;
    if const { Q::TERMS.has_access(Access::Tracked) } {
        const { &Q::TERMS }.each(&mut |column, access| {
            if access == Access::Tracked {
                storage.cover_marks(column);
            }
        });
    }
}

/// The items of `Q`, and what can be read meanwhile. The iterator keeps in `reach` the first slot that it has not
/// handed out.
#[inline(always)]
pub(crate) fn split<'a, C: Schema, Q: QueryData<C>>(
    storage: &'a mut TypedStorage<C>,
    filter: Option<&'a Pattern>,
    reach: Option<&'a mut usize>,
) -> (Iter<'a, C, Q>, Unwritten<'a, C, Q>) {
    prepare::<C, Q>(storage);
    // SAFETY: the storage is borrowed exclusively, and the only other way into it is `Unwritten`, which refuses
    // what `Q` writes. `prepare` has seen to the rest.
    (unsafe { Iter::new(Scan::new(storage, filter), reach) }, Unwritten { storage, written: PhantomData })
}

pub(crate) struct Readable<C, Q, R>(PhantomData<(C, Q, R)>);

impl<C: Schema, Q: QueryData<C>, R: ReadOnly<C>> Readable<C, Q, R> {
    /// Stops the build if `R` reads what `Q` writes. The error shows the user's line only if the function that the
    /// user calls reads it, so each does.
    pub(crate) const CHECKED: () = {
        if Q::CLAIMED {
            Q::TERMS.refuse_unnamed::<C>(&R::TERMS);
        }
        Terms::Many(&[Q::TERMS, R::TERMS]).refuse_reading_written::<C>();
    };
}

/// All of a storage but the values that `Q` writes. Reading one of those fails to build.
pub(crate) struct Unwritten<'a, C: Schema, Q> {
    storage: &'a TypedStorage<C>,
    written: PhantomData<fn() -> Q>,
}

impl<C: Schema, Q> Clone for Unwritten<'_, C, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Schema, Q> Copy for Unwritten<'_, C, Q> {}

impl<'a, C: Schema> Unwritten<'a, C, Entity<C>> {
    #[inline(always)]
    pub(crate) fn whole(storage: &'a TypedStorage<C>) -> Self {
        Self { storage, written: PhantomData }
    }
}

impl<'a, C: Schema, Q> Unwritten<'a, C, Claimed<Q>> {
    #[inline(always)]
    pub(super) fn claimed(storage: &'a TypedStorage<C>) -> Self {
        Self { storage, written: PhantomData }
    }
}

impl<'a, C: Schema, Q> Unwritten<'a, C, Q> {
    #[inline(always)]
    pub(crate) fn slots(self) -> &'a Slots {
        &self.storage.slots
    }

    /// No query writes the links of a relation.
    #[inline(always)]
    pub(crate) fn graph(self, column: usize) -> Graph<'a> {
        self.storage.graph(column)
    }
}

impl<'a, C: Schema, Q: QueryData<C>> Unwritten<'a, C, Q> {
    #[inline(always)]
    pub(crate) fn has(self, column: usize, entity: Entity<C>) -> bool {
        self.slots().find(entity.raw).is_some_and(|slot| self.storage.has(column, slot))
    }

    #[inline(always)]
    pub(crate) fn get<T: Component>(self, entity: Entity<C>) -> Option<&'a T>
    where
        C: Has<T>,
    {
        self.storage_to_read::<T>().get(self.slots().find(entity.raw)?)
    }

    /// The storage, of which the caller reads no values but those of `T`.
    #[inline(always)]
    pub(crate) fn storage_to_read<T: Component>(self) -> &'a TypedStorage<C>
    where
        C: Has<T>,
    {
        let () = Readable::<C, Q, &T>::CHECKED;
        self.storage
    }

    /// The entity that has the unique component in `column`.
    #[inline]
    pub(crate) fn unique_entity(self, column: usize) -> Option<Entity<C>> {
        Some(self.slots().entity(self.storage.column(column).unique_slot()?).typed())
    }

    #[inline(always)]
    pub(crate) fn read<R: ReadOnly<C>>(self) -> Iter<'a, C, R> {
        let () = Readable::<C, Q, R>::CHECKED;
        // SAFETY: `R` writes nothing, and reads nothing that `Q` writes.
        unsafe { Iter::new(Scan::new(self.storage, None), None) }
    }
}
