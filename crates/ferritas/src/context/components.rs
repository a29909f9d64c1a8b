//! Adding, replacing, modifying and removing components.

use super::Context;
use super::refusal::Verb;
use crate::matching::Pattern;
use crate::observe::Effect;
use crate::schema::terms::{Access, Terms};
use crate::schema::{Component, Entity, Error, Flag, Has, OrPanic, Schema};
use crate::storage::{Slot, TypedStorage};
use crate::util::hints::{is_bulky, out_of_line, rarely};

impl<C: Schema> Context<C> {
    /// The slot of `entity` and whether to record, if a change to its `T` can skip the general path.
    #[inline(always)]
    fn fast_path<T: Component>(&self, entity: Entity<C>) -> Option<(Slot, bool)>
    where
        C: Has<T>,
    {
        self.core.fast_path(self.typed_storage().column_of::<T>().watch, entity.raw)
    }

    /// Gives `entity` a component that it lacks.
    ///
    /// # Panics
    ///
    /// If the entity is dead or has a `T`, or if another has this unique component or primary key.
    #[inline(always)]
    #[track_caller]
    pub fn add<T: Component>(&mut self, entity: Entity<C>, value: T)
    where
        C: Has<T>,
    {
        self.try_add(entity, value).or_panic();
    }

    /// Like [`add`](Self::add), but returns the error.
    #[inline(always)]
    pub fn try_add<T: Component>(&mut self, entity: Entity<C>, value: T) -> Result<(), Error>
    where
        C: Has<T>,
    {
        if const { is_bulky::<T>() } {
            return self.core.put(entity.raw, C::INDEX, Verb::Add, &mut Some(value));
        }
        let Some((slot, recorded)) = self.fast_path::<T>(entity) else {
            return out_of_line(move || self.core.put(entity.raw, C::INDEX, Verb::Add, &mut Some(value)));
        };
        if !self.typed_storage_mut().insert(slot, value) {
            return Err(self.core.refuse_state(Verb::Add, C::INDEX, entity.raw));
        }
        if recorded {
            self.core.record(entity.raw, slot, C::INDEX, Effect::Gained);
        }
        Ok(())
    }

    /// Overwrites the `T` of `entity`, or adds it. It counts as a change even if the value is equal.
    ///
    /// # Panics
    ///
    /// If the entity is dead, or if another has this unique component or primary key.
    #[inline(always)]
    #[track_caller]
    pub fn replace<T: Component>(&mut self, entity: Entity<C>, value: T)
    where
        C: Has<T>,
    {
        self.try_replace(entity, value).or_panic();
    }

    /// Like [`replace`](Self::replace), but returns the error.
    #[inline(always)]
    pub fn try_replace<T: Component>(&mut self, entity: Entity<C>, value: T) -> Result<(), Error>
    where
        C: Has<T>,
    {
        if const { is_bulky::<T>() } {
            return self.core.put(entity.raw, C::INDEX, Verb::Replace, &mut Some(value));
        }
        if const { !T::META.indices.is_empty() } {
            return self.put_key(entity, Verb::Replace, value);
        }
        let Some((slot, recorded)) = self.fast_path::<T>(entity) else {
            return out_of_line(move || self.replace_watched(entity, value));
        };
        let Some(place) = self.typed_storage_mut().get_mut::<T>(slot) else {
            rarely();
            return out_of_line(move || self.try_add(entity, value));
        };
        // Dropped only after the change has been recorded, in case its destructor panics.
        let _previous = core::mem::replace(place, value);
        if recorded {
            self.core.record(entity.raw, slot, C::INDEX, Effect::Updated);
        }
        Ok(())
    }

    /// Lets `edit` change the `T` of `entity`, and then announces that as a replace.
    ///
    /// For a [`Key`](crate::Key), `edit` gets a copy, which then replaces the original.
    ///
    /// # Panics
    ///
    /// If the entity is dead or has no `T`, or if another has the new primary key.
    #[inline(always)]
    #[track_caller]
    pub fn modify<T: Component, R>(&mut self, entity: Entity<C>, edit: impl FnOnce(&mut T) -> R) -> R
    where
        C: Has<T>,
    {
        self.try_modify(entity, edit).or_panic()
    }

    /// Like [`modify`](Self::modify), but returns the error.
    #[inline(always)]
    pub fn try_modify<T: Component, R>(&mut self, entity: Entity<C>, edit: impl FnOnce(&mut T) -> R) -> Result<R, Error>
    where
        C: Has<T>,
    {
        if const { T::META.copy_key.is_some() } {
            return self.modify_key(entity, edit);
        }
        let Some((slot, recorded)) = self.fast_path::<T>(entity) else {
            return out_of_line(move || self.modify_in_general(entity, edit));
        };
        // Collectors cannot look before `edit` ends, and this way they are told even if it panics.
        if recorded && self.typed_storage().column_of::<T>().has(slot) {
            self.core.record(entity.raw, slot, C::INDEX, Effect::Updated);
        }
        match self.typed_storage_mut().get_mut(slot) {
            Some(value) => Ok(edit(value)),
            None => Err(self.core.refuse_state(Verb::Modify, C::INDEX, entity.raw)),
        }
    }

    fn modify_key<T: Component, R>(&mut self, entity: Entity<C>, edit: impl FnOnce(&mut T) -> R) -> Result<R, Error>
    where
        C: Has<T>,
    {
        self.core.catch_up()?;
        let (Some(copy), Some(original)) = (T::META.copy_key, self.get(entity)) else {
            return Err(self.core.refuse_state(Verb::Modify, C::INDEX, entity.raw));
        };
        let mut value = copy(original);
        let result = edit(&mut value);
        self.put_key(entity, Verb::Modify, value)?;
        Ok(result)
    }

