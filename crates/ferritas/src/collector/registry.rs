//! The collectors of one context. Their state lives here, where snapshots can reach it.

use std::sync::{Arc, Mutex};

use foldhash::HashSet;

use super::Trigger;
use super::kept::Holdings;
use super::log::Log;
use super::trigger::{Source, describe};
use crate::bits::{BLOCK, BitSet, ones};
use crate::context::Context;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::fault::lock;
use crate::handles::Handles;
use crate::storage::{Schema, Slots};

/// What a collector is, apart from its log.
pub(crate) struct Entry<C: Schema> {
    /// Counts the collectors of the context. Unlike the id, it is never reused.
    pub(crate) serial: u64,
    pub(crate) name: Arc<Mutex<String>>,
    /// Groups, each with the changes that count.
    pub(crate) triggers: Vec<(u32, u8)>,
    pub(crate) transient: bool,
    pub(crate) active: bool,
    /// Whether a restore has happened since the last drain, so that the log may have a handle twice.
    pub(crate) rewound: bool,
    pub(crate) holdings: Holdings<C>,
}

pub(crate) struct Collectors<C: Schema> {
    logs: Vec<Log<C>>,
    entries: Vec<Option<Entry<C>>>,
    /// For each block, a word: the ids, modulo 64, of the collectors that may have seen one of its slots.
    interested: BitSet,
    /// The ids, modulo 64, of the logs that `interested` may lag behind. Only a destroy needs it current.
    grown: u64,
    next_serial: u64,
}

impl<C: Schema> Collectors<C> {
    pub(crate) fn new() -> Self {
        Self { logs: Vec::new(), entries: Vec::new(), interested: BitSet::default(), grown: 0, next_serial: 0 }
    }

    pub(crate) fn entry(&self, id: u32) -> &Entry<C> {
        self.entries[id as usize].as_ref().expect("a collector's entry lasts as long as its handle")
    }

    pub(crate) fn entry_mut(&mut self, id: u32) -> &mut Entry<C> {
        self.entries[id as usize].as_mut().expect("a collector's entry lasts as long as its handle")
    }

    /// Every collector with its id, including any whose drop the context has not heard of yet.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &Entry<C>)> {
        self.entries.iter().enumerate().filter_map(|(id, entry)| Some((id as u32, entry.as_ref()?)))
    }

    /// The bound of the ids in use.
    pub(crate) fn id_limit(&self) -> u32 {
        self.entries.len() as u32
    }

    pub(crate) fn get(&self, id: u32) -> Option<&Entry<C>> {
        self.entries[id as usize].as_ref()
    }

    pub(crate) fn pending(&self, id: u32) -> &[Entity<C>] {
        &self.logs[id as usize].entities
    }

    #[inline(always)]
    pub(crate) fn note(&mut self, id: u32, entity: Entity<C>) {
        self.note_each(id, [entity]);
    }

    #[inline(always)]
    pub(crate) fn note_each(&mut self, id: u32, entities: impl IntoIterator<Item = Entity<C>>) {
        let log = &mut self.logs[id as usize];
        for entity in entities {
            log.note(entity);
        }
        self.grown |= 1 << (id as usize % BLOCK);
    }

    /// Like `note`, but gives up and returns false where that would take more than the usual.
    #[inline(always)]
    pub(crate) fn note_in_place(&mut self, id: u32, entity: Entity<C>) -> bool {
        self.grown >> (id as usize % BLOCK) & 1 != 0
            && self.logs.get_mut(id as usize).is_some_and(|log| log.note_in_place(entity))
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
    pub(crate) fn vacate(&mut self, slot: usize) {
        if self.grown | self.interested.word(slot / BLOCK) != 0 {
            self.unsee(slot);
        }
    }

    #[inline(never)]
    fn unsee(&mut self, slot: usize) {
        for first in ones(0, std::mem::take(&mut self.grown)) {
            for log in self.logs.iter_mut().skip(first).step_by(BLOCK) {
                let unfiled = &log.entities[std::mem::replace(&mut log.filed, log.entities.len())..];
                // A loaded log may hold a dead handle of any slot.
                for entity in unfiled.iter().filter(|entity| entity.slot() / BLOCK < log.seen.words().len()) {
                    *self.interested.word_mut(entity.slot() / BLOCK) |= 1 << first;
                }
            }
        }
        let block = slot / BLOCK;
        let interested = self.interested.word_mut(block);
        for first in ones(0, *interested) {
            let mut still_seen = 0;
            for log in self.logs.iter_mut().skip(first).step_by(BLOCK) {
                log.seen.remove(slot);
                still_seen |= log.seen.word(block);
            }
            if still_seen == 0 {
                *interested &= !(1 << first);
            }
        }
    }

    pub(crate) fn clear(&mut self, id: u32) {
        let log = &mut self.logs[id as usize];
        log.unsee();
        log.entities.clear();
        let entry = self.entry_mut(id);
        entry.rewound = false;
        entry.holdings.clear();
    }

    /// Swaps the log for the empty `entities`.
    pub(super) fn drain(&mut self, id: u32, entities: &mut Handles<C>) {
        let log = &mut self.logs[id as usize];
        log.unsee();
        std::mem::swap(&mut log.entities, entities);
        // The two lists take turns, so the second should not have to grow in a later frame.
        log.entities.reserve_like(entities);
    }

    /// Makes `entities` what is pending.
    pub(crate) fn set_pending(&mut self, id: u32, entities: &[Entity<C>], slots: &Slots) {
        let log = &mut self.logs[id as usize];
        log.unsee();
        log.entities.clear();
        for &entity in entities {
            if slots.contains(entity.raw) {
                self.note(id, entity);
            } else {
                self.logs[id as usize].entities.push(entity);
            }
        }
    }

    /// After a restore: pending entries that name no survivor stop standing for their slots.
    pub(crate) fn rewind(&mut self, id: u32, survivors: &BitSet) {
        let seen = &mut self.logs[id as usize].seen;
        (0..seen.words().len()).for_each(|block| *seen.word_mut(block) &= survivors.word(block));
        self.entry_mut(id).rewound = true;
    }

    pub(crate) fn remove(&mut self, id: u32) -> Option<Entry<C>> {
        self.logs[id as usize] = Log::new();
        self.entries[id as usize].take()
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.logs.iter_mut().for_each(|log| log.entities.shrink_to_fit());
    }

    fn insert(&mut self, entry: Entry<C>) -> u32 {
        let id = self.entries.iter().position(Option::is_none).unwrap_or_else(|| {
            self.entries.push(None);
            self.logs.push(Log::new());
            self.entries.len() - 1
        });
        self.entries[id] = Some(entry);
        id as u32
    }
}

