//! The collectors of one context. Their state lives here, where snapshots can reach it.

use alloc::sync::Arc;

use super::kept::{Kept, OldValues};
use super::log::{FEW_DEAD, Log};
use crate::matching::ColumnSet;
use crate::schema::{ComponentInfo, RawEntity};
use crate::storage::{HandleList, Slot, Slots};
use crate::util::bits::{BLOCK, BitSet, ones};
use crate::util::platform::Mutex;
use crate::util::prelude::*;

/// What a collector does besides listing entities.
#[derive(Default)]
pub(crate) struct CollectorSpec {
    pub(crate) keep: ColumnSet,
    pub(crate) take_over: ColumnSet,
    pub(crate) name: Option<String>,
    pub(crate) transient: bool,
    /// Whether a filter drops the dead from its batches, so that it need not hold them until then.
    pub(crate) only_living: bool,
}

impl CollectorSpec {
    pub(super) fn old_values(&self, components: &'static [ComponentInfo]) -> OldValues {
        OldValues::new(&self.keep, &self.take_over, components)
    }
}

/// What a collector is, apart from its log.
pub(crate) struct CollectorEntry {
    /// Counts the collectors of the context. Unlike the id, it is never reused.
    pub(crate) serial: u64,
    /// Shared with the collector's handle, for as long as that lives.
    pub(crate) name: Arc<Mutex<String>>,
    /// Groups, each with the changes that count.
    pub(crate) triggers: Vec<(u32, u8)>,
    pub(crate) transient: bool,
    pub(crate) active: bool,
    /// Whether it needs only the changes of watched entities.
    pub(crate) only_watched: bool,
    /// Whether a restore has happened since the last drain, so that the log may have a handle twice.
    pub(super) rewound: bool,
    pub(crate) values: OldValues,
}

impl CollectorEntry {
    /// Whether its handle has been dropped. The entry lasts until the context's next change.
    pub(crate) fn is_dropped(&self) -> bool {
        Arc::strong_count(&self.name) == 1
    }

    /// Whether it is part of the simulation.
    pub(crate) fn is_simulated(&self) -> bool {
        !self.transient && !self.is_dropped()
    }
}

#[derive(Default)]
pub(crate) struct Collectors {
    logs: Vec<Log>,
    entries: Vec<Option<CollectorEntry>>,
    spare_ids: Vec<u32>,
    /// For each block, a word: the ids, modulo 64, of the collectors that may have seen one of its slots.
    interested: BitSet,
    /// The ids, modulo 64, of the logs that `interested` may lag behind. Only a destroy needs it current.
    grown: u64,
    next_serial: u64,
}

