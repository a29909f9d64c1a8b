//! A short path for replacing a key that nothing follows but its own index, collectors and trackers.

use crate::context::Context;
use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::index::first_declared;
use crate::observe::Effect;
use crate::schema::{Component, ComponentRef, Entity, Error, Has, Schema};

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
        let position = const { first_declared::<C>(C::INDEX) };
        let slot = self.core.indexed_path(C::INDEX, entity.raw).filter(|&slot| self.core.storage.has(C::INDEX, slot));
        let (number, untyped) = (entity.raw.number(), ComponentRef::of::<C, T>(&value));
        let Core { indices, storage, .. } = &mut self.core;
        let moved = slot.is_some() && indices.move_to_key(position, number, &value);
        let Some(slot) = slot.filter(|_| moved || indices.rekey(position, number, untyped, &storage.slots)) else {
            return self.core.put(entity.raw, C::INDEX, verb, &mut Some(value));
        };
        let previous = self.typed_storage_mut().get_mut::<T>(slot).map(|place| core::mem::replace(place, value));
        let core = &mut self.core;
        core.observers.record(&core.storage, entity.raw, slot, C::INDEX, Effect::Updated);
        if !moved {
            core.end_rekey(position);
        }
        core.panic.catch(|| drop(previous));
        core.panic.resume();
        Ok(())
    }
}

impl Core {
    fn end_rekey(&mut self, position: usize) {
        self.panic.catch(|| self.indices.end_rekey(position));
    }
}