    fn modify_in_general<T: Component, R>(
        &mut self,
        entity: Entity<C>,
        edit: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Error>
    where
        C: Has<T>,
    {
        let (mut edit, mut result) = (Some(edit), None);
        let terms = const { &Terms::One(C::INDEX, Access::Write) };
        self.core.edit_entities(terms, &Pattern::having(C::INDEX), &[entity.raw], &mut |storage| {
            let slot = storage.slots.slot_of(entity.raw);
            if let (Some(edit), Some(value)) = (edit.take(), TypedStorage::<C>::checked(storage).get_mut(slot)) {
                result = Some(edit(value));
            }
        })?;
        Ok(result.expect("an edit that was not refused has run"))
    }

    /// Removes the `T` of `entity`.
    ///
    /// # Panics
    ///
    /// If the entity is dead or has no `T`.
    #[inline(always)]
    #[track_caller]
    pub fn remove<T: Component>(&mut self, entity: Entity<C>)
    where
        C: Has<T>,
    {
        self.try_remove::<T>(entity).or_panic();
    }

    /// Like [`remove`](Self::remove), but returns the error.
    #[inline(always)]
    pub fn try_remove<T: Component>(&mut self, entity: Entity<C>) -> Result<(), Error>
    where
        C: Has<T>,
    {
        if const { is_bulky::<T>() } {
            return self.core.remove(entity.raw, C::INDEX);
        }
        match self.fast_path::<T>(entity) {
            Some(path) => self.take_directly::<T>(entity, path).map(drop),
            None => self.core.remove(entity.raw, C::INDEX),
        }
    }

    #[inline(always)]
    fn take_directly<T: Component>(&mut self, entity: Entity<C>, (slot, recorded): (Slot, bool)) -> Result<T, Error>
    where
        C: Has<T>,
    {
        let Some(value) = self.typed_storage_mut().take(slot) else {
            return Err(self.core.refuse_state(Verb::Remove, C::INDEX, entity.raw));
        };
        if recorded {
            self.core.record(entity.raw, slot, C::INDEX, Effect::Lost);
        }
        Ok(value)
    }

    /// Like [`remove`](Self::remove), but the caller gets the value, even if a collector takes such values over.
    #[inline]
    #[track_caller]
    pub fn take<T: Component>(&mut self, entity: Entity<C>) -> T
    where
        C: Has<T>,
    {
        self.try_take(entity).or_panic()
    }

    /// Like [`take`](Self::take), but returns the error. If that is of an edit that a handler queued, the
    /// removal stands and the value is dropped.
    #[inline]
    pub fn try_take<T: Component>(&mut self, entity: Entity<C>) -> Result<T, Error>
    where
        C: Has<T>,
    {
        if const { !is_bulky::<T>() }
            && let Some(path) = self.fast_path::<T>(entity)
        {
            return self.take_directly(entity, path);
        }
        let mut value = None;
        self.core.take(entity.raw, C::INDEX, &mut |storage| value = storage.take_staged(C::INDEX))?;
        Ok(value.expect("a removal that neither failed nor panicked leaves the value staged"))
    }

    /// Turns a flag on or off. Nothing fires if it is so already.
    ///
    /// # Panics
    ///
    /// If the entity is dead, or if another has this unique flag.
    #[inline(always)]
    #[track_caller]
    pub fn set<T: Flag>(&mut self, entity: Entity<C>, on: bool)
    where
        C: Has<T>,
    {
        self.try_set::<T>(entity, on).or_panic();
    }

    /// Like [`set`](Self::set), but returns the error.
    #[inline(always)]
    pub fn try_set<T: Flag>(&mut self, entity: Entity<C>, on: bool) -> Result<(), Error>
    where
        C: Has<T>,
    {
        let Some((slot, recorded)) = self.fast_path::<T>(entity) else {
            return match on {
                true => self.core.set_flag(entity.raw, C::INDEX, Some(&mut Some(T::value()))),
                false => self.core.set_flag(entity.raw, C::INDEX, None),
            };
        };
        if on {
            if self.typed_storage_mut().insert(slot, T::value()) && recorded {
                self.core.record(entity.raw, slot, C::INDEX, Effect::Gained);
            }
        } else if let Some(_flag) = self.typed_storage_mut().take::<T>(slot)
            && recorded
        {
            self.core.record(entity.raw, slot, C::INDEX, Effect::Lost);
        }
        Ok(())
    }

    /// Trades the `T` of two entities, which counts as a replace of each. Unlike two replaces, it never
    /// has one primary key twice.
    ///
    /// # Panics
    ///
    /// If an entity is dead or has no `T`, or both are the same.
    #[track_caller]
    pub fn swap<T: Component>(&mut self, first: Entity<C>, second: Entity<C>)
    where
        C: Has<T>,
    {
        self.try_swap::<T>(first, second).or_panic();
    }

    /// Like [`swap`](Self::swap), but returns the error.
    pub fn try_swap<T: Component>(&mut self, first: Entity<C>, second: Entity<C>) -> Result<(), Error>
    where
        C: Has<T>,
    {
        self.core.swap(C::INDEX, [first.raw, second.raw])
    }

    /// Removes every component of `entity`, in declared order, and leaves it alive.
    ///
    /// # Panics
    ///
    /// If the entity is dead.
    #[track_caller]
    pub fn remove_all(&mut self, entity: Entity<C>) {
        self.try_remove_all(entity).or_panic();
    }

    /// Like [`remove_all`](Self::remove_all), but returns the error.
    pub fn try_remove_all(&mut self, entity: Entity<C>) -> Result<(), Error> {
        self.core.remove_all(entity.raw)
    }
}
