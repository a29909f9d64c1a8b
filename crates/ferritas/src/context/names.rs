//! Names of entities.

use std::sync::Arc;

use foldhash::HashMap;

use super::Context;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::storage::Schema;

/// By slot.
pub(crate) type Names = HashMap<u32, Arc<str>>;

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
        self.expect_alive(entity, "name")?;
        if name.is_empty() {
            self.names.remove(&entity.raw.slot);
        } else {
            self.attached.insert(entity.slot());
            self.names.insert(entity.raw.slot, name.into());
        }
        Ok(())
    }

    /// The name of `entity`, if it has one.
    pub fn name_of(&self, entity: Entity<C>) -> Option<&str> {
        self.names.get(&entity.raw.slot).filter(|_| self.contains(entity)).map(|name| &**name)
    }

    fn each_name(&self) -> impl Iterator<Item = (Entity<C>, &str)> {
        self.names.iter().map(|(&slot, name)| (self.storage.slots.entity(slot as usize).typed(), &**name))
    }

    /// Every entity that has a name, sorted by handle.
    pub fn named_entities(&self) -> impl ExactSizeIterator<Item = (Entity<C>, &str)> {
        let mut named: Vec<_> = self.each_name().collect();
        named.sort_unstable();
        named.into_iter()
    }

    /// The oldest entity with this name. It looks through all that have one; an index is faster for many.
    pub fn find_by_name(&self, name: &str) -> Option<Entity<C>> {
        let found = self.each_name().filter(|&(entity, own)| own == name && self.contains(entity));
        found.map(|(entity, _)| entity).min_by_key(|&entity| self.creation_index(entity))
    }
}
