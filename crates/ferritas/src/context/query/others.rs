//! Reading while a query writes.

use crate::context::accessors::Finds;
use crate::context::read_access::{Lend, Lent, ReadAccess, Registries};
use crate::fetch::{Iter, QueryData, ReadOnly, Readable, Unwritten};
use crate::index::{Index, KeyLike, Lookup, declared, refuse_several, sole_declared};
use crate::schema::{Component, Entity, Has, Indexed, Schema, Unique};

/// Reads any entity while the query `Q` writes; see [`Query::split`](super::Query::split).
///
/// Reading a component that `Q` writes fails to build.
pub struct Others<'a, C: Schema, Q> {
    values: Unwritten<'a, C, Q>,
    /// A query never writes a key.
    registries: Registries<'a>,
}

impl<C: Schema, Q> Clone for Others<'_, C, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Schema, Q> Copy for Others<'_, C, Q> {}

impl<'a, C: Schema, Q: QueryData<C>> Others<'a, C, Q> {
    #[inline(always)]
    pub(super) fn new(values: Unwritten<'a, C, Q>, registries: Registries<'a>) -> Self {
        Self { values, registries }
    }

    /// As [`Context::contains`](crate::Context::contains).
    #[inline]
    pub fn contains(self, entity: Entity<C>) -> bool {
        self.values.slots().contains(entity.raw)
    }

    /// As [`Context::has`](crate::Context::has), also for a component that `Q` writes.
    #[inline]
    pub fn has<T: Component>(self, entity: Entity<C>) -> bool
    where
        C: Has<T>,
    {
        self.values.has(C::INDEX, entity)
    }

    /// As [`Context::get`](crate::Context::get).
    #[inline]
    pub fn get<T: Component>(self, entity: Entity<C>) -> Option<&'a T>
    where
        C: Has<T>,
    {
        let () = Readable::<C, Q, &T>::CHECKED;
        self.values.get(entity)
    }

    /// As [`Context::unique`](crate::Context::unique).
    #[inline]
    pub fn unique<T: Unique>(self) -> Option<&'a T>
    where
        C: Has<T>,
    {
        let () = Readable::<C, Q, &T>::CHECKED;
        self.get(self.values.unique_entity(C::INDEX)?)
    }

    /// As [`Context::read`](crate::Context::read).
    #[inline]
    pub fn read<R: ReadOnly<C>>(self) -> Iter<'a, C, R> {
        let () = Readable::<C, Q, R>::CHECKED;
        self.values.read()
    }

    /// As [`Context::entities_with`](crate::Context::entities_with).
    pub fn entities_with<T: Indexed>(self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'a, C>
    where
        C: Has<T>,
    {
        const { refuse_several::<T>() };
        self.lookup(const { declared::<C, T, 0>() }, key)
    }

    /// As [`Context::lookup`](crate::Context::lookup).
    #[track_caller]
    pub fn lookup<K: 'static>(self, index: Index<C, K>, key: &(impl KeyLike<K> + ?Sized)) -> Lookup<'a, C> {
        index.lookup(self.registries.indices, self.values.slots(), key)
    }
}

impl<C: Schema, Q: QueryData<C>> ReadAccess<C> for Others<'_, C, Q> {}

impl<C: Schema, Q: QueryData<C>> Lend<C> for Others<'_, C, Q> {
    type Writes = Q;

    #[inline(always)]
    fn lend(&self) -> Lent<'_, C, Q> {
        Lent { values: self.values, registries: self.registries }
    }
}

impl<C: Schema, Q: QueryData<C>> Finds<C> for Others<'_, C, Q> {
    #[inline]
    fn all<T: Indexed<N>, const N: usize>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'_, C>
    where
        C: Has<T>,
    {
        const { declared::<C, T, N>() }.lookup(self.registries.indices, self.values.slots(), key)
    }

    #[inline]
    fn one<T: Indexed<N>, const N: usize>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Option<Entity<C>>
    where
        C: Has<T>,
    {
        sole_declared::<C, T, N>(self.registries.indices, self.values.slots(), key)
    }
}

impl<C: Schema, Q> core::fmt::Debug for Others<'_, C, Q> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Others").finish_non_exhaustive()
    }
}
