//! Reading and writing the components of entities that are given by their handles.

use core::iter::FusedIterator;

use super::shape_of;
use crate::context::Context;
use crate::fetch::{Listed, QueryData, QueryItem, ReadOnly, items_of, write_each};
use crate::schema::{Entity, Error, OrPanic, Schema};
use crate::storage::{EntityList, TypedStorage};

impl<C: Schema> Context<C> {
    /// Like [`read`](Self::read), for the entities of a [`Batch`](crate::Batch) or another list, in its
    /// order. It skips those that are dead or lack a component.
    #[inline]
    pub fn read_each<'a, Q: ReadOnly<C>>(
        &'a self,
        entities: &(impl EntityList<C> + ?Sized),
    ) -> impl FusedIterator<Item = QueryItem<'a, C, Q>> {
        Listed::<C, Q>::new(self.typed_storage(), entities)
    }

    /// Calls `edit` with the item of the query `Q` for each entity of a [`Batch`](crate::Batch) or another
    /// list, in its order. It skips those that are dead or lack a component.
    ///
    /// Each write is announced as by [`modify`](Self::modify); edits that handlers queue run after the last.
    /// On a large world it is faster than a loop of `modify`. If `edit` panics, some entities that it has
    /// not reached may count as written.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component)] struct Health(i32);
    /// # #[derive(Component)] struct Damage(i32);
    /// # context!(Game: Health, Damage);
    /// fn wound(game: &mut Context<Game>, hit: Batch<Game>) {
    ///     game.modify_each::<(&mut Health, &Damage)>(&hit, |(health, damage)| health.0 -= damage.0);
    /// }
    /// # let mut game = Context::<Game>::new();
    /// # let mut system = Reactive::new(&mut game, Matcher::all_of::<Damage>().added(), wound);
    /// # let orc = game.spawn((Health(9), Damage(2)));
    /// # system.execute(&mut game);
    /// # assert_eq!(game.entity(orc).health().0, 7);
    /// ```
    #[inline]
    #[track_caller]
    pub fn modify_each<Q: QueryData<C>>(
        &mut self,
        entities: &(impl EntityList<C> + ?Sized),
        edit: impl for<'a> FnMut(QueryItem<'a, C, Q>),
    ) {
        let () = Q::UNALIASED;
        self.try_modify_each::<Q>(entities, edit).or_panic();
    }

    /// Like [`modify_each`](Self::modify_each), but returns the error if a queued edit is refused.
    pub fn try_modify_each<Q: QueryData<C>>(
        &mut self,
        entities: &(impl EntityList<C> + ?Sized),
        mut edit: impl for<'a> FnMut(QueryItem<'a, C, Q>),
    ) -> Result<(), Error> {
        let () = Q::UNALIASED;
        self.core.edit_each(
            shape_of::<C, Q>(),
            Entity::raw_slice(entities.handles()),
            &mut |storage, entities, ahead| {
                write_each::<C, Q>(TypedStorage::checked(storage), entities, ahead, &mut edit);
            },
        )
    }

    /// Calls `edit` with the items of the query `Q` for several entities at once, and then announces the writes.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone)] struct Health(i32);
    /// # context!(Game: Health);
    /// # let mut game = Context::<Game>::new();
    /// let [vampire, victim] = [game.spawn(Health(1)), game.spawn(Health(9))];
    /// game.modify_many::<&mut Health, 2, _>([vampire, victim], |[vampire, victim]| {
    ///     vampire.0 += std::mem::take(&mut victim.0);
    /// });
    /// assert_eq!(game.entity(vampire).health().0, 10);
    /// ```
    ///
    /// # Panics
    ///
    /// If an entity is dead, does not match `Q`, or is given twice.
    #[track_caller]
    pub fn modify_many<Q: QueryData<C>, const N: usize, R>(
        &mut self,
        entities: [Entity<C>; N],
        edit: impl for<'a> FnOnce([QueryItem<'a, C, Q>; N]) -> R,
    ) -> R {
        let () = Q::UNALIASED;
        self.try_modify_many::<Q, N, R>(entities, edit).or_panic()
    }

    /// Like [`modify_many`](Self::modify_many), but returns the error.
    pub fn try_modify_many<Q: QueryData<C>, const N: usize, R>(
        &mut self,
        entities: [Entity<C>; N],
        edit: impl for<'a> FnOnce([QueryItem<'a, C, Q>; N]) -> R,
    ) -> Result<R, Error> {
        let () = Q::UNALIASED;
        let (shape, mut edit, mut result) = (shape_of::<C, Q>(), Some(edit), None);
        self.core.edit_entities(&shape.terms, &shape.pattern(None), Entity::raw_slice(&entities), &mut |storage| {
            if let (Some(edit), Some(items)) =
                (edit.take(), items_of::<C, Q, N>(TypedStorage::checked(storage), entities))
            {
                result = Some(edit(items));
            }
        })?;
        Ok(result.expect("an edit that was not refused has run"))
    }
}