impl Collectors {
    /// Adds an inactive collector, and returns its id.
    pub(crate) fn insert(
        &mut self,
        name: String,
        triggers: Vec<(u32, u8)>,
        spec: &CollectorSpec,
        components: &'static [ComponentInfo],
    ) -> u32 {
        let id = self.spare_ids.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.logs.push(Log::default());
            self.entries.len() as u32 - 1
        });
        self.entries[id as usize] = Some(CollectorEntry {
            serial: self.next_serial,
            name: Arc::new(Mutex::new(name)),
            triggers,
            transient: spec.transient,
            active: false,
            only_watched: false,
            rewound: false,
            values: spec.old_values(components),
        });
        // A restore leaves a view's log as it is, and may bring its dead back to life.
        self.logs[id as usize].dead = (spec.only_living && !spec.transient).then_some(0);
        self.next_serial += 1;
        id
    }

    pub(crate) fn remove(&mut self, id: u32) -> Option<CollectorEntry> {
        self.logs[id as usize] = Log::default();
        self.spare_ids.push(id);
        self.entries[id as usize].take()
    }

    #[inline]
    pub(crate) fn entry(&self, id: u32) -> &CollectorEntry {
        self.get(id).expect("a collector's entry lasts as long as its handle")
    }

    #[inline]
    pub(crate) fn entry_mut(&mut self, id: u32) -> &mut CollectorEntry {
        self.entries[id as usize].as_mut().expect("a collector's entry lasts as long as its handle")
    }

    #[inline]
    pub(crate) fn get(&self, id: u32) -> Option<&CollectorEntry> {
        self.entries[id as usize].as_ref()
    }

    /// What a collector keeps of `column`, rid of the dead if there are many and it has no use for them.
    #[inline]
    pub(super) fn kept_mut(&mut self, id: u32, column: usize, slots: &Slots) -> &mut Kept {
        let only_living = self.logs[id as usize].dead.is_some();
        let kept = self.entry_mut(id).values.kept_mut(column);
        if only_living && kept.records.len() > 2 * slots.len() + FEW_DEAD {
            kept.retain_living(slots);
        }
        kept
    }

    /// Every collector with its id, including any whose drop the context has not heard of yet.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &CollectorEntry)> {
        self.entries.iter().enumerate().filter_map(|(id, entry)| Some((id as u32, entry.as_ref()?)))
    }

    /// The simulated ones with their ids, oldest first.
    pub(crate) fn simulated(&self) -> Vec<(u32, &CollectorEntry)> {
        let mut collectors: Vec<_> = self.iter().filter(|(_, entry)| entry.is_simulated()).collect();
        collectors.sort_unstable_by_key(|(_, entry)| entry.serial);
        collectors
    }

    /// The bound of the ids in use.
    pub(crate) fn id_limit(&self) -> u32 {
        self.entries.len() as u32
    }

    #[inline]
    pub(crate) fn pending(&self, id: u32) -> &[RawEntity] {
        &self.logs[id as usize].entities
    }

    /// The slots of `block` whose entities are pending.
    pub(crate) fn pending_in(&self, id: u32, block: usize) -> u64 {
        self.logs[id as usize].seen.word(block)
    }

    #[inline(always)]
    pub(super) fn note(&mut self, id: u32, entity: RawEntity, slot: Slot) {
        self.logs[id as usize].note(entity, slot);
        self.grown |= 1 << (id as usize % BLOCK);
    }

    #[inline(always)]
    pub(super) fn note_each(&mut self, id: u32, entities: &[(RawEntity, Slot)], masks: &[u64]) {
        self.logs[id as usize].note_each(entities, masks);
        self.grown |= 1 << (id as usize % BLOCK);
    }

    /// Like `note`, but gives up and returns false where that would take more than the usual.
    #[inline(always)]
    pub(super) fn note_in_place(&mut self, id: u32, entity: RawEntity, slot: Slot) -> bool {
        self.grown >> (id as usize % BLOCK) & 1 != 0
            && self.logs.get_mut(id as usize).is_some_and(|log| log.note_in_place(entity, slot))
    }

    #[inline(always)]
    pub(crate) fn note_blocks(&mut self, id: u32, blocks: impl IntoIterator<Item = (usize, u64)>, slots: &Slots) {
        let log = &mut self.logs[id as usize];
        let all_filed = log.filed == log.entities.len();
        for (block, mask) in blocks {
            log.note_block(block, mask, slots);
            *self.interested.word_mut(block) |= 1 << (id as usize % BLOCK);
        }
        if all_filed {
            log.filed = log.entities.len();
        }
    }

    /// Makes every collector treat the next entity in `slot` as new.
    #[inline(always)]
    pub(crate) fn vacate(&mut self, slot: Slot, slots: &Slots) {
        if self.grown | self.interested.word(slot.block()) != 0 {
            self.unsee(slot, slots);
        }
    }

    /// Brings `interested` up to date.
    #[inline(always)]
    fn file(&mut self, slots: &Slots) {
        for first in ones(0, core::mem::take(&mut self.grown)) {
            for log in self.logs.iter_mut().skip(first).step_by(BLOCK) {
                let unfiled = &log.entities[core::mem::replace(&mut log.filed, log.entities.len())..];
                let blocks = unfiled.iter().map(|&entity| slots.slot_of(entity).block());
                // A loaded log may hold a dead handle of any slot.
                for block in blocks.filter(|&block| block < log.seen.words().len()) {
                    *self.interested.word_mut(block) |= 1 << first;
                }
            }
        }
    }

    /// Before the entities of two slots trade places.
    #[inline]
    pub(super) fn follow_swap(&mut self, [first, second]: [Slot; 2], slots: &Slots) {
        self.file(slots);
        let interested = self.interested.word(first.block()) | self.interested.word(second.block());
        for id in ones(0, interested) {
            self.logs.iter_mut().skip(id).step_by(BLOCK).for_each(|log| log.seen.swap(first.index(), second.index()));
            [first, second].iter().for_each(|slot| *self.interested.word_mut(slot.block()) |= 1 << id);
        }
    }

    #[inline(never)]
    fn unsee(&mut self, slot: Slot, slots: &Slots) {
        self.file(slots);
        let interested = self.interested.word_mut(slot.block());
        for first in ones(0, *interested) {
            let mut still_seen = 0;
            for log in self.logs.iter_mut().skip(first).step_by(BLOCK) {
                if log.seen.remove(slot.index()) {
                    log.count_death(slots);
                }
                still_seen |= log.seen.word(slot.block());
            }
            if still_seen == 0 {
                *interested &= !(1 << first);
            }
        }
    }

    pub(crate) fn clear(&mut self, id: u32, slots: &Slots) {
        let log = &mut self.logs[id as usize];
        log.unsee(slots);
        log.entities.clear();
        let entry = self.entry_mut(id);
        entry.rewound = false;
        entry.values.clear();
    }

    /// Like `clear`, once the slots have been restored. A handle may then no longer lead to the slot that was marked.
    pub(crate) fn clear_after_restore(&mut self, id: u32, slots: &Slots) {
        let log = &mut self.logs[id as usize];
        if !log.entities.is_empty() {
            log.seen.clear();
        }
        self.clear(id, slots);
    }

    /// Swaps the log for the empty `entities`.
    pub(super) fn drain(&mut self, id: u32, entities: &mut HandleList, slots: &Slots) {
        let log = &mut self.logs[id as usize];
        if !log.may_have_dead {
            log.entities.vouch(slots);
        }
        log.unsee(slots);
        core::mem::swap(&mut log.entities, entities);
        // The two lists take turns, so the second should not have to grow in a later frame.
        log.entities.reserve_like(entities);
    }

    /// Adds `entities`, dead or alive, to what is pending.
    pub(crate) fn extend_pending(&mut self, id: u32, entities: &[RawEntity], slots: &Slots) {
        for &entity in entities {
            match slots.find(entity) {
                Some(slot) => self.note(id, entity, slot),
                None => {
                    let log = &mut self.logs[id as usize];
                    log.entities.push(entity);
                    (log.dead, log.may_have_dead) = (log.dead.map(|dead| dead + 1), true);
                }
            }
        }
    }

    /// After a restore: the pending entries for the slots of `replaced` stop standing for those slots.
    pub(crate) fn rewind(&mut self, id: u32, replaced: impl Iterator<Item = (usize, u64)>) {
        let log = &mut self.logs[id as usize];
        log.may_have_dead = true;
        let seen = log.seen.words_mut();
        replaced.for_each(|(block, mask)| seen.get_mut(block).into_iter().for_each(|seen| *seen &= !mask));
        self.entry_mut(id).rewound = true;
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        for log in &mut self.logs {
            log.entities.shrink_to_fit();
            log.seen.shrink_to_fit();
        }
        let blocks = self.logs.iter().map(|log| log.seen.words().len()).max().unwrap_or(0);
        self.interested.words_mut().iter_mut().skip(blocks).for_each(|ids| *ids = 0);
        self.interested.shrink_to_fit();
    }
}
