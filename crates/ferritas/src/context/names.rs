//! Names of entities.

use alloc::sync::Arc;

use super::Context;
use super::untyped::Core;
use crate::schema::{Entity, Error, OrPanic, RawEntity, Schema};
use crate::util::prelude::*;

/// Of live entities only.
pub(crate) type Names = HashMap<RawEntity, Arc<str>>;

impl<C: Schema> Context<C> {
    /// Gives `entity` a name for errors, tools and [`find_by_name`](Self::find_by_name), or with `""`
    /// takes it away. Names may repeat, fire nothing, and are part of snapshots and saves.
    ///
    /// # Panics
    ///
    /// If the entity is dead.
    #[track_caller]
    pub fn rename(&mut self, entity: Entity<C>, name: &str) {
        self.try_rename(entity, name).or_panic();
    }

    /// Like [`rename`](Self::rename), but returns the error.
    pub fn try_rename(&mut self, entity: Entity<C>, name: &str) -> Result<(), Error> {
        self.core.rename(entity.raw, name)
    }

    /// The name of `entity`, if it has one.
    pub fn name_of(&self, entity: Entity<C>) -> Option<&str> {
        self.core.name_of(entity.raw)
    }

    /// Every entity that has a name, sorted by handle.
    pub fn named_entities(&self) -> impl ExactSizeIterator<Item = (Entity<C>, &str)> {
        self.core.named_entities().into_iter().map(|(entity, name)| (entity.typed(), name))
    }

    /// The oldest entity with this name. It looks through all that have one; an index is faster for many.
    pub fn find_by_name(&self, name: &str) -> Option<Entity<C>> {
        self.core.find_by_name(name).map(RawEntity::typed)
    }
}

impl Core {
    fn rename(&mut self, entity: RawEntity, name: &str) -> Result<(), Error> {
        let slot = self.expect_alive(entity, "name")?;
        if name.is_empty() {
            self.names.remove(&entity);
        } else {
            self.attached.insert(slot.index());
            self.names.insert(entity, name.into());
        }
        self.observers.mark_trackers(self.observers.existence(), [(slot.block(), slot.bit())].into_iter());
        Ok(())
    }

    pub(crate) fn name_of(&self, entity: RawEntity) -> Option<&str> {
        self.names.get(&entity).map(|name| &**name)
    }

    fn named_entities(&self) -> Vec<(RawEntity, &str)> {
        let mut named: Vec<_> = self.names.iter().map(|(&entity, name)| (entity, &**name)).collect();
        named.sort_unstable();
        named
    }

    fn find_by_name(&self, name: &str) -> Option<RawEntity> {
        let found = self.names.iter().filter(|&(_, own)| **own == *name).map(|(&entity, _)| entity);
        found.min_by_key(|&entity| self.storage.slots.creation_index(entity))
    }
}
