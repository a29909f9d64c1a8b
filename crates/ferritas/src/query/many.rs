//! Borrowing the components of several entities at once.

use super::listed::item_of;
use super::{QueryData, QueryItem};
use crate::context::Context;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::pattern::Pattern;
use crate::storage::Schema;

impl<C: Schema> Context<C> {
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
        let mut pattern = Pattern::default();
        Q::constrain(&mut pattern);
        self.write_entities(const { &Q::TERMS }, &pattern, &entities, |storage| {
            let state = Q::state(storage);
            // SAFETY: `write_entities` has the context exclusively, has checked that the entities are
            // alive, distinct and match what `Q` asks for, and has covered the marks. Aliasing terms
            // were refused above, and no item outlives `edit`.
            edit(entities.map(|entity| unsafe { item_of::<C, Q>(&state, entity) }))
        })
    }
}
