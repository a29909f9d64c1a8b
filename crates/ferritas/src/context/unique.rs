//! Unique components, reached through the context.

use super::Context;
use crate::schema::{Entity, Error, ErrorKind, Has, OrPanic, Schema, Unique};
use crate::util::const_text::ConstText;
use crate::util::prelude::*;

/// Creating or destroying an entity changes later handles, which a transient component must not.
#[track_caller]
const fn refuse_transient<T: Unique>() {
    if T::META.transient {
        let fix = "` is transient, so it cannot have an entity of its own. Add it to an entity that exists anyway.";
        ConstText::refuse(&["`", T::NAME, fix]);
    }
}

#[cold]
pub(super) fn no_unique(context: &str, component: &'static str, verb: &str) -> Error {
    let message =
        format!("cannot {verb} {component}: no {context} entity has it. Set it first, or check with `unique`.");
    Error::new(ErrorKind::Absent, message).about(component)
}

impl<C: Schema> Context<C> {
    /// The value of a unique component.
    #[inline]
    pub fn unique<T: Unique>(&self) -> Option<&T>
    where
        C: Has<T>,
    {
        self.typed_storage().get(self.typed_storage().column_of::<T>().unique_slot()?)
    }

    /// The entity that has a unique component.
    #[inline]
    pub fn unique_entity<T: Unique>(&self) -> Option<Entity<C>>
    where
        C: Has<T>,
    {
        Some(self.core.storage.slots.entity(self.typed_storage().column_of::<T>().unique_slot()?).typed())
    }

    /// Spawns an entity for a unique component.
    ///
    /// # Panics
    ///
    /// If one has it already.
    #[track_caller]
    pub fn set_unique<T: Unique>(&mut self, value: T) -> Entity<C>
    where
        C: Has<T>,
    {
        self.try_set_unique(value).or_panic()
    }

    /// Like [`set_unique`](Self::set_unique), but returns the error.
    pub fn try_set_unique<T: Unique>(&mut self, value: T) -> Result<Entity<C>, Error>
    where
        C: Has<T>,
    {
        const { refuse_transient::<T>() };
        self.try_spawn(value)
    }

    /// Replaces a unique component, or spawns an entity for it. Returns the entity.
    #[track_caller]
    pub fn replace_unique<T: Unique>(&mut self, value: T) -> Entity<C>
    where
        C: Has<T>,
    {
        self.try_replace_unique(value).or_panic()
    }

    /// Like [`replace_unique`](Self::replace_unique), but returns the error if a queued edit is refused.
    pub fn try_replace_unique<T: Unique>(&mut self, value: T) -> Result<Entity<C>, Error>
    where
        C: Has<T>,
    {
        self.core.catch_up()?;
        match self.unique_entity::<T>() {
            Some(entity) => self.try_replace(entity, value).map(|()| entity),
            None => self.try_set_unique(value),
        }
    }

    /// Edits a unique component, as [`modify`](Self::modify) does.
    ///
    /// # Panics
    ///
    /// If no entity has it.
    #[track_caller]
    pub fn modify_unique<T: Unique, R>(&mut self, edit: impl FnOnce(&mut T) -> R) -> R
    where
        C: Has<T>,
    {
        self.try_modify_unique(edit).or_panic()
    }

    /// Like [`modify_unique`](Self::modify_unique), but returns the error.
    pub fn try_modify_unique<T: Unique, R>(&mut self, edit: impl FnOnce(&mut T) -> R) -> Result<R, Error>
    where
        C: Has<T>,
    {
        self.core.catch_up()?;
        self.try_modify(self.unique_entity::<T>().ok_or_else(|| no_unique(C::NAME, T::NAME, "modify"))?, edit)
    }

    /// Removes a unique component, and destroys its entity if that has no others but transient ones.
    ///
    /// # Panics
    ///
    /// If no entity has it.
    #[track_caller]
    pub fn remove_unique<T: Unique>(&mut self)
    where
        C: Has<T>,
    {
        self.try_remove_unique::<T>().or_panic();
    }

    /// Like [`remove_unique`](Self::remove_unique), but returns the error.
    pub fn try_remove_unique<T: Unique>(&mut self) -> Result<(), Error>
    where
        C: Has<T>,
    {
        self.core.catch_up()?;
        let entity = self.unique_entity::<T>().ok_or_else(|| no_unique(C::NAME, T::NAME, "remove"))?;
        let simulated = self.core.components_of(entity.raw).filter(|value| !value.info().is_transient()).count();
        if !T::META.transient && simulated == 1 { self.try_destroy(entity) } else { self.try_remove::<T>(entity) }
    }
}
