//! Which way a change takes, by how closely it is watched.

use crate::context::untyped::Core;
use crate::matching::ColumnSet;
use crate::observe::Effect;
use crate::schema::RawEntity;
use crate::storage::Slot;
use crate::util::bits::{BLOCK, locate};
use crate::util::hints::rarely;

// How closely something is watched, as bits that are combined with `|`. Zero is not at all.
const RECORDED: u8 = 1;
const GENERAL: u8 = 2;
/// As `GENERAL`, but only for the one index that the component declares; see `rekey`.
const INDEXED: u8 = 16;
/// As `GENERAL`, but only for handlers; see `handled`.
const HANDLED: u8 = 64;
// These are in `Core::alert`, and so count for every column.
pub(super) const UNREPORTED: u8 = 4;
const ENTITY_HANDLERS: u8 = 8;
const ENTITY_LISTENERS: u8 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::context) enum Path {
    /// Nobody watches: straight into storage.
    Direct,
    /// Into storage, and then a record for collectors and trackers.
    Recorded,
    General,
}

impl Core {
    /// The path of a change to columns whose watches add up to `watch`. `is_watched` says whether an entity
    /// concerned may have handlers or listeners of its own, and is asked only if any has.
    #[inline(always)]
    pub(in crate::context) fn path(&self, watch: u8, is_watched: impl FnOnce() -> bool) -> Path {
        if watch | self.alert > RECORDED {
            rarely();
            if watch | (self.alert & UNREPORTED) > RECORDED {
                return Path::General;
            }
            if is_watched() {
                return if self.has_entity_handlers() { Path::General } else { Path::Recorded };
            }
        }
        if watch == 0 { Path::Direct } else { Path::Recorded }
    }

    /// The path of a change to the entity in `slot`.
    #[inline(always)]
    pub(in crate::context) fn path_at(&self, watch: u8, slot: Slot) -> Path {
        self.path(watch, || self.observers.watched.contains(slot.index()))
    }

    /// The slot of `entity`, if it is alive and a change to it can skip the general path; and whether to record it.
    #[inline(always)]
    pub(in crate::context) fn fast_path(&self, watch: u8, entity: RawEntity) -> Option<(Slot, bool)> {
        if let Some(slot) = self.storage.slots.find(entity) {
            let path = self.path_at(watch, slot);
            if path != Path::General {
                return Some((slot, path == Path::Recorded));
            }
        }
        rarely();
        None
    }

    /// The slot of `entity`, if it is alive and a change to `column` needs the general path only for the one index that
    /// the component declares.
    #[inline(always)]
    pub(super) fn indexed_path(&self, column: usize, entity: RawEntity) -> Option<Slot> {
        let is_only_indexed = self.storage.column(column).watch == INDEXED && !self.drop_queue.is_waiting();
        self.storage.slots.find(entity).filter(|&slot| is_only_indexed && self.path_at(0, slot) == Path::Direct)
    }

    /// Whether nothing can refuse a change to `column`, and nobody but handlers needs the old value.
    #[inline(always)]
    pub(super) fn is_at_most_handled(&self, column: usize) -> bool {
        self.storage.column(column).watch & !(RECORDED | HANDLED) == 0
    }

    /// Whether there is nothing to [catch up](Self::catch_up) with.
    #[inline(always)]
    pub(super) fn is_caught_up(&self) -> bool {
        self.alert & UNREPORTED == 0 && !self.drop_queue.is_waiting()
    }

    /// All that a change on the [recorded](Path::Recorded) path needs once it is made.
    #[inline(always)]
    pub(in crate::context) fn record(&mut self, entity: RawEntity, slot: Slot, column: usize, effect: Effect) {
        if !self.observers.record_inline(&self.storage, entity, slot, column, effect) || self.drop_queue.is_waiting() {
            rarely();
            self.record_out_of_line(entity, slot, column, effect);
        }
    }

    #[inline(never)]
    fn record_out_of_line(&mut self, entity: RawEntity, slot: Slot, column: usize, effect: Effect) {
        self.observers.record(&self.storage, entity, slot, column, effect);
        self.remove_ended_if_any();
    }

    /// As [`record`](Self::record), for an entity that has just been spawned.
    pub(in crate::context) fn record_spawn(&mut self, entity: RawEntity, slot: Slot) {
        self.observers.record(&self.storage, entity, slot, self.observers.existence(), Effect::Spawned);
        let Self { storage, observers, .. } = self;
        storage.components_of(slot).for_each(|column| observers.record(storage, entity, slot, column, Effect::Spawned));
        self.remove_ended_if_any();
    }

    /// Works out how closely `column` is watched, after its observers have changed.
    pub(in crate::context) fn update_watch(&mut self, column: usize) {
        let info = self.schema().components.get(column);
        let general = self.observers.needs_old_values(column)
            || info.map_or_else(|| self.handlers_mut().watch_context(), |info| info.is_unique() || info.is_relation());
        let handled = self.observers.is_handled(column);
        let watch = match (general, self.indices.depend_on(column)) {
            (false, false) if handled => HANDLED,
            (false, false) => u8::from(self.observers.is_recorded(column)) * RECORDED,
            (false, true) if !handled && info.is_some_and(|info| self.indices.has_only_its_own(info)) => INDEXED,
            _ => GENERAL,
        };
        match info {
            Some(_) => self.storage.set_watch(column, watch),
            None => self.lifecycle = watch,
        }
        let (bit, mut sharing) = (locate(column).1, (column % BLOCK..self.observers.existence()).step_by(BLOCK));
        let watched = sharing.any(|column| self.observers.watch_updates(column));
        self.watched_writes = self.watched_writes & !bit | if watched { bit } else { 0 };
    }

    pub(in crate::context) fn update_watches(&mut self, columns: &ColumnSet) {
        columns.iter().for_each(|&column| self.update_watch(column.into()));
    }

    pub(in crate::context) fn update_all_watches(&mut self) {
        (0..=self.observers.existence()).for_each(|column| self.update_watch(column));
    }

    pub(in crate::context) fn set_entity_handlers(&mut self, any: bool) {
        self.alert = self.alert & !ENTITY_HANDLERS | if any { ENTITY_HANDLERS } else { 0 };
    }

    pub(in crate::context) fn set_entity_listeners(&mut self, any: bool) {
        self.alert = self.alert & !ENTITY_LISTENERS | if any { ENTITY_LISTENERS } else { 0 };
    }

    /// Notes that the entity in `slot` has a handler or a listener of its own.
    pub(in crate::context) fn watch_entity(&mut self, slot: Slot) {
        self.attached.insert(slot.index());
        self.observers.watched.insert(slot.index());
    }

    /// Whether the path of a change can depend on its entity.
    #[inline]
    pub(super) fn watches_entities(&self) -> bool {
        self.alert & (ENTITY_HANDLERS | ENTITY_LISTENERS) != 0
    }

    /// The slots of `block` whose entities may have handlers of their own.
    #[inline]
    pub(in crate::context) fn with_entity_handlers(&self, block: usize) -> u64 {
        if self.has_entity_handlers() { self.observers.watched.word(block) } else { 0 }
    }

    #[inline]
    pub(super) fn has_entity_handlers(&self) -> bool {
        self.alert & ENTITY_HANDLERS != 0
    }
}
