//! Reading while a query writes.

use std::marker::PhantomData;

use super::{Iter, QueryData, ReadOnly};
use crate::accessors::Finds;
use crate::component::{Component, Indexed, Unique};
use crate::context::Context;
use crate::entity::Entity;
use crate::index::{Index, KeyLike, Lookup};
use crate::storage::{Has, Schema};
use crate::terms::{Access, Terms};

/// Reads any entity while the query `Q` writes; see [`Query::split`](super::Query::split).
///
/// Reading a component that `Q` writes fails to build.
pub struct Others<'a, C: Schema, Q> {
    context: &'a Context<C>,
    data: PhantomData<fn() -> Q>,
}

impl<C: Schema, Q> Clone for Others<'_, C, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Schema, Q> Copy for Others<'_, C, Q> {}

impl<'a, C: Schema, Q: QueryData<C>> Others<'a, C, Q> {
    #[inline(always)]
    pub(super) fn new(context: &'a Context<C>) -> Self {
        Self { context, data: PhantomData }
    }

    /// As [`Context::contains`].
    #[inline]
    pub fn contains(self, entity: Entity<C>) -> bool {
        self.context.contains(entity)
    }

    /// As [`Context::has`], also for a component that `Q` writes.
    #[inline]
    pub fn has<T: Component>(self, entity: Entity<C>) -> bool
    where
        C: Has<T>,
    {
        self.context.has::<T>(entity)
    }

    /// As [`Context::get`].
    #[inline]
    pub fn get<T: Component>(self, entity: Entity<C>) -> Option<&'a T>
    where
        C: Has<T>,
    {
        const { Terms::Many(&[Q::TERMS, Terms::One(C::INDEX, Access::Read)]).refuse_aliasing::<C>() };
        self.context.get(entity)
    }

    /// As [`Context::unique`].
    #[inline]
    pub fn unique<T: Unique>(self) -> Option<&'a T>
    where
        C: Has<T>,
    {
        self.get(self.context.unique_entity::<T>()?)
    }

    /// As [`Context::read`].
    #[inline]
    pub fn read<R: ReadOnly<C>>(self) -> Iter<'a, C, R> {
        const { Terms::Many(&[Q::TERMS, R::TERMS]).refuse_aliasing::<C>() };
        self.context.read()
    }

    /// As [`Context::entities_with`].
    pub fn entities_with<T: Indexed>(self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'a, C>
    where
        C: Has<T>,
    {
        self.context.entities_with::<T>(key)
    }

    /// As [`Context::lookup`].
    #[track_caller]
    pub fn lookup<K: 'static>(self, index: Index<C, K>, key: &(impl KeyLike<K> + ?Sized)) -> Lookup<'a, C> {
        self.context.lookup(index, key)
    }
}

/// A query never writes a key.
impl<C: Schema, Q> Finds<C> for Others<'_, C, Q> {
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

impl<C: Schema, Q> std::fmt::Debug for Others<'_, C, Q> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Others").finish_non_exhaustive()
    }
}
