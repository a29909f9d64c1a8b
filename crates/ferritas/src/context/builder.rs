//! Putting an entity together before it is spawned.

use core::fmt;

use super::Context;
use crate::schema::{Component, Entity, Error, Has, OrPanic, RawEntity, Schema};

/// Gathers the components of a new entity; see [`Context::build`]. Dropping it spawns nothing.
#[must_use = "end with `spawn` to create the entity"]
pub struct EntityBuilder<'a, C: Schema> {
    /// The components wait in their columns' staging slots, and are listed in the context's scratch.
    context: &'a mut Context<C>,
}

impl<C: Schema> Context<C> {
    /// Starts an entity whose components are given one at a time, and may depend on conditions.
    ///
    /// It is placed and announced as by [`spawn`](Self::spawn).
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Position { x: f32, y: f32 }
    /// # #[derive(Component)] struct Frozen;
    /// # context!(Game: Position, Frozen);
    /// # let mut game = Context::<Game>::new();
    /// # let is_winter = true;
    /// let mut tree = game.build().with_position(3.0, 4.0);
    /// if is_winter {
    ///     tree = tree.with_frozen();
    /// }
    /// let tree = tree.spawn();
    /// assert!(game.entity(tree).is_frozen());
    /// ```
    #[track_caller]
    pub fn build(&mut self) -> EntityBuilder<'_, C> {
        self.core.begin_spawn().or_panic();
        EntityBuilder { context: self }
    }
}

impl<C: Schema> EntityBuilder<'_, C> {
    /// Adds a component, in place of an earlier one of its type.
    pub fn with<T: Component>(self, value: T) -> Self
    where
        C: Has<T>,
    {
        self.context.core.stage_for_spawn(C::INDEX, &mut Some(value));
        self
    }

    /// Creates the entity.
    ///
    /// # Panics
    ///
    /// If another entity has one of its unique components or primary keys.
    #[track_caller]
    pub fn spawn(self) -> Entity<C> {
        self.try_spawn().or_panic()
    }

    /// Like [`spawn`](Self::spawn), but returns the error.
    pub fn try_spawn(self) -> Result<Entity<C>, Error> {
        self.context.core.end_spawn().map(RawEntity::typed)
    }
}

impl<C: Schema> Drop for EntityBuilder<'_, C> {
    fn drop(&mut self) {
        while let Some(column) = self.context.core.scratch.staged.pop() {
            self.context.core.storage.unstage(column);
        }
    }
}

impl<C: Schema> fmt::Debug for EntityBuilder<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let core = &self.context.core;
        let staged = core.scratch.staged.iter().filter_map(|&column| core.storage.staged(column));
        f.write_str("EntityBuilder ")?;
        f.debug_list().entries(staged).finish()
    }
}
