//! Records of who still needs an entity.

use alloc::borrow::Cow;

use super::Context;
use super::state::Owner;
use super::untyped::Core;
use crate::schema::{Entity, Error, ErrorKind, OrPanic, RawEntity, Schema};
use crate::util::prelude::*;

impl<C: Schema> Context<C> {
    /// Records that `owner` needs `entity`, so that leaks can be found and [`On::Released`](crate::On::Released)
    /// waits. It does not keep the entity alive, nor its slot from being reused.
    ///
    /// A restore undoes what systems retained and released during a [tick](crate::Feature::tick). It leaves alone what
    /// listeners and code between ticks did.
    ///
    /// # Panics
    ///
    /// If `owner` retains it already, or it is destroyed and nobody retains it.
    #[track_caller]
    pub fn retain(&mut self, entity: Entity<C>, owner: impl Into<Cow<'static, str>>) {
        self.try_retain(entity, owner).or_panic();
    }

    /// Like [`retain`](Self::retain), but returns the error.
    pub fn try_retain(&mut self, entity: Entity<C>, owner: impl Into<Cow<'static, str>>) -> Result<(), Error> {
        self.core.retain(entity.raw, owner.into())
    }

    /// Ends a [`retain`](Self::retain), also after the entity has been destroyed.
    ///
    /// # Panics
    ///
    /// If `owner` does not retain it.
    #[track_caller]
    pub fn release(&mut self, entity: Entity<C>, owner: &str) {
        self.try_release(entity, owner).or_panic();
    }

    /// Like [`release`](Self::release), but returns the error.
    pub fn try_release(&mut self, entity: Entity<C>, owner: &str) -> Result<(), Error> {
        self.core.release(entity.raw, owner)
    }

    /// Who retains `entity`, in the order they did.
    pub fn owners(&self, entity: Entity<C>) -> impl ExactSizeIterator<Item = &str> {
        self.core.owners(entity.raw)
    }

    /// The destroyed entities that somebody still retains, sorted by handle.
    pub fn retained_entities(&self) -> Vec<Entity<C>> {
        Entity::typed_slice(&self.core.retained_entities()).to_vec()
    }
}

impl Core {
    fn retain(&mut self, entity: RawEntity, owner: Cow<'static, str>) -> Result<(), Error> {
        if !self.retains.contains_key(&entity) {
            self.expect_alive(entity, "retain")?;
        }
        if self.owners(entity).any(|other| other == owner) {
            let message = format!("cannot retain {}: `{owner}` already does. Release it first.", self.describe(entity));
            return Err(Error::new(ErrorKind::AlreadyRetained, message));
        }
        let by_system = self.is_system_running();
        self.retains.entry(entity).or_default().push(Owner::new(owner, by_system));
        Ok(())
    }

    fn release(&mut self, entity: RawEntity, owner: &str) -> Result<(), Error> {
        self.call(|call| {
            let core = &mut *call.core;
            let Some(position) = core.owners(entity).position(|other| other == owner) else {
                let entity = core.describe(entity);
                let message = format!("cannot release {entity}: `{owner}` does not retain it. Check with `owners`.");
                return Err(Error::new(ErrorKind::NotRetained, message));
            };
            let by_system = core.is_system_running();
            let owners = core.retains.entry(entity).or_default();
            owners.remove(position).release(by_system);
            if owners.is_empty() {
                core.retains.remove(&entity);
                core.retained_names.remove(&entity);
                if !core.storage.slots.contains(entity) {
                    call.tell_of_released(entity);
                }
            }
            Ok(())
        })
    }

    fn is_system_running(&self) -> bool {
        self.inbox.is_ticking() && !self.listeners.is_running()
    }

    pub(super) fn owners(&self, entity: RawEntity) -> impl ExactSizeIterator<Item = &str> {
        self.retains.get(&entity).map_or(&[][..], |owners| owners).iter().map(|owner| &*owner.name)
    }

    /// Takes the name of an entity that is being destroyed.
    pub(super) fn retire_name(&mut self, entity: RawEntity) {
        match self.names.remove(&entity).filter(|_| self.retains.contains_key(&entity)) {
            Some(name) => self.retained_names.insert(entity, name),
            // It may have died under a name before a restore brought it back.
            None => self.retained_names.remove(&entity),
        };
    }

    pub(crate) fn retained_name(&self, entity: RawEntity) -> Option<&str> {
        self.retained_names.get(&entity).filter(|_| !self.storage.slots.contains(entity)).map(|name| &**name)
    }

    fn retained_entities(&self) -> Vec<RawEntity> {
        let mut entities: Vec<_> =
            self.retains.keys().copied().filter(|&it| !self.storage.slots.contains(it)).collect();
        entities.sort_unstable();
        entities
    }
}
