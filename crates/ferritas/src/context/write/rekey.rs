//! A short path for replacing a key that nothing follows but its own index, collectors and trackers.

use crate::context::Context;
use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::index::first_declared;
use crate::observe::Effect;
use crate::schema::{Component, Entity, Error, Has, RawEntity, Schema};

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
        let (position, number) = (const { first_declared::<C>(C::INDEX) }, entity.raw.number());
        let core = &mut self.core;
        let is_only_indexed = core.is_only_indexed(C::INDEX);
        // The key comes first, so that its cache misses overlap with those of the entity.
        let bucket = if is_only_indexed { core.indices.find_shared_key(position, number, &value) } else { None };
        let slot =
            core.storage.slots.find(entity.raw).filter(|&slot| is_only_indexed && core.can_rekey(C::INDEX, slot));
        let moved = slot.and(bucket).is_some_and(|bucket| core.indices.move_to(position, number, bucket));
        let Some(slot) = slot.filter(|_| moved || self.core.rekey(entity.raw, C::INDEX, &value)) else {
            return self.core.put(entity.raw, C::INDEX, verb, &mut Some(value));
        };
        let previous = self.typed_storage_mut().get_mut::<T>(slot).map(|place| core::mem::replace(place, value));
        let core = &mut self.core;
        core.observers.record(&core.storage, entity.raw, slot, C::INDEX, Effect::Updated);
        if !moved {
            core.end_rekey(C::INDEX);
        }
        core.panic.catch(|| drop(previous));
        core.panic.resume();
        Ok(())
    }
}

impl Core {
    /// Files `entity` under the key of `value`. With false or a panic, nothing has changed.
    fn rekey(&mut self, entity: RawEntity, column: usize, value: &dyn core::any::Any) -> bool {
        let value = self.schema().components[column].view(value);
        value.is_some_and(|value| self.indices.rekey(column, entity.number(), value, &self.storage.slots))
    }

    fn end_rekey(&mut self, column: usize) {
        self.panic.catch(|| self.indices.end_rekey(column));
    }
}
