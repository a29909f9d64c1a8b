//! Making indices, and asking them.

use core::any::Any;
use core::hash::Hash;

use super::{Context, Core};
use crate::index::{
    AnyTable, Found, HashedTable, Index, KeyLike, Keys, Lookup, declared, fingerprint, refuse_several, sole_declared,
};
use crate::matching::{Matcher, Pattern};
use crate::observe::Cache;
use crate::schema::{Entity, Error, Has, Indexed, OrPanic, Schema};
use crate::util::prelude::*;

impl<C: Schema> Context<C> {
    /// The entities whose `T` has this key. With several indices on `T` it fails to build: use their named lookups.
    #[inline]
    pub fn entities_with<T: Indexed>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Lookup<'_, C>
    where
        C: Has<T>,
    {
        const { refuse_several::<T>() };
        self.lookup(const { declared::<C, T, 0>() }, key)
    }

    /// The one entity whose `T` has this key, which is what a primary index guarantees.
    ///
    /// # Panics
    ///
    /// If the index is not primary and there are several; [`Lookup::try_single`] returns that error.
    #[inline]
    #[track_caller]
    pub fn entity_with<T: Indexed>(&self, key: &(impl KeyLike<T::Key> + ?Sized)) -> Option<Entity<C>>
    where
        C: Has<T>,
    {
        const { refuse_several::<T>() };
        sole_declared::<C, T, 0>(&self.core.indices, &self.core.storage.slots, key)
    }

    /// Indexes the members of `matcher` by a key computed from their [`Key`](crate::Key) components.
    ///
    /// Several entities may have one key. `key` must depend on nothing but its argument; it runs
    /// whenever a member's key component changes.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// #[derive(Component, Clone)]
    /// #[component(key)]
    /// struct Position { x: i32, y: i32 }
    /// context!(Game: Position);
    ///
    /// let mut game = Context::<Game>::new();
    /// let by_row = game.add_index(Matcher::all_of::<Position>(), |piece| piece.position().y);
    /// let pawn = game.spawn(Position { x: 4, y: 1 });
    /// game.modify(pawn, |position: &mut Position| position.y += 2);
    ///
    /// assert!(game.lookup(by_row, &1).is_empty());
    /// assert_eq!(game.lookup(by_row, &3).single(), Some(pawn));
    /// ```
    pub fn add_index<K>(
        &mut self,
        matcher: Matcher<C>,
        key: impl Fn(Keys<'_, C>) -> K + Send + Sync + 'static,
    ) -> Index<C, K>
    where
        K: Hash + Eq + Clone + Send + Sync + 'static,
    {
        self.add_multi_index(matcher, move |entity| [key(entity)])
    }

    /// Like [`add_index`](Self::add_index), with any number of keys for an entity: the cells it covers, say.
    pub fn add_multi_index<K, I>(
        &mut self,
        matcher: Matcher<C>,
        keys: impl Fn(Keys<'_, C>) -> I + Send + Sync + 'static,
    ) -> Index<C, K>
    where
        K: Hash + Eq + Clone + Send + Sync + 'static,
        I: IntoIterator<Item = K>,
    {
        let fingerprint = fingerprint(&matcher.pattern, Any::type_id(&keys));
        let table = HashedTable::<K>::boxed(
            false,
            Box::new(move |values, found| keys(Keys::new(values)).into_iter().for_each(|key| found(Found::Owned(key)))),
        );
        Index::new(self.core.add_index(matcher.pattern, fingerprint, table).or_panic(), fingerprint)
    }

    /// The entities that have `key` in an index made by [`add_index`](Self::add_index).
    #[inline]
    #[track_caller]
    pub fn lookup<K: 'static>(&self, index: Index<C, K>, key: &(impl KeyLike<K> + ?Sized)) -> Lookup<'_, C> {
        index.lookup(&self.core.indices, &self.core.storage.slots, key)
    }
}

impl Core {
    pub(super) fn add_index(
        &mut self,
        pattern: Pattern,
        fingerprint: u32,
        table: Box<dyn AnyTable>,
    ) -> Result<usize, Error> {
        self.call(|call| {
            let core = &mut *call.core;
            let position = core.indices.add(pattern, fingerprint, table, &core.storage);
            core.update_all_watches();
            Ok(position)
        })
    }

    pub(crate) fn add_cache(&mut self, cache: Cache) -> Result<usize, Error> {
        self.call(|call| {
            let position = call.core.observers.add_cache(cache);
            call.core.update_all_watches();
            Ok(position)
        })
    }

    pub(crate) fn caches(&self) -> &[Cache] {
        self.observers.caches()
    }
}
