//! The transient components of entities that are gone, for as long as a timeline can bring those back.

use alloc::collections::VecDeque;
use alloc::sync::{Arc, Weak};

use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::context::write::{Change, Operation};
use crate::schema::RawEntity;
use crate::storage::{ErasedVec, Slot};
use crate::util::platform::{Mutex, lock};
use crate::util::prelude::*;

/// The time of the earliest frame that one timeline can go back to.
pub(super) type Horizon = Mutex<u64>;

struct Grave {
    entity: RawEntity,
    identity: (u64, u32),
    time: u64,
    /// One value, or none once it has been given back.
    value: ErasedVec,
}

#[derive(Default)]
pub(in crate::context) struct Graveyard {
    /// Counts the commits of all timelines.
    time: u64,
    horizons: Vec<Weak<Horizon>>,
    /// Oldest first.
    graves: VecDeque<Grave>,
    /// Empty lists, by column.
    spare: HashMap<usize, Vec<ErasedVec>>,
}

impl Graveyard {
    /// Whether the context has a timeline.
    #[inline]
    pub(in crate::context) fn is_open(&self) -> bool {
        !self.horizons.is_empty()
    }

    pub(super) fn open(&mut self) -> Arc<Horizon> {
        let horizon = Arc::new(Mutex::new(self.time));
        self.horizons.push(Arc::downgrade(&horizon));
        horizon
    }

    /// The time of a frame that is committed now. Later deaths are not before it.
    pub(super) fn next_time(&mut self) -> u64 {
        self.time += 1;
        self.time
    }
}

impl Core {
    /// Disposes of the staged value that the entity in `slot`, which is about to be gone, has lost.
    pub(in crate::context) fn dispose_of_removed(&mut self, slot: Slot, column: usize) {
        let (entity, info) = (self.storage.slots.entity(slot), &self.schema().components[column]);
        self.observers.hand_over(&mut self.storage, entity, column);
        if self.graveyard.is_open() && info.is_transient() && self.storage.staged(column).is_some() {
            let mut value =
                self.graveyard.spare.get_mut(&column).and_then(Vec::pop).unwrap_or_else(|| ErasedVec::new(info));
            self.storage.move_staged_to(column, &mut value);
            let (identity, time) = (self.storage.slots.identity(slot), self.graveyard.time);
            self.graveyard.graves.push_back(Grave { entity, identity, time, value });
        }
        self.unstage(column);
    }

    /// Drops the values that no timeline can bring back.
    pub(in crate::context) fn clear_old_graves(&mut self) {
        let Graveyard { horizons, graves, spare, .. } = &mut self.graveyard;
        horizons.retain(|horizon| horizon.strong_count() != 0);
        let horizon = horizons.iter().filter_map(|horizon| Some(*lock(&*horizon.upgrade()?))).min().unwrap_or(u64::MAX);
        while graves.front().is_some_and(|grave| grave.time < horizon) {
            let Some(Grave { mut value, .. }) = graves.pop_front() else { break };
            self.panic.catch(|| value.clear());
            spare.entry(value.info().index()).or_default().push(value);
        }
        if horizons.is_empty() {
            self.graveyard = Graveyard::default();
        }
    }

    /// Gives the entities that a seek has brought back their values, unless another has their key or is unique.
    pub(super) fn revive_transients(&mut self) {
        let mut graves = core::mem::take(&mut self.graveyard.graves);
        self.within_seek(|call| {
            for Grave { entity, identity, value, .. } in graves.iter_mut().filter(|grave| grave.value.len() != 0) {
                let (storage, column) = (&mut call.core.storage, value.info().index());
                let found = storage.slots.find(*entity).filter(|&slot| storage.slots.identity(slot) == *identity);
                let Some(slot) = found.filter(|&slot| !storage.has(column, slot)) else { continue };
                storage.stage_last_of(column, value);
                _ = call.apply(Change {
                    operation: Operation::Revive,
                    slots: &[slot],
                    columns: &[column],
                    verb: Verb::Add,
                });
                call.core.observers.mark_trackers(column, [(slot.block(), slot.bit())].into_iter());
                call.core.unstage(column);
            }
        });
        self.graveyard.graves = graves;
    }
}
