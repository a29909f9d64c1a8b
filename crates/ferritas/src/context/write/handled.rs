//! A short path for changing one value that nothing follows but handlers, collectors and trackers.

use super::call::Call;
use super::change::Operation;
use crate::context::Context;
use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::observe::Effect;
use crate::schema::{Component, ComponentRef, Entity, Error, Has, RawEntity, Schema};
use crate::storage::Slot;

impl<C: Schema> Context<C> {
    /// Adds or replaces a value that cannot take a fast path.
    #[inline(always)]
    pub(in crate::context) fn replace_watched<T: Component>(&mut self, entity: Entity<C>, value: T) -> Result<(), Error>
    where
        C: Has<T>,
    {
        if let Some(slot) = self.core.handled_slot(entity.raw, C::INDEX)
            && let Some(place) = self.typed_storage_mut().get_mut::<T>(slot)
        {
            let previous = core::mem::replace(place, value);
            return self.core.resume_call(move |call| {
                call.notify_of_replace(entity.raw, slot, C::INDEX, ComponentRef::of::<C, T>(&previous));
                drop(previous);
                Ok(())
            });
        }
        self.core.put(entity.raw, C::INDEX, Verb::Replace, &mut Some(value))
    }
}

impl Core {
    /// The slot of `entity`, if it is alive and its value in `column` can be replaced on this path.
    #[inline]
    fn handled_slot(&self, entity: RawEntity, column: usize) -> Option<Slot> {
        self.storage.slots.find(entity).filter(|_| self.is_at_most_handled(column) && self.is_caught_up())
    }
}

impl Call<'_> {
    fn notify_of_replace(&mut self, entity: RawEntity, slot: Slot, column: usize, previous: ComponentRef<'_>) {
        self.notify_of_one(Effect::Updated, entity, slot, column, Some(previous));
    }

    /// Does what [`apply`](Self::apply) would, for adding, replacing or removing one value.
    pub(super) fn apply_unchecked(&mut self, operation: Operation, slot: Slot, column: usize) {
        match operation {
            Operation::Remove => self.core.storage.move_to_staging(column, slot),
            _ => self.core.storage.store_staged(column, slot),
        }
        if let Some(effect) = operation.effect() {
            self.notify_of_one(effect, self.core.storage.slots.entity(slot), slot, column, None);
        }
    }

    /// Without `previous`, handlers are shown what is staged.
    #[inline(always)]
    fn notify_of_one(
        &mut self,
        effect: Effect,
        entity: RawEntity,
        slot: Slot,
        column: usize,
        previous: Option<ComponentRef<'_>>,
    ) {
        let Core { observers, storage, .. } = &mut *self.core;
        observers.record(storage, entity, slot, column, effect);
        self.tell_handlers_of(effect, slot, column, previous);
    }
}
