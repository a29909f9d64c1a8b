//! An entity together with its context, which is what generated accessors are called on.
//!
//! These types keep few methods of their own: each one takes a name away from components.

use core::fmt;

use super::Context;
use crate::schema::{Component, Entity, Flag, Has, Schema};

/// An entity to read, with accessors such as `position()`; see [`Context::entity`].
///
/// Its `Debug` lists the components.
pub struct EntityRef<'a, C: Schema> {
    pub(super) context: &'a Context<C>,
    entity: Entity<C>,
}

/// An entity to edit, with accessors such as `replace_position(x, y)`; see [`Context::entity_mut`].
///
/// Each method is short for that of the [`Context`], which also has its `try_` form.
pub struct EntityMut<'a, C: Schema> {
    pub(super) context: &'a mut Context<C>,
    entity: Entity<C>,
}

impl<C: Schema> Context<C> {
    /// `entity`, to read through accessors. It may be dead; then it has nothing.
    #[inline(always)]
    pub fn entity(&self, entity: Entity<C>) -> EntityRef<'_, C> {
        EntityRef::new(self, entity)
    }

    /// `entity`, to edit through accessors. If it is dead, it has nothing and edits panic.
    #[inline(always)]
    pub fn entity_mut(&mut self, entity: Entity<C>) -> EntityMut<'_, C> {
        EntityMut { context: self, entity }
    }
}

/// The methods for reading, whose results live for `$life`.
macro_rules! readers {
    ($life:lifetime) => {
        /// The entity's handle.
        #[inline(always)]
        pub fn handle(&self) -> Entity<C> {
            self.entity
        }

        /// As [`Context::contains`].
        #[inline(always)]
        pub fn exists(&self) -> bool {
            self.context.contains(self.entity)
        }

        /// As [`Context::get`].
        #[inline(always)]
        pub fn get<T: Component>(&self) -> Option<&$life T>
        where
            C: Has<T>,
        {
            self.context.get(self.entity)
        }

        /// As [`Context::has`].
        #[inline(always)]
        pub fn has<T: Component>(&self) -> bool
        where
            C: Has<T>,
        {
            self.context.has::<T>(self.entity)
        }
    };
}

impl<'a, C: Schema> EntityRef<'a, C> {
    #[inline(always)]
    fn new(context: &'a Context<C>, entity: Entity<C>) -> Self {
        Self { context, entity }
    }

    readers!('a);
}

impl<C: Schema> EntityMut<'_, C> {
    readers!('_);

    /// As [`Context::add`].
    #[inline(always)]
    #[track_caller]
    pub fn add<T: Component>(&mut self, value: T) -> &mut Self
    where
        C: Has<T>,
    {
        self.context.add(self.entity, value);
        self
    }

    /// As [`Context::replace`].
    #[inline(always)]
    #[track_caller]
    pub fn replace<T: Component>(&mut self, value: T) -> &mut Self
    where
        C: Has<T>,
    {
        self.context.replace(self.entity, value);
        self
    }

    /// As [`Context::modify`].
    #[inline(always)]
    #[track_caller]
    pub fn modify<T: Component>(&mut self, edit: impl FnOnce(&mut T)) -> &mut Self
    where
        C: Has<T>,
    {
        self.context.modify(self.entity, edit);
        self
    }

    /// As [`Context::remove`].
    #[inline(always)]
    #[track_caller]
    pub fn remove<T: Component>(&mut self) -> &mut Self
    where
        C: Has<T>,
    {
        self.context.remove::<T>(self.entity);
        self
    }

    /// As [`Context::set`].
    #[inline(always)]
    #[track_caller]
    pub fn set<T: Flag>(&mut self, on: bool) -> &mut Self
    where
        C: Has<T>,
    {
        self.context.set::<T>(self.entity, on);
        self
    }

    /// As [`Context::destroy`].
    #[inline(always)]
    #[track_caller]
    pub fn destroy(&mut self) {
        self.context.destroy(self.entity);
    }
}

impl<C: Schema> Clone for EntityRef<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Schema> Copy for EntityRef<'_, C> {}

/// As in `Game entity 12 [Position { x: 1, y: 2 }, Movable]`.
impl<C: Schema> fmt::Debug for EntityRef<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.context.core.describe(self.entity.raw))?;
        if self.exists() {
            f.debug_list().entries(self.context.components_of(self.entity)).finish()
        } else {
            f.write_str("(destroyed)")
        }
    }
}

impl<C: Schema> fmt::Debug for EntityMut<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.context.entity(self.entity).fmt(f)
    }
}
