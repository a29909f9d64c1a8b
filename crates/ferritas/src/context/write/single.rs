//! Changes to one component of live entities, on the general path.

use super::call::Call;
use super::change::{Change, Operation};
use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::matching::Pattern;
use crate::schema::{Error, ErrorKind, RawEntity};
use crate::storage::{Source, Storage};
use crate::util::prelude::*;

impl Call<'_> {
    /// Makes a component what is staged, or removes it, and leaves the old value staged. Returns whether it did; if
    /// not, a panic is being held back.
    fn exchange(&mut self, entity: RawEntity, column: usize, verb: Verb) -> Result<bool, Error> {
        let storage = &self.core.storage;
        let found = storage.slots.find(entity).map(|slot| (slot, storage.has(column, slot)));
        let (slot, operation) = match (found, verb) {
            (None, _) | (Some((_, true)), Verb::Add) | (Some((_, false)), Verb::Remove) => {
                return Err(self.core.refuse_state(verb, column, entity));
            }
            (Some((slot, _)), Verb::Remove) => (slot, Operation::Remove),
            (Some((slot, had)), _) => (slot, if had { Operation::Replace } else { Operation::Add }),
        };
        if operation == Operation::Remove {
            self.core.unstage(column);
        }
        if self.core.is_at_most_handled(column) {
            self.apply_unchecked(operation, slot, column);
            return Ok(true);
        }
        // The old value arrives while the checks wait for links or keys.
        self.core.storage.prefetch(column, &[entity]);
        Ok(self.apply(Change { operation, slots: &[slot], columns: &[column], verb })?.is_some())
    }

    /// Makes a component what is staged, or removes it, and disposes of the old value.
    pub(in crate::context) fn set_component(
        &mut self,
        entity: RawEntity,
        column: usize,
        verb: Verb,
    ) -> Result<(), Error> {
        let outcome = self.exchange(entity, column, verb);
        match outcome {
            Ok(true) => self.core.dispose(entity, column),
            _ => self.core.unstage(column),
        }
        outcome.map(drop)
    }
}

impl Core {
    /// Gives the staged value that `entity` has lost to the collector that takes it over, or drops it.
    #[inline]
    pub(in crate::context) fn dispose(&mut self, entity: RawEntity, column: usize) {
        self.observers.hand_over(&mut self.storage, entity, column);
        self.unstage(column);
    }

    #[inline]
    pub(in crate::context) fn unstage(&mut self, column: usize) {
        self.panic.catch(|| self.storage.unstage(column));
    }

    /// Adds or replaces a component.
    pub(in crate::context) fn put(
        &mut self,
        entity: RawEntity,
        column: usize,
        verb: Verb,
        value: &mut dyn Source,
    ) -> Result<(), Error> {
        self.call(|call| {
            if call.core.storage.stage(column, value) {
                return call.set_component(entity, column, verb);
            }
            let expected = call.core.schema().components[column].type_name();
            let why = format!("the value is of another type. Pass a boxed `{expected}`.");
            Err(call.core.refuse(ErrorKind::WrongType, verb, column, Some(entity), &why))
        })
    }

    pub(in crate::context) fn remove(&mut self, entity: RawEntity, column: usize) -> Result<(), Error> {
        self.call(|call| call.set_component(entity, column, Verb::Remove))
    }

    /// Removes a component, and lets `take` have the staged value before queued edits run.
    pub(in crate::context) fn take(
        &mut self,
        entity: RawEntity,
        column: usize,
        take: &mut dyn FnMut(&mut Storage),
    ) -> Result<(), Error> {
        self.call(|call| call.exchange(entity, column, Verb::Remove).map(|_| take(&mut call.core.storage)))
    }

    /// Turns a flag on with `value`, or off, unless it is so already.
    pub(in crate::context) fn set_flag(
        &mut self,
        entity: RawEntity,
        column: usize,
        value: Option<&mut dyn Source>,
    ) -> Result<(), Error> {
        self.catch_up()?;
        match (self.storage.slots.find(entity).map(|slot| self.storage.has(column, slot)), value) {
            (Some(true), Some(_)) | (Some(false), None) => Ok(()),
            (_, Some(value)) => self.put(entity, column, Verb::Add, value),
            (_, None) => self.remove(entity, column),
        }
    }

    pub(in crate::context) fn remove_all(&mut self, entity: RawEntity) -> Result<(), Error> {
        self.call(|call| {
            let slot = call.core.expect_alive(entity, "remove the components of")?;
            let mut from = 0;
            while let Some(column) = call.core.storage.next_component(slot, from) {
                call.set_component(entity, column, Verb::Remove)?;
                from = column + 1;
            }
            Ok(())
        })
    }

    pub(in crate::context) fn swap(&mut self, column: usize, pair: [RawEntity; 2]) -> Result<(), Error> {
        self.call(|call| {
            let slots = call.core.check_borrowable(&Pattern::having(column), &pair)?;
            call.apply(Change { operation: Operation::Swap, slots: &slots, columns: &[column], verb: Verb::Replace })
                .map(drop)
        })
    }
}
