//! One context's part of a timeline.
//!
//! Trackers mark what changes, and one *shadow* copy of the context stands at a committed frame. A commit clones the
//! marked values into a delta and swaps that with the shadow, which leaves the old values in the frame's record. A seek
//! moves the shadow by swapping records, and then gives the context what differs, the same way.

use alloc::sync::Arc;

use super::capture::ContextState;
use super::graveyard::Horizon;
use super::pending::Pending;
use crate::context::names::Names;
use crate::context::untyped::Core;
use crate::observe::Tracker;
use crate::schema::{Error, RawEntity};
use crate::storage::{Changed, Slot, Slots, StorageDelta};
use crate::util::bits::{locate, ones};
use crate::util::platform::lock;
use crate::util::prelude::*;
use crate::util::{DeferredPanic, Marks};

/// The names of some entities, as they are at another moment.
#[derive(Default)]
struct NamesDelta(Vec<(RawEntity, Option<Arc<str>>)>);

impl NamesDelta {
    /// Becomes what the second side needs to equal the first.
    fn capture(&mut self, sides @ [(source, _), (target, _)]: [(&Names, &Slots); 2], marks: &Marks) {
        self.0.clear();
        for (_, slots) in sides.into_iter().filter(|(names, _)| !names.is_empty()) {
            let live = marks.iter().flat_map(|(block, mask)| Slot::each(block, mask & slots.live(block)));
            let renamed = live.map(|slot| slots.entity(slot)).filter(|entity| source.get(entity) != target.get(entity));
            self.0.extend(renamed.map(|entity| (entity, source.get(&entity).cloned())));
        }
        self.0.sort_unstable_by_key(|entry| entry.0);
        self.0.dedup_by_key(|entry| entry.0);
    }

    fn swap(&mut self, names: &mut Names) {
        for (entity, name) in &mut self.0 {
            *name = match name.take() {
                Some(name) => names.insert(*entity, name),
                None => names.remove(entity),
            };
        }
    }
}

/// What one frame did to one context.
#[derive(Default)]
pub(crate) struct FrameRecord {
    /// The side of the frame that the shadow is not on.
    pub(crate) storage: StorageDelta,
    names: NamesDelta,
    /// As it was at the end of the frame.
    pending: Pending,
    /// On the clock of the graveyard.
    time: u64,
}

impl FrameRecord {
    /// Drops the old values, and keeps the memory.
    pub(crate) fn clear(&mut self, panic: &DeferredPanic) {
        self.storage.clear(panic);
        self.names.0.clear();
    }

    /// The name of `entity` on the side that it holds. The outer `None` says that both sides have the same.
    #[cfg(feature = "persist")]
    pub(crate) fn name(&self, entity: RawEntity) -> Option<Option<&str>> {
        let position = self.names.0.binary_search_by_key(&entity, |entry| entry.0).ok()?;
        Some(self.names.0[position].1.as_deref())
    }

    /// The heap that it holds, without what values own.
    pub(crate) fn bytes(&self) -> usize {
        self.storage.bytes()
            + self.names.0.capacity() * size_of::<(RawEntity, Option<Arc<str>>)>()
            + self.pending.bytes()
    }
}

pub(crate) struct History {
    shadow: ContextState,
    /// Dropped before the trackers, whose end makes the context look at it.
    horizon: Arc<Horizon>,
    /// One for each simulated column, and one for existence.
    trackers: Vec<Tracker>,
    /// Where the context differs from the frame that is being committed or sought.
    changed: Changed,
    /// What a seek gives the context.
    transfer: (StorageDelta, NamesDelta),
    /// The handle numbers whose keys a seek may change.
    numbers: Marks,
}

impl History {
    /// Starts to follow `core`, whose state is then that of the first frame. `shadow` is an empty state of its kind.
    pub(crate) fn start(core: &mut Core, mut shadow: ContextState) -> Result<(Self, FrameRecord), Error> {
        core.catch_up()?;
        shadow.capture(core);
        let components = core.schema().components;
        let simulated =
            (0..=components.len()).filter(|&column| components.get(column).is_none_or(|info| !info.is_transient()));
        let trackers = simulated.map(|column| core.observers.track(column, &core.drop_queue)).collect();
        core.update_all_watches();
        core.storage.slots.note_refiled(true);
        let (horizon, changed) = (core.graveyard.open(), Changed::new(components.len()));
        let first = FrameRecord {
            pending: core::mem::take(&mut shadow.pending),
            time: core.graveyard.next_time(),
            ..FrameRecord::default()
        };
        // A snapshot that is made from the shadow shares no index entries with the context.
        shadow.revisions = Default::default();
        Ok((
            Self { shadow, horizon, trackers, changed, transfer: Default::default(), numbers: Marks::default() },
            first,
        ))
    }

    pub(crate) fn follows(&self, core: &Core) -> bool {
        self.shadow.is_of(core)
    }

    /// The entities and names of the frame that the shadow stands at.
    #[cfg(feature = "persist")]
    pub(crate) fn shadow(&self) -> &ContextState {
        &self.shadow
    }

    /// What [`capture`](Self::capture) has found changed.
    #[cfg(feature = "persist")]
    pub(crate) fn changed(&self) -> &Changed {
        &self.changed
    }

    /// The whole state at the frame of `record`, which the shadow stands at.
    pub(crate) fn state(&self, record: &FrameRecord) -> ContextState {
        let mut state = self.shadow.clone();
        state.pending.clone_from(&record.pending);
        state
    }

