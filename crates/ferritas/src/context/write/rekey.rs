//! A short path for replacing a key that nothing follows but its own index, collectors and trackers.

use crate::context::Context;
use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::observe::Effect;
use crate::schema::{Component, Entity, Error, Has, RawEntity, Schema};
use crate::storage::Slot;

impl<C: Schema> Context<C> {
    /// Adds or replaces a [`Key`](crate::Key).
    #[inline(never)]
    pub(in crate::context) fn put_key<T: Component>(
        &mut self,
        entity: Entity<C>,
        verb: Verb,
        value: T,
    ) -> Result<(), Error>
    where
        C: Has<T>,
    {
        let Some(slot) = self.core.rekey(entity.raw, C::INDEX, &value) else {
            return self.core.put(entity.raw, C::INDEX, verb, &mut Some(value));
        };
        let previous = self.typed_storage_mut().get_mut::<T>(slot).map(|place| core::mem::replace(place, value));
        self.core.end_rekey(entity.raw, slot, C::INDEX);
        self.core.panic.catch(|| drop(previous));
        self.core.panic.resume();
        Ok(())
    }
}

impl Core {
    /// Files `entity` under the key of `value`, and returns its slot. With `None` or a panic, nothing has changed.
    fn rekey(&mut self, entity: RawEntity, column: usize, value: &dyn core::any::Any) -> Option<Slot> {
        let slot = self.storage.slots.find(entity).filter(|&slot| self.can_rekey(column, slot))?;
        let value = self.schema().components[column].view(value)?;
        self.indices.rekey(column, entity.number(), value, &self.storage.slots).then_some(slot)
    }

    fn end_rekey(&mut self, entity: RawEntity, slot: Slot, column: usize) {
        if !self.observers.record_inline(&self.storage, entity, slot, column, Effect::Updated) {
            self.observers.record(&self.storage, entity, slot, column, Effect::Updated);
        }
        self.panic.catch(|| self.indices.end_rekey(column));
    }
}
