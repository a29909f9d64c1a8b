//! Records of who still needs an entity.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Context;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, OrPanic};
use crate::event::{Event, Kind};
use crate::storage::Schema;

/// No list of owners is empty.
pub(super) type Retains<C> = HashMap<Entity<C>, SmallVec<[Cow<'static, str>; 2]>>;

impl<C: Schema> Context<C> {
    /// Records that `owner` needs `entity`, so that leaks can be found and [`On::Released`](crate::On::Released)
    /// waits. It does not keep the entity alive, nor its slot from being reused.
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
        let owner = owner.into();
        if !self.retains.contains_key(&entity) {
            self.expect_alive(entity, "retain")?;
        }
        if self.owners(entity).any(|other| other == owner) {
            let message = format!("cannot retain {}: `{owner}` already does. Release it first.", self.describe(entity));
            return Err(Error::new(ErrorKind::AlreadyRetained, message));
        }
        self.retains.entry(entity).or_default().push(owner);
        Ok(())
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
        self.catch_up()?;
        let Some(position) = self.owners(entity).position(|other| other == owner) else {
            let message =
                format!("cannot release {}: `{owner}` does not retain it. Check with `owners`.", self.describe(entity));
            return Err(Error::new(ErrorKind::NotRetained, message));
        };
        let owners = self.retains.entry(entity).or_default();
        owners.remove(position);
        if owners.is_empty() {
            self.retains.remove(&entity);
            if !self.contains(entity) {
                self.fire_context(Kind::Released, Event::of(entity));
            }
        }
        self.finish()
    }

    /// Who retains `entity`, in the order they did.
    pub fn owners(&self, entity: Entity<C>) -> impl ExactSizeIterator<Item = &str> {
        self.retains.get(&entity).map_or(&[][..], |owners| owners).iter().map(|owner| &**owner)
    }

    /// The destroyed entities that somebody still retains, sorted by handle.
    pub fn retained_entities(&self) -> Vec<Entity<C>> {
        let mut entities: Vec<_> = self.retains.keys().copied().filter(|&entity| !self.contains(entity)).collect();
        entities.sort_unstable();
        entities
    }
}
