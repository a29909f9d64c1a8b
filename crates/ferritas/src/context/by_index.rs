//! Components by their lookup index, for tools that do not know the types.

use std::any::Any;

use super::Context;
use super::refusal::Verb;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, OrPanic};
use crate::matcher::component_at;
use crate::storage::{ComponentRef, Schema};

impl<C: Schema> Context<C> {
    /// Every component of `entity`, in declared order.
    pub fn components_of(&self, entity: Entity<C>) -> impl Iterator<Item = ComponentRef<'_>> {
        let indices = self.contains(entity).then(|| self.storage.components_of(entity.slot()));
        indices.into_iter().flatten().filter_map(move |index| self.storage.value(index, entity.slot()))
    }

    /// The component of `entity` at a [lookup index](Schema::components), if there is such a one and it has it.
    pub fn get_by_index(&self, entity: Entity<C>, index: usize) -> Option<ComponentRef<'_>> {
        (self.contains(entity) && index < C::components().len()).then(|| self.storage.value(index, entity.slot()))?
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
        component_at::<C>(index)?;
        self.remove_in_general(entity, index)
    }

    fn put_boxed(&mut self, entity: Entity<C>, index: usize, value: Box<dyn Any>, verb: Verb) -> Result<(), Error> {
        let info = component_at::<C>(index)?;
        self.catch_up()?;
        if !self.storage.hold_boxed(index, value) {
            let why = format!("the value is of another type. Pass a boxed `{}`.", info.type_name());
            return Err(self.refuse(ErrorKind::WrongType, verb, index, Some(entity), &why));
        }
        self.change_and_finish(entity, index, verb)
    }
}
