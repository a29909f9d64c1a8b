//! Telling collectors and trackers of changes. A new kind of observer is a new [`Sink`], served here.

use alloc::sync::Arc;

use super::cache::Cache;
use super::collectors::Collectors;
use super::routes::{Condition, ENTERED, Effect, HandlerRoute, LEFT, Route, Routes, Sink, UPDATED};
use super::subscription::DropQueue;
use super::tracker::Tracker;
use crate::matching::{ColumnSet, Groups, Pattern, insert};
use crate::schema::RawEntity;
use crate::storage::{Slot, Storage};
use crate::util::Marks;
use crate::util::bits::{BLOCK, BitSet};
use crate::util::prelude::*;

/// Some values of one column that a change concerns.
#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub(crate) column: usize,
    pub(crate) block: usize,
    pub(crate) mask: u64,
}

impl Write {
    #[inline]
    pub(crate) fn one(column: usize, slot: Slot) -> Self {
        Self { column, block: slot.block(), mask: slot.bit() }
    }

    /// The first of its slots.
    #[inline]
    pub(crate) fn slot(self) -> Slot {
        Slot::at(self.block * BLOCK + self.mask.trailing_zeros() as usize)
    }

    #[inline]
    pub(crate) fn slots(self) -> impl Iterator<Item = Slot> {
        Slot::each(self.block, self.mask)
    }
}

fn any_takes_all(sinks: &[(Sink, Route)]) -> bool {
    sinks.iter().any(|(sink, _)| !matches!(sink, Sink::OfWatched(_)))
}

/// The observers of one context.
///
/// After the columns of its components comes one more, [`existence`](Self::existence), which every entity has. Groups
/// that an entity without components belongs to observe it.
pub(crate) struct Observers {
    columns: Box<[Routes]>,
    pub(crate) collectors: Collectors,
    /// The slots whose entities have, or have had, a handler or a listener of their own.
    pub(crate) watched: BitSet,
    trackers: Vec<Marks>,
    spare_trackers: Vec<u32>,
    caches: Vec<Cache>,
}

