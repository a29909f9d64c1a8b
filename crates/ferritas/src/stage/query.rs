//! The queries of members.

use core::fmt;

use super::commands::Commands;
use crate::context::accessors::Finds;
use crate::context::{Context, Edits, Lend, Lent, ReadAccess, WriteLog};
use crate::fetch::{Claim, Claimed, Declared, Iter, QueryData, QueryItem, ReadOnly};
use crate::index::{Index, KeyLike, Lookup};
use crate::schema::{Component, Entity, Has, Indexed, Schema};

/// A member's query `Q` over the context `C`. Narrow it with [`With`](crate::With) and [`Without`](crate::Without), as
/// in `Query<Game, Without<(&mut Position, &Velocity), Frozen>>`.
///
/// When the member has run, each `&mut T` that it handed out counts as a replace: first those of loops, as after a
/// [`Query`](crate::Query) on a context, and then those of [`get_mut`](Self::get_mut), in the order of the calls.
///
/// Indices can be asked through it, and answer for all entities, whether or not they match. A
/// [spatial](crate::spatial::SpatialIndex) one needs a query that reads its component.
///
/// A member with two queries of which one writes what the other borrows fails to build.
pub struct Query<'a, C: Schema, Q: QueryData<C>> {
    claim: Claim<'a, C, Q>,
    /// Other members may be writing its values, so only its masks, slots and indices are read from here.
    context: &'a Context<C>,
    log: &'a mut WriteLog,
}

impl<'a, C: Schema, Q: QueryData<C>> Query<'a, C, Q> {
    #[inline(always)]
    pub(super) fn new(claim: Claim<'a, C, Q>, context: &'a Context<C>, log: &'a mut WriteLog) -> Self {
        Self { claim, context, log }
    }

    /// Calls `f` with each item. This is the fast way: it runs as vector code where it can.
    #[inline(always)]
    pub fn for_each<'q>(&'q mut self, f: impl FnMut(QueryItem<'q, C, Q>)) {
        self.iter_mut().for_each(f);
    }

    /// Iterates over the items. After a `break`, only those handed out count as written.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> Iter<'_, C, Q> {
        self.claim.iter_mut(self.log.next_reach())
    }

    /// The item of `entity`, if it is alive and matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity<C>) -> Option<QueryItem<'_, C, Q>> {
        let (slot, item) = self.claim.get_mut(entity)?;
        self.log.note(slot);
        Some(item)
    }

    /// Reads one component of `entity`, if it is alive and matches, and counts as no write. It fails to build unless
    /// `Q` borrows `T`.
    #[inline]
    pub fn component<T: Component>(&self, entity: Entity<C>) -> Option<&T>
    where
        C: Has<T>,
    {
        let () = Declared::<C, Q, T>::CHECKED;
        self.claim.component(entity)
    }

    /// Whether `entity` is alive and matches.
    #[inline]
    pub fn contains(&self, entity: Entity<C>) -> bool {
        self.claim.find(entity).is_some()
    }

    /// As [`Context::has`], for any entity and any component.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity<C>) -> bool
    where
        C: Has<T>,
    {
        self.context.has::<T>(entity)
    }

    /// As [`Context::entities_with`], whether or not the entities match. Named lookups work too.
    pub fn entities_with<T: Indexed>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'a, C>
    where
        C: Has<T>,
    {
        self.context.entities_with::<T>(key)
    }

    /// As [`Context::lookup`], whether or not the entities match.
    #[track_caller]
    pub fn lookup<K: 'static>(&self, index: Index<C, K>, key: &(impl KeyLike<K> + ?Sized)) -> Lookup<'a, C> {
        self.context.lookup(index, key)
    }

    /// As [`Iter::par_for_each`].
    pub fn par_for_each<'q>(&'q mut self, f: impl Fn(QueryItem<'q, C, Q>) + Sync)
    where
        QueryItem<'q, C, Q>: Send,
    {
        self.iter_mut().par_for_each(f);
    }

    /// Like [`par_for_each`](Self::par_for_each), and adds to `commands` what `f` queues, in the order of the items.
    pub fn par_for_each_queued<'q>(
        &'q mut self,
        commands: &mut Commands<'_, C>,
        f: impl Fn(QueryItem<'q, C, Q>, &mut Edits<C>) + Sync,
    ) where
        QueryItem<'q, C, Q>: Send,
        Edits<C>: Send,
    {
        commands.log.par_for_each(self.iter_mut(), f);
    }

    /// As [`Iter::par_fold`].
    pub fn par_fold<'q, R: Send>(
        &'q mut self,
        initial: impl Fn() -> R + Sync,
        fold: impl Fn(R, QueryItem<'q, C, Q>) -> R + Sync,
        combine: impl Fn(R, R) -> R + Sync,
    ) -> R
    where
        QueryItem<'q, C, Q>: Send,
    {
        self.iter_mut().par_fold(initial, fold, combine)
    }
}

impl<'a, C: Schema, Q: ReadOnly<C>> Query<'a, C, Q> {
    /// Iterates over the items of a query that only reads. Such loops nest.
    #[inline(always)]
    pub fn iter(&self) -> Iter<'a, C, Q> {
        self.claim.iter()
    }

    /// The item of `entity` in a query that only reads, if it is alive and matches.
    #[inline]
    pub fn get(&self, entity: Entity<C>) -> Option<QueryItem<'a, C, Q>> {
        self.claim.get(entity)
    }
}

impl<'q, C: Schema, Q: QueryData<C>> IntoIterator for &'q mut Query<'_, C, Q> {
    type Item = QueryItem<'q, C, Q>;
    type IntoIter = Iter<'q, C, Q>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'q, C, Q> {
        self.iter_mut()
    }
}

impl<'a, C: Schema, Q: ReadOnly<C>> IntoIterator for &Query<'a, C, Q> {
    type Item = QueryItem<'a, C, Q>;
    type IntoIter = Iter<'a, C, Q>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'a, C, Q> {
        self.iter()
    }
}

impl<C: Schema, Q: QueryData<C>> ReadAccess<C> for Query<'_, C, Q> {}

impl<C: Schema, Q: QueryData<C>> Lend<C> for Query<'_, C, Q> {
    type Writes = Claimed<Q>;

    #[inline(always)]
    fn lend(&self) -> Lent<'_, C, Claimed<Q>> {
        Lent { values: self.claim.unwritten(), registries: Lend::lend(self.context).registries }
    }
}

impl<C: Schema, Q: QueryData<C>> Finds<C> for Query<'_, C, Q> {
    #[inline]
    fn all<T: Indexed<N>, const N: usize>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'_, C>
    where
        C: Has<T>,
    {
        self.context.all::<T, N>(key)
    }

    #[inline]
    fn one<T: Indexed<N>, const N: usize>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Option<Entity<C>>
    where
        C: Has<T>,
    {
        self.context.one::<T, N>(key)
    }
}

impl<C: Schema, Q: QueryData<C>> fmt::Debug for Query<'_, C, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").finish_non_exhaustive()
    }
}
