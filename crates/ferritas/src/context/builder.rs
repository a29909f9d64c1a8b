//! Putting an entity together before it is spawned.

use std::fmt;

use super::Context;
use crate::component::Component;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::storage::{Has, Schema};

/// Gathers the components of a new entity; see [`Context::build`]. Dropping it spawns nothing.
#[must_use = "end with `spawn` to create the entity"]
pub struct EntityBuilder<'a, C: Schema> {
    /// The components wait in their columns' hands, and are listed in the context's scratch.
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
        self.catch_up().or_panic();
        self.drop_all_held();
        self.fault.resume();
        EntityBuilder { context: self }
    }
}

impl<C: Schema> EntityBuilder<'_, C> {
    /// Adds a component, in place of an earlier one of its type.
    pub fn with<T: Component>(self, value: T) -> Self
    where
        C: Has<T>,
    {
        if !self.context.scratch.components.contains(&C::INDEX) {
            self.context.scratch.components.push(C::INDEX);
        }
        self.context.storage.hold(value);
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
        let outcome = self.context.spawn_held();
        self.context.finish().and(outcome)
    }
}

impl<C: Schema> Drop for EntityBuilder<'_, C> {
    fn drop(&mut self) {
        while let Some(index) = self.context.scratch.components.pop() {
            self.context.storage.drop_held(index);
        }
    }
}

impl<C: Schema> fmt::Debug for EntityBuilder<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let held = self.context.scratch.components.iter().filter_map(|&index| self.context.storage.held(index));
        f.write_str("EntityBuilder ")?;
        f.debug_list().entries(held).finish()
    }
}
