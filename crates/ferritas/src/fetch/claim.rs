//! A query's share of a storage that other threads use meanwhile.

use core::marker::PhantomData;

use super::filter::Claimed;
use super::iter::Iter;
use super::listed::{find, item_at};
use super::scan::Scan;
use super::split::Unwritten;
use super::term::{QueryData, QueryItem, ReadOnly};
use crate::schema::terms::{Access, Terms};
use crate::schema::{Component, Entity, Has, Schema};
use crate::storage::{Slot, TypedStorage};

/// The values that `Q` borrows. What it writes is lent only through `&mut self`.
pub(crate) struct Claim<'a, C: Schema, Q> {
    storage: &'a TypedStorage<C>,
    data: PhantomData<fn(Q) -> Q>,
}

impl<'a, C: Schema, Q: QueryData<C>> Claim<'a, C, Q> {
    /// # Safety
    ///
    /// During `'a`, nothing else uses what `Q` writes or writes what `Q` reads. The marks of its tracked terms are
    /// covered.
    #[inline(always)]
    pub(crate) unsafe fn new(storage: &'a TypedStorage<C>) -> Self {
        let () = Q::UNALIASED;
        Self { storage, data: PhantomData }
    }

    /// The items. The iterator keeps in `reach` the first slot that it has not handed out.
    #[inline(always)]
    pub(crate) fn iter_mut<'i>(&'i mut self, reach: Option<&'i mut usize>) -> Iter<'i, C, Q> {
        // SAFETY: promised to `new`, and the items borrow `self` exclusively.
        unsafe { Iter::new(Scan::new(self.storage, None), reach) }
    }

    /// The masks and slots, and the values that `Q` only reads.
    #[inline(always)]
    pub(crate) fn unwritten(&self) -> Unwritten<'a, C, Claimed<Q>> {
        Unwritten::claimed(self.storage)
    }

    /// The slot of `entity`, if it is alive and matches.
    #[inline(always)]
    pub(crate) fn find(&self, entity: Entity<C>) -> Option<Slot> {
        find::<C, Q>(self.storage, &Q::state(self.storage), entity.raw)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, entity: Entity<C>) -> Option<(Slot, QueryItem<'_, C, Q>)> {
        // SAFETY: the entity matches, and the item borrows `self` exclusively. The rest is promised to `new`.
        self.find(entity).map(|slot| (slot, unsafe { item_at::<C, Q>(&Q::state(self.storage), slot) }))
    }

    #[inline(always)]
    pub(crate) fn component<T: Component>(&self, entity: Entity<C>) -> Option<&T>
    where
        C: Has<T>,
    {
        let () = Declared::<C, Q, T>::CHECKED;
        // `Q` names `T`, so only an item could be writing it, and none is while `self` is shared.
        self.storage.get(self.find(entity)?)
    }
}

impl<'a, C: Schema, Q: ReadOnly<C>> Claim<'a, C, Q> {
    #[inline(always)]
    pub(crate) fn iter(&self) -> Iter<'a, C, Q> {
        // SAFETY: `Q` only reads, and the rest is promised to `new`.
        unsafe { Iter::new(Scan::new(self.storage, None), None) }
    }

    #[inline(always)]
    pub(crate) fn get(&self, entity: Entity<C>) -> Option<QueryItem<'a, C, Q>> {
        // SAFETY: the entity matches, `Q` only reads, and the rest is promised to `new`.
        self.find(entity).map(|slot| unsafe { item_at::<C, Q>(&Q::state(self.storage), slot) })
    }
}

pub(crate) struct Declared<C, Q, T>(PhantomData<(C, Q, T)>);

impl<C: Has<T>, Q: QueryData<C>, T: Component> Declared<C, Q, T> {
    /// Stops the build unless `Q` borrows `T`. The error shows the user's line only if the function that the user calls
    /// reads it.
    pub(crate) const CHECKED: () = Q::TERMS.refuse_unnamed::<C>(&Terms::One(C::INDEX, Access::Read));
}