    /// Says that no seek will go before the frame of `record`.
    pub(crate) fn confirm(&self, record: &FrameRecord) {
        *lock(&self.horizon) = record.time;
    }

    /// Moves the shadow across the frame of `record`, in either direction.
    pub(crate) fn cross(&mut self, record: &mut FrameRecord) {
        record.storage.swap_with_copy(&mut self.shadow.storage);
        record.names.swap(&mut self.shadow.names);
    }

    /// Takes what has changed in `core` since the last commit or seek for what differs.
    pub(crate) fn find_changes(&mut self, core: &mut Core) -> Result<(), Error> {
        core.catch_up()?;
        let existence = core.observers.existence();
        if let Some(refiled) = core.storage.slots.refiled() {
            core.observers.mark_trackers(existence, refiled.iter());
            refiled.clear();
        }
        self.changed.clear();
        for tracker in &self.trackers {
            let marks = self.changed.values.get_mut(tracker.column).unwrap_or(&mut self.changed.slots);
            marks.extend(core.observers.changes(tracker).iter());
        }
        Ok(())
    }

    /// Adds what the frame of `record` changed to what differs.
    pub(crate) fn include(&mut self, record: &FrameRecord) {
        record.storage.mark(&mut self.changed);
    }

    fn forget_changes(&self, core: &mut Core) {
        self.trackers.iter().for_each(|tracker| core.observers.changes_mut(tracker).clear());
    }

    /// Makes the clones for a commit, after [`find_changes`](Self::find_changes). It changes nothing but `record`.
    pub(crate) fn capture(&self, core: &Core, record: &mut FrameRecord) {
        let shadow = &self.shadow;
        record.storage.capture_storage(&core.storage, &shadow.storage, &self.changed);
        record
            .names
            .capture([(&core.names, &core.storage.slots), (&shadow.names, &shadow.storage.slots)], &self.changed.slots);
        record.pending.capture(core);
    }

    /// Makes what was captured a frame. It runs no user code.
    pub(crate) fn commit(&mut self, core: &mut Core, record: &mut FrameRecord) {
        self.cross(record);
        self.forget_changes(core);
        record.time = core.graveyard.next_time();
    }

    /// As `Core::prepare_restore`, for the frame of `record`, which the shadow stands at.
    pub(crate) fn prepare_seek(&mut self, core: &mut Core, record: &FrameRecord) -> Result<(), Error> {
        let (shadow, slots) = (&self.shadow, &self.shadow.storage.slots);
        core.prepare_pending(&record.pending, true)?;
        core.find_survivors(&shadow.storage, Some(&self.changed), true);
        self.transfer.0.capture_copy(&shadow.storage, &core.storage, &self.changed);
        self.transfer.1.capture([(&shadow.names, slots), (&core.names, &core.storage.slots)], &self.changed.slots);

        self.numbers.clear();
        let keyed = self.changed.values.iter().enumerate().filter(|&(column, _)| core.indices.depend_on(column));
        let all = core.indices.iter().next().map(|_| &self.changed.slots);
        for (block, mask) in keyed.map(|(_, marks)| marks).chain(all).flat_map(Marks::iter) {
            for slots in [slots, &core.storage.slots] {
                let numbers = Slot::each(block, mask & slots.live(block)).map(|slot| slots.entity(slot).number());
                self.numbers.extend(numbers.map(locate));
            }
        }
        let (storage, views) = (&core.storage, &core.scratch.restore.views);
        for number in self.numbers.iter().flat_map(|(word, mask)| ones(word, mask)) {
            match slots.entity_numbered(number).map(|entity| slots.slot_of(entity)) {
                Some(slot) => core
                    .indices
                    .prepare_in_all(number, Some(&|column| views.value_after(storage, &shadow.storage, column, slot))),
                None => core.indices.prepare_in_all(number, None),
            }
        }
        core.note_seen_values(&self.changed);
        core.refuse_repeated_keys(slots)
    }

    /// As `Core::commit_restore`.
    pub(crate) fn commit_seek(&mut self, core: &mut Core, record: &FrameRecord) {
        core.drop_transients_of_removed();
        self.transfer.0.swap_with_storage(&mut core.storage);
        self.transfer.1.swap(&mut core.names);
        for slot in self.transfer.1.0.iter().filter_map(|&(entity, _)| core.storage.slots.find(entity)) {
            core.attached.insert(slot.index());
        }
        for (column, marks) in self.changed.values.iter().chain([&self.changed.slots]).enumerate() {
            core.observers.mark_trackers(column, marks.iter());
        }
        self.forget_changes(core);
        core.indices.commit(&core.storage.slots, None);
        core.indices.tidy(&core.panic);
        core.revive_transients();
        core.collect_net_change(Some(&self.changed));
        core.commit_pending(&record.pending, true);
    }

    /// As `Core::end_restore`.
    pub(crate) fn end_seek(&mut self, core: &mut Core) {
        self.transfer.0.clear(&core.panic);
        core.end_restore();
    }
}

impl Core {
    /// Drops the transient values that only a seek before a confirmed frame could bring back.
    pub(crate) fn end_commit(&mut self) {
        self.clear_old_graves();
        self.panic.resume();
    }

    pub(in crate::context) fn remove_tracker(&mut self, id: u32, column: usize) {
        self.observers.remove_tracker(id, column);
        self.update_watch(column);
        self.clear_old_graves();
        self.storage.slots.note_refiled(self.graveyard.is_open());
    }
}
