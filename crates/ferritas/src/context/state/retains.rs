//! Who retains which entity, and how much of that a restore undoes: what systems did, but not what views did.

use alloc::borrow::Cow;
use alloc::sync::Arc;
use core::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use crate::schema::RawEntity;
use crate::util::platform::OnceLock;
use crate::util::prelude::*;

/// No list of owners is empty.
pub(in crate::context) type Retains = HashMap<RawEntity, SmallVec<[Owner; 2]>>;

#[derive(Clone)]
pub(crate) struct Owner {
    pub(crate) name: Cow<'static, str>,
    pub(crate) by_system: bool,
    /// Whether it was released by other code than a system, which no restore undoes. The first copy makes it, and all
    /// copies share it.
    released_for_good: OnceLock<Arc<AtomicBool>>,
}

impl Owner {
    pub(crate) fn new(name: Cow<'static, str>, by_system: bool) -> Self {
        Self { name, by_system, released_for_good: OnceLock::new() }
    }

    pub(in crate::context) fn release(self, by_system: bool) {
        if let (Some(released), false) = (self.released_for_good.get(), by_system) {
            released.store(true, Ordering::Relaxed);
        }
    }

    fn copy(&self) -> Self {
        self.released_for_good.get_or_init(Arc::default);
        self.clone()
    }
}

/// Each entity with each of its owners, and that one's position among them. Sorted.
#[derive(Clone, Default)]
pub(crate) struct SavedRetains(pub(crate) Vec<(RawEntity, usize, Owner)>);

impl SavedRetains {
    pub(super) fn capture(&mut self, retains: &Retains) {
        self.0.clear();
        for (&entity, owners) in retains {
            self.0.extend(owners.iter().enumerate().map(|(position, owner)| (entity, position, owner.copy())));
        }
        self.0.sort_unstable_by_key(|&(entity, position, _)| (entity, position));
    }

    /// `related` says that they were captured from the same context.
    pub(super) fn restore(&self, retains: &mut Retains, related: bool) {
        retains.retain(|_, owners| {
            owners.retain(|owner| !owner.by_system);
            !owners.is_empty()
        });
        for (entity, position, owner) in &self.0 {
            let is_released = owner.released_for_good.get().is_some_and(|released| released.load(Ordering::Relaxed));
            let owner = match related {
                true if !is_released => owner.clone(),
                false if owner.by_system => Owner::new(owner.name.clone(), true),
                _ => continue,
            };
            let owners = retains.entry(*entity).or_default();
            if owners.iter().all(|other| other.name != owner.name) {
                owners.insert(owners.len().min(*position), owner);
            }
        }
    }
}
