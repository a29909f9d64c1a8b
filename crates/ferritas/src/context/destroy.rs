//! Destroying entities.

use super::Context;
use crate::matching::{Pattern, Selection};
use crate::schema::{Entity, Error, OrPanic, Schema};

impl<C: Schema> Context<C> {
    /// Destroys `entity`: its components are removed in declared order, and it enters no group meanwhile.
    ///
    /// # Panics
    ///
    /// If it is dead already.
    #[inline(always)]
    #[track_caller]
    pub fn destroy(&mut self, entity: Entity<C>) {
        self.try_destroy(entity).or_panic();
    }

    /// Like [`destroy`](Self::destroy), but returns the error.
    #[inline(always)]
    pub fn try_destroy(&mut self, entity: Entity<C>) -> Result<(), Error> {
        self.typed_storage().assume_width();
        match self.core.storage.slots.find(entity.raw) {
            Some(slot) if self.core.destroy_directly(slot) => Ok(()),
            _ => self.core.destroy(entity.raw),
        }
    }

    /// Destroys every member of a group or a matcher. Edits that handlers queue run after the last.
    #[track_caller]
    pub fn destroy_members<'s>(&mut self, selection: impl Selection<'s, C>) {
        self.try_destroy_members(selection).or_panic();
    }

    /// Like [`destroy_members`](Self::destroy_members), but returns the error if a queued edit is refused.
    #[track_caller]
    pub fn try_destroy_members<'s>(&mut self, selection: impl Selection<'s, C>) -> Result<(), Error> {
        let pattern = selection.resolve(&self.core.groups).clone();
        self.core.destroy_members(&pattern)
    }

    /// Destroys every entity. Creation indices go on counting.
    #[track_caller]
    pub fn destroy_all(&mut self) {
        self.try_destroy_all().or_panic();
    }

    /// Like [`destroy_all`](Self::destroy_all), but returns the error if a queued edit is refused.
    pub fn try_destroy_all(&mut self) -> Result<(), Error> {
        self.core.destroy_members(&Pattern::default())
    }

    /// Destroys every entity, with the usual events, and restarts the creation index.
    ///
    /// Groups, indices, collectors and the handlers of the context and its groups stay. Old handles stay dead.
    #[track_caller]
    pub fn reset(&mut self) {
        self.try_reset().or_panic();
    }

    /// Like [`reset`](Self::reset), but returns the error if a queued edit is refused.
    pub fn try_reset(&mut self) -> Result<(), Error> {
        self.core.reset()
    }
}