/// Keeps the first of each handle in `entities`, and puts those that came again in `repeated`.
pub(super) fn separate_repeats<C>(
    entities: &mut Handles<C>,
    met: &mut HashSet<Entity<C>>,
    repeated: &mut Vec<Entity<C>>,
) {
    met.clear();
    entities.retain(|entity| {
        let first = met.insert(entity);
        if !first {
            repeated.push(entity);
        }
        first
    });
    repeated.sort_unstable();
}

impl<C: Schema> Context<C> {
    #[track_caller]
    pub(super) fn add_collector(&mut self, trigger: Trigger<C>) -> Result<u32, Error> {
        self.catch_up()?;
        for (_, entry) in self.collectors.iter() {
            if let Some(taken) =
                entry.holdings.taken.iter().find(|taken| trigger.take_over.contains(&(taken.index() as u16)))
            {
                let (component, other) = (taken.values.info().name(), lock(&entry.name));
                let message = format!(
                    "cannot take over {component} in {}: the collector `{other}` already does, and a value has one owner. \
                     Drop that collector, or `keep` copies instead.",
                    C::NAME
                );
                return Err(Error::new(ErrorKind::AlreadyTakenOver, message).about(component));
            }
        }
        let holdings = Holdings::new(&trigger);
        let mut triggers = Vec::new();
        for (source, changes) in trigger.sources {
            let matcher = match source {
                Source::Matcher(matcher) => matcher,
                Source::Group(group) => self.groups.matcher(group).clone(),
            };
            triggers.push((self.try_group(matcher)?.id, changes));
        }
        let name = Arc::new(Mutex::new(trigger.name.unwrap_or_else(|| self.describe_triggers(&triggers))));
        let serial = self.collectors.next_serial;
        self.collectors.next_serial += 1;
        let entry =
            Entry { serial, name, triggers, transient: trigger.transient, active: false, rewound: false, holdings };
        let id = self.collectors.insert(entry);
        self.set_collecting(id, true);
        Ok(id)
    }

    /// As in `all(Health) added or all(Dead) entered`.
    pub(crate) fn describe_triggers(&self, triggers: &[(u32, u8)]) -> String {
        let each = triggers.iter().map(|&(group, changes)| {
            format!("{} {}", self.groups.matcher(self.groups.handle(group)), describe(changes))
        });
        each.collect::<Vec<_>>().join(" or ")
    }
}
