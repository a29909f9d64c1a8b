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
// These two are in `Core::alert`, and so count for every column.
pub(super) const UNREPORTED: u8 = 4;
const ENTITY_HANDLERS: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::context) enum Path {
    /// Nobody watches: straight into storage.
    Direct,
    /// Into storage, and then a record for collectors and trackers.
    Recorded,
    General,
}

impl Core {
    /// The path of a change to columns whose watches add up to `watch`. `has_handlers` says whether an entity
    /// concerned may have handlers of its own, and is asked only if any has.
    #[inline(always)]
    pub(in crate::context) fn path(&self, watch: u8, has_handlers: impl FnOnce() -> bool) -> Path {
        if watch | self.alert > RECORDED {
            rarely();
            if watch > RECORDED || self.alert != ENTITY_HANDLERS || has_handlers() {
                return Path::General;
            }
        }
        if watch == 0 { Path::Direct } else { Path::Recorded }
    }

    /// The path of a change to the entity in `slot`.
    #[inline(always)]
    pub(in crate::context) fn path_at(&self, watch: u8, slot: Slot) -> Path {
        self.path(watch, || self.attached.contains(slot.index()))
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

    /// Whether `slot` has a value in `column` that can be replaced without the general path, though it is indexed.
    #[inline]
    pub(super) fn can_rekey(&self, column: usize, slot: Slot) -> bool {
        let column = self.storage.column(column);
        column.watch == INDEXED
            && column.has(slot)
            && self.path_at(0, slot) == Path::Direct
            && !self.drop_queue.is_waiting()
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
        for column in self.storage.components_of(slot) {
            self.observers.record(&self.storage, entity, slot, column, Effect::Spawned);
        }
        self.remove_ended_if_any();
    }

    /// Whether an index, a relation or uniqueness depends on `column`.
    #[inline]
    pub(super) fn is_checked(&self, column: usize) -> bool {
        let info = self.schema().components.get(column);
        self.indices.depend_on(column) || info.is_some_and(|info| info.is_unique() || info.is_relation())
    }

    /// Works out how closely `column` is watched, after its observers have changed.
    pub(in crate::context) fn update_watch(&mut self, column: usize) {
        let info = self.schema().components.get(column);
        let general = self.observers.needs_general_path(column)
            || info.map_or_else(|| self.handlers_mut().watch_context(), |info| info.is_unique() || info.is_relation());
        let watch = match (general, self.indices.depend_on(column)) {
            (false, false) => u8::from(self.observers.is_recorded(column)) * RECORDED,
            (false, true) if info.is_some_and(|info| self.indices.has_only_its_own(info)) => INDEXED,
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

    /// The slots of `block` whose entities may have handlers of their own.
    #[inline]
    pub(in crate::context) fn with_entity_handlers(&self, block: usize) -> u64 {
        if self.has_entity_handlers() { self.attached.word(block) } else { 0 }
    }

    #[inline]
    pub(super) fn has_entity_handlers(&self) -> bool {
        self.alert & ENTITY_HANDLERS != 0
    }
}
