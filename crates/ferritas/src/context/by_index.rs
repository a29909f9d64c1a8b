//! Components by their lookup index, for tools that do not know the types.

use core::any::Any;

use super::Context;
use super::refusal::Verb;
use super::untyped::Core;
use crate::matching::component_at;
use crate::schema::{ComponentRef, Entity, Error, OrPanic, RawEntity, Schema};
use crate::util::prelude::*;

impl<C: Schema> Context<C> {
    /// Every component of `entity`, in declared order.
    pub fn components_of(&self, entity: Entity<C>) -> impl Iterator<Item = ComponentRef<'_>> {
        self.core.components_of(entity.raw)
    }

    /// The component of `entity` at a [lookup index](Schema::components), if there is such a one and it has it.
    pub fn get_by_index(&self, entity: Entity<C>, index: usize) -> Option<ComponentRef<'_>> {
        let slot = self.core.storage.slots.find(entity.raw).filter(|_| index < C::components().len())?;
        self.core.storage.value(index, slot)
    }

    /// As [`add`](Self::add), by lookup index. It also panics if the index or the value's type is wrong.
    #[track_caller]
    pub fn add_by_index(&mut self, entity: Entity<C>, index: usize, value: Box<dyn Any>) {
        self.try_add_by_index(entity, index, value).or_panic();
    }

    /// Like [`add_by_index`](Self::add_by_index), but returns the error.
    pub fn try_add_by_index(&mut self, entity: Entity<C>, index: usize, value: Box<dyn Any>) -> Result<(), Error> {
        self.put_boxed(entity, index, value, Verb::Add)
    }

    /// As [`replace`](Self::replace), by lookup index. It also panics if the index or the value's type is wrong.
    #[track_caller]
    pub fn replace_by_index(&mut self, entity: Entity<C>, index: usize, value: Box<dyn Any>) {
        self.try_replace_by_index(entity, index, value).or_panic();
    }

    /// Like [`replace_by_index`](Self::replace_by_index), but returns the error.
    pub fn try_replace_by_index(&mut self, entity: Entity<C>, index: usize, value: Box<dyn Any>) -> Result<(), Error> {
        self.put_boxed(entity, index, value, Verb::Replace)
    }

    /// As [`remove`](Self::remove), by lookup index. It also panics if the index is wrong.
    #[track_caller]
    pub fn remove_by_index(&mut self, entity: Entity<C>, index: usize) {
        self.try_remove_by_index(entity, index).or_panic();
    }

    /// Like [`remove_by_index`](Self::remove_by_index), but returns the error.
    pub fn try_remove_by_index(&mut self, entity: Entity<C>, index: usize) -> Result<(), Error> {
        component_at(self.core.schema(), index)?;
        self.core.remove(entity.raw, index)
    }

    fn put_boxed(&mut self, entity: Entity<C>, index: usize, value: Box<dyn Any>, verb: Verb) -> Result<(), Error> {
        component_at(self.core.schema(), index)?;
        self.core.put(entity.raw, index, verb, &mut Some(value))
    }
}

impl Core {
    pub(super) fn components_of(&self, entity: RawEntity) -> impl Iterator<Item = ComponentRef<'_>> {
        let storage = &self.storage;
        let values = move |slot| storage.components_of(slot).filter_map(move |column| storage.value(column, slot));
        storage.slots.find(entity).into_iter().flat_map(values)
    }
}
