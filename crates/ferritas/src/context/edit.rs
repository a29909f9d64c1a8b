//! Adding, replacing, modifying and removing components.

use super::Context;
use super::announce::Effect;
use super::refusal::Verb;
use super::wiring::{COLLECTED, detour, rarely};
use crate::component::{Component, Flag};
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::pattern::{Pattern, insert};
use crate::storage::{Has, Schema};
use crate::terms::{Access, Terms};

impl<C: Schema> Context<C> {
    /// How closely `T` is watched, if a change to it on `entity` can skip the general path.
    #[inline(always)]
    fn short_path<T: Component>(&self, entity: Entity<C>) -> Option<u8>
    where
        C: Has<T>,
    {
        let level = self.storage.column_of::<T>().watch | self.alert;
        if level <= COLLECTED && self.contains(entity) {
            return Some(level);
        }
        rarely();
        None
    }

    fn put<T: Component>(&mut self, entity: Entity<C>, value: T, verb: Verb) -> Result<(), Error>
    where
        C: Has<T>,
    {
        self.catch_up()?;
        self.storage.hold(value);
        self.change_and_finish(entity, C::INDEX, verb)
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
        let Some(level) = self.short_path::<T>(entity) else {
            return detour(move || self.put(entity, value, Verb::Add));
        };
        if self.storage.insert(entity.slot(), value).is_err() {
            return Err(self.refuse_state(Verb::Add, C::INDEX, entity));
        }
        if level != 0 {
            self.collect_change(entity, C::INDEX, Effect::Gained);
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
        let Some(level) = self.short_path::<T>(entity) else {
            return detour(move || self.put(entity, value, Verb::Replace));
        };
        let Some(place) = self.storage.get_mut::<T>(entity.slot()) else {
            rarely();
            return detour(move || self.try_add(entity, value));
        };
        // Dropped only after the change has been noted, in case its destructor panics.
        let _previous = std::mem::replace(place, value);
        if level != 0 {
            self.collect_change(entity, C::INDEX, Effect::Updated);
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
        let Some(level) = self.short_path::<T>(entity).filter(|_| T::META.copy_key.is_none()) else {
            return detour(move || self.modify_in_general(entity, edit));
        };
        // Collectors cannot look before `edit` ends, and this way they are told even if it panics.
        if level != 0 && self.storage.column_of::<T>().has(entity.slot()) {
            self.collect_change(entity, C::INDEX, Effect::Updated);
        }
        match self.storage.get_mut(entity.slot()) {
            Some(value) => Ok(edit(value)),
            None => Err(self.refuse_state(Verb::Modify, C::INDEX, entity)),
        }
    }

    fn modify_in_general<T: Component, R>(
        &mut self,
        entity: Entity<C>,
        edit: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Error>
    where
        C: Has<T>,
    {
        self.catch_up()?;
        let refusal = |this: &Self| this.refuse_state(Verb::Modify, C::INDEX, entity);
        if let Some(copy) = T::META.copy_key {
            let mut value = copy(self.get(entity).ok_or_else(|| refusal(self))?);
            let result = edit(&mut value);
            return self.put(entity, value, Verb::Modify).map(|()| result);
        }
        let mut pattern = Pattern::default();
        insert(&mut pattern.all, C::INDEX);
        let terms = const { &Terms::One(C::INDEX, Access::Write) };
        let result =
            self.write_entities(terms, &pattern, &[entity], |storage| storage.get_mut(entity.slot()).map(edit))?;
        result.ok_or_else(|| refusal(self))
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
        match self.short_path::<T>(entity) {
            Some(level) => self.take_directly::<T>(entity, level).map(drop),
            None => self.remove_in_general(entity, C::INDEX),
        }
    }

    #[inline(never)]
    pub(super) fn remove_in_general(&mut self, entity: Entity<C>, index: usize) -> Result<(), Error> {
        self.catch_up()?;
        self.storage.drop_held(index);
        self.change_and_finish(entity, index, Verb::Remove)
    }

    #[inline(always)]
    fn take_directly<T: Component>(&mut self, entity: Entity<C>, level: u8) -> Result<T, Error>
    where
        C: Has<T>,
    {
        let Some(value) = self.storage.take(entity.slot()) else {
            return Err(self.refuse_state(Verb::Remove, C::INDEX, entity));
        };
        if level != 0 {
            self.collect_change(entity, C::INDEX, Effect::Lost);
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
        if let Some(level) = self.short_path::<T>(entity) {
            return self.take_directly(entity, level);
        }
        self.catch_up()?;
        self.storage.drop_held(C::INDEX);
        let outcome = self.swap_held(entity, C::INDEX, Verb::Remove);
        let value = self.storage.take_held();
        self.finish().and(outcome)?;
        Ok(value.expect("a removal that neither failed nor panicked leaves the value in the hand"))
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
        let Some(level) = self.short_path::<T>(entity) else { return self.set_in_general::<T>(entity, on) };
        if on {
            if self.storage.insert(entity.slot(), T::value()).is_ok() && level != 0 {
                self.collect_change(entity, C::INDEX, Effect::Gained);
            }
        } else if let Some(_flag) = self.storage.take::<T>(entity.slot())
            && level != 0
        {
            self.collect_change(entity, C::INDEX, Effect::Lost);
        }
        Ok(())
    }

    #[inline(never)]
    fn set_in_general<T: Flag>(&mut self, entity: Entity<C>, on: bool) -> Result<(), Error>
    where
        C: Has<T>,
    {
        self.catch_up()?;
        if self.contains(entity) && self.has::<T>(entity) == on {
            Ok(())
        } else if on {
            self.put(entity, T::value(), Verb::Add)
        } else {
            self.remove_in_general(entity, C::INDEX)
        }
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
        self.catch_up()?;
        self.expect_alive(entity, "remove the components of")?;
        let (mut from, mut outcome) = (0, Ok(()));
        while let Some(index) = self.storage.next_component(entity.slot(), from) {
            self.drop_held(index);
            outcome = outcome.and(self.change(entity, index, Verb::Remove));
            from = index + 1;
        }
        self.finish().and(outcome)
    }
}