impl Observers {
    pub(crate) fn new(components: usize) -> Self {
        let columns = (0..=components).map(|_| Routes::default()).collect();
        Self {
            columns,
            collectors: Collectors::default(),
            watched: BitSet::default(),
            trackers: Vec::new(),
            spare_trackers: Vec::new(),
            caches: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn existence(&self) -> usize {
        self.columns.len() - 1
    }

    /// Records a change to one value.
    #[inline(always)]
    pub(crate) fn record(&mut self, storage: &Storage, entity: RawEntity, slot: Slot, column: usize, effect: Effect) {
        if self.has_sinks(column, effect) {
            self.tell_sinks(storage, entity, slot, column, effect);
        }
    }

    #[inline]
    fn tell_sinks(&mut self, storage: &Storage, entity: RawEntity, slot: Slot, column: usize, effect: Effect) {
        for (sink, route) in &*self.columns[column].sinks[effect as usize] {
            if route.select(storage, slot.block(), slot.bit()) != 0 {
                match *sink {
                    Sink::OfWatched(_) if !self.watched.contains(slot.index()) => {}
                    Sink::Collector(id) | Sink::OfWatched(id) => self.collectors.note(id, entity, slot),
                    Sink::Tracker(id) => self.trackers[id as usize].mark(slot.block(), slot.bit()),
                    Sink::Cache(id) => self.caches[id as usize].mark(slot.block(), slot.bit()),
                }
            }
        }
    }

    /// Like `record` in the usual cases. In the others it does nothing and returns false.
    ///
    /// It makes no call and so saves no registers. On a large world that matters: the fewer stores a change makes, the
    /// more changes can wait for memory at once.
    #[inline(always)]
    pub(crate) fn record_inline(
        &mut self,
        storage: &Storage,
        entity: RawEntity,
        slot: Slot,
        column: usize,
        effect: Effect,
    ) -> bool {
        match &*self.columns[column].sinks[effect as usize] {
            [] => true,
            [(Sink::Collector(id), route @ Route::Terms(_))] => {
                route.select(storage, slot.block(), slot.bit()) == 0 || self.collectors.note_in_place(*id, entity, slot)
            }
            _ => false,
        }
    }

    /// Records that the values of `entities` in `columns`, where there are any, are updated.
    pub(crate) fn record_updates(&mut self, storage: &Storage, entities: &[(RawEntity, Slot)], columns: &[usize]) {
        if let [column] = *columns
            && let [(Sink::Collector(id), Route::Terms(terms))] = &*self.columns[column].sinks[Effect::Updated as usize]
            && terms.is_empty()
        {
            return self.collectors.note_each(*id, entities, storage.column(column).pages().masks);
        }
        for &(entity, slot) in entities {
            for &column in columns.iter().filter(|&&column| storage.has(column, slot)) {
                self.record(storage, entity, slot, column, Effect::Updated);
            }
        }
    }

    /// Records changes to any number of values. A collector takes those of a block in the order of their slots, which
    /// unlike that of its groups does not depend on who else is watching.
    #[inline]
    pub(crate) fn record_writes(&mut self, storage: &Storage, writes: &[Write], effect: Effect) {
        for writes in writes.chunk_by(|left, right| left.column == right.column) {
            match *writes {
                [Write { column, .. }, ..] if !self.has_sinks(column, effect) => {}
                [write] if write.mask.is_power_of_two() => {
                    self.record(storage, storage.slots.entity(write.slot()), write.slot(), write.column, effect);
                }
                _ => self.record_blocks(storage, writes, effect),
            }
        }
    }

    /// `writes` are of one column.
    fn record_blocks(&mut self, storage: &Storage, writes: &[Write], effect: Effect) {
        for (sink, route) in &*self.columns[writes[0].column].sinks[effect as usize] {
            storage.vectors.run(
                #[inline(always)]
                || {
                    let blocks = writes.iter().map(
                        #[inline(always)]
                        |write| (write.block, route.select(storage, write.block, write.mask)),
                    );
                    match *sink {
                        Sink::Collector(id) => self.collectors.note_blocks(id, blocks, &storage.slots),
                        Sink::OfWatched(id) => blocks.for_each(|(block, mask)| {
                            for slot in Slot::each(block, mask & self.watched.word(block)) {
                                self.collectors.note(id, storage.slots.entity(slot), slot);
                            }
                        }),
                        Sink::Cache(id) => blocks.for_each(|(block, mask)| self.caches[id as usize].mark(block, mask)),
                        Sink::Tracker(id) => {
                            blocks.for_each(|(block, mask)| self.trackers[id as usize].mark(block, mask))
                        }
                    }
                },
            );
        }
    }

    /// Lets the collectors that keep values copy those that `writes` are about to change, or to remove.
    #[inline]
    pub(crate) fn keep(&mut self, storage: &Storage, writes: &[Write], removing: bool) {
        for write in writes {
            for &(id, ()) in &*self.columns[write.column].keepers {
                let kept = self.collectors.kept_mut(id, write.column, &storage.slots);
                for slot in write.slots() {
                    kept.remember(storage.slots.entity(slot), storage.value(write.column, slot), removing);
                }
            }
        }
    }

    /// Gives the value that `entity` has lost, which is staged, to the active collector that takes such values over.
    #[inline]
    pub(crate) fn hand_over(&mut self, storage: &mut Storage, entity: RawEntity, column: usize) {
        if let Some(id) = self.active_taker(column).filter(|_| storage.staged(column).is_some()) {
            let taken = self.collectors.entry_mut(id).values.taken_mut(column);
            storage.move_staged_to(column, &mut taken.values);
            taken.owners.push(entity);
        }
    }

    /// The collector that takes over the values of `column`.
    pub(crate) fn taker(&self, column: usize) -> Option<u32> {
        self.columns[column].taker
    }

    #[inline]
    fn active_taker(&self, column: usize) -> Option<u32> {
        self.columns[column].taker.filter(|&id| self.collectors.entry(id).active)
    }

    pub(crate) fn set_taker(&mut self, column: usize, taker: Option<u32>) {
        self.columns[column].taker = taker;
    }

    #[inline]
    pub(crate) fn handler_routes(&self, column: usize, effect: Effect) -> &[HandlerRoute] {
        &self.columns[column].handlers[effect as usize]
    }

    #[inline(always)]
    pub(crate) fn has_sinks(&self, column: usize, effect: Effect) -> bool {
        !self.columns[column].sinks[effect as usize].is_empty()
    }

    #[inline]
    pub(crate) fn has_keepers(&self, column: usize) -> bool {
        !self.columns[column].keepers.is_empty()
    }

    /// Whether anybody records changes to `column`, of entities that are not watched too.
    pub(crate) fn is_recorded(&self, column: usize) -> bool {
        self.columns[column].sinks.iter().any(|sinks| any_takes_all(sinks))
    }

    /// Whether the handlers of a group hear of changes to `column`.
    pub(crate) fn is_handled(&self, column: usize) -> bool {
        self.columns[column].handlers.iter().any(|routes| !routes.is_empty())
    }

    /// Whether a collector keeps the old values of `column`, or takes them over.
    pub(crate) fn needs_old_values(&self, column: usize) -> bool {
        self.has_keepers(column) || self.active_taker(column).is_some()
    }

    /// Whether anybody must hear of a write in place.
    #[inline]
    pub(crate) fn watch_updates(&self, column: usize) -> bool {
        let Routes { sinks, handlers, keepers, .. } = &self.columns[column];
        let effect = Effect::Updated as usize;
        !(sinks[effect].is_empty() && handlers[effect].is_empty() && keepers.is_empty())
    }

    /// Whether that also goes for the entities that are not watched.
    pub(crate) fn watch_all_updates(&self, column: usize) -> bool {
        let Routes { sinks, handlers, keepers, .. } = &self.columns[column];
        let effect = Effect::Updated as usize;
        any_takes_all(&sinks[effect]) || !handlers[effect].is_empty() || !keepers.is_empty()
    }

    /// The columns whose changes can concern the group of `pattern`.
    fn columns_of(&self, pattern: &Pattern) -> ColumnSet {
        let mut columns = pattern.named();
        columns.extend(pattern.matches_empty().then_some(self.existence() as u16));
        columns
    }

    /// Starts or stops a collector. Returns the columns whose observers have changed.
    pub(crate) fn set_collecting(&mut self, id: u32, active: bool, groups: &Groups) -> ColumnSet {
        let mut changed = ColumnSet::new();
        if core::mem::replace(&mut self.collectors.entry_mut(id).active, active) == active {
            return changed;
        }
        let entry = self.collectors.entry(id);
        let sink = if entry.only_watched { Sink::OfWatched(id) } else { Sink::Collector(id) };
        let triggers = entry.triggers.iter().map(|&(group, changes)| (groups.pattern(group), changes));
        let triggers: Vec<_> =
            triggers.map(|(pattern, changes)| (pattern, self.columns_of(pattern), changes)).collect();
        triggers.iter().flat_map(|trigger| &trigger.1).for_each(|&column| insert(&mut changed, column.into()));
        for (column, effect) in changed.iter().flat_map(|&column| Effect::ALL.map(|effect| (column, effect))) {
            let concerned = triggers.iter().filter(|trigger| active && trigger.1.contains(&column));
            let conditions =
                concerned.flat_map(|(pattern, _, changes)| Condition::all(pattern, column.into(), effect, *changes));
            let route = Route::any_of(conditions.map(|(_, condition)| condition).collect());
            self.columns[usize::from(column)].sinks[effect as usize].set(sink, route);
        }
        for kept in &entry.values.kept {
            self.columns[kept.column()].keepers.set(id, active.then_some(()));
            insert(&mut changed, kept.column());
        }
        entry.values.taken.iter().for_each(|taken| insert(&mut changed, taken.column()));
        changed
    }

    /// Says whether `group` has handlers. Returns the columns whose observers have changed.
    pub(crate) fn set_handled(&mut self, group: u32, handled: bool, groups: &Groups) -> ColumnSet {
        let pattern = groups.pattern(group);
        let (columns, changes) = (self.columns_of(pattern), if handled { ENTERED | UPDATED | LEFT } else { 0 });
        for column in columns.iter().map(|&column| usize::from(column)) {
            self.columns[column].set_handlers(group, pattern, column, changes);
        }
        columns
    }

    /// Starts to mark the changes to `column`. For existence, those are spawns, destroys and new names.
    pub(crate) fn track(&mut self, column: usize, drop_queue: &Arc<DropQueue>) -> Tracker {
        let id = self.spare_trackers.pop().unwrap_or_else(|| {
            self.trackers.push(Marks::default());
            self.trackers.len() as u32 - 1
        });
        self.columns[column].sinks.iter_mut().for_each(|sinks| sinks.set(Sink::Tracker(id), Some(Route::always())));
        Tracker { id, column, drop_queue: Arc::clone(drop_queue) }
    }

    pub(crate) fn remove_tracker(&mut self, id: u32, column: usize) {
        self.trackers[id as usize] = Marks::default();
        self.columns[column].sinks.iter_mut().for_each(|sinks| sinks.set(Sink::Tracker(id), None));
        self.spare_trackers.push(id);
    }

    /// What a tracker of this context has marked.
    pub(crate) fn changes(&self, tracker: &Tracker) -> &Marks {
        &self.trackers[tracker.id as usize]
    }

    pub(crate) fn changes_mut(&mut self, tracker: &Tracker) -> &mut Marks {
        &mut self.trackers[tracker.id as usize]
    }

    /// Tells only the trackers and caches of `column` that the slots of `blocks` have changed, as by a restore.
    pub(crate) fn mark_trackers(&mut self, column: usize, blocks: impl Iterator<Item = (usize, u64)> + Clone) {
        for (sink, _) in &*self.columns[column].sinks[Effect::Updated as usize] {
            if let Sink::Tracker(id) = *sink {
                blocks.clone().for_each(|(block, mask)| self.trackers[id as usize].mark(block, mask));
            }
        }
        self.mark_caches(column, blocks);
    }

    /// Before two slots trade all that they hold. To a collector that is no change, and to a tracker it is.
    #[inline]
    pub(crate) fn follow_swap(&mut self, storage: &Storage, slots: [Slot; 2]) {
        self.collectors.follow_swap(slots, &storage.slots);
        self.watched.swap(slots[0].index(), slots[1].index());
        if self.trackers.len() > self.spare_trackers.len() || !self.caches.is_empty() {
            let blocks = slots.map(|slot| (slot.block(), slot.bit()));
            self.mark_trackers(self.existence(), blocks.into_iter());
            storage.each_column_of(slots, |column| self.mark_trackers(column, blocks.into_iter()));
        }
    }

    /// Returns its position.
    pub(crate) fn add_cache(&mut self, cache: Cache) -> usize {
        let sink = Sink::Cache(self.caches.len() as u32);
        for column in cache.pattern.named().into_iter().map(usize::from) {
            for effect in Effect::ALL.into_iter().filter(|&it| column == cache.column || it != Effect::Updated) {
                self.columns[column].sinks[effect as usize].set(sink, Some(Route::always()));
            }
        }
        self.caches.push(cache);
        self.caches.len() - 1
    }

    #[inline(always)]
    pub(crate) fn caches(&self) -> &[Cache] {
        &self.caches
    }

    #[inline]
    pub(crate) fn mark_caches(&mut self, column: usize, blocks: impl Iterator<Item = (usize, u64)> + Clone) {
        for (sink, _) in &*self.columns[column].sinks[Effect::Lost as usize] {
            if let Sink::Cache(id) = *sink {
                blocks.clone().for_each(|(block, mask)| self.caches[id as usize].mark(block, mask));
            }
        }
    }

    /// Tells the caches of `column` that its values may change before that is recorded.
    pub(crate) fn outdate_caches(&mut self, column: usize) {
        self.caches.iter_mut().filter(|cache| cache.column == column).for_each(Cache::outdate);
    }

    pub(crate) fn discard_caches(&mut self) {
        self.caches.iter_mut().for_each(Cache::discard);
    }
}
