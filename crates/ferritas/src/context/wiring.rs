//! Who must hear of a change to each column, worked out when observers come and go.

use smallvec::SmallVec;

use super::Context;
use super::announce::Effect;
use crate::bits::ones;
use crate::collector::{ENTERED, LEFT, UPDATED};
use crate::component::Cleanup;
use crate::error::{Error, OrPanic};
use crate::event::{Ended, Topic};
use crate::index::IndexSlot;
use crate::pattern::Pattern;
use crate::storage::{Schema, Storage};

// How closely something is watched, as bits that are combined with `|`. Zero is not at all, and
// anything above `COLLECTED` takes the slowest path.
pub(super) const COLLECTED: u8 = 1;
pub(super) const CHECKED: u8 = 2;
pub(crate) const UNSETTLED: u8 = 4;
pub(super) const ENTITY_HANDLERS: u8 = 8;

/// Tells the optimiser to lay the other branch out as straight code.
#[cold]
#[inline]
pub(super) fn rarely() {}

/// Takes the general path with a value that `general` has moved in.
///
/// As a plain argument the value would go by address, and so be in memory on the short path too. Loading
/// it from there can wait for every earlier store, and then the cache misses of a loop no longer overlap.
#[inline(never)]
pub(super) fn detour<R>(general: impl FnOnce() -> R) -> R {
    general()
}

/// What gaining a component does to an entity that meets the rest of a matcher.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gaining {
    Enters,
    Leaves,
    /// The matcher has an any-of, or contradicts itself.
    Depends,
}

/// One observed group, as one of the columns that its matcher names sees it.
pub(super) struct Watch {
    pub(super) group: u32,
    gaining: Gaining,
    /// The matcher's other components, and whether each is required or excluded.
    rest: SmallVec<[(u16, bool); 4]>,
    /// The active collectors, each with the changes that it takes.
    pub(super) sinks: SmallVec<[(u32, u8); 2]>,
    pub(super) has_handlers: bool,
    pub(super) pattern: Pattern,
}

impl Watch {
    fn new(group: u32, pattern: &Pattern, column: Option<u16>, sinks: &[(u32, u8)], has_handlers: bool) -> Self {
        let names = |set: &[u16]| column.is_some_and(|column| set.contains(&column));
        let gaining = match (pattern.any.is_empty(), names(&pattern.all), names(&pattern.none)) {
            (true, true, false) => Gaining::Enters,
            (true, false, true) => Gaining::Leaves,
            _ => Gaining::Depends,
        };
        let terms =
            pattern.all.iter().map(|&index| (index, true)).chain(pattern.none.iter().map(|&index| (index, false)));
        let rest = terms.filter(|&(index, _)| Some(index) != column).collect();
        Self { group, gaining, rest, sinks: sinks.into(), has_handlers, pattern: pattern.clone() }
    }

    #[inline(always)]
    fn meets_rest<C: Schema>(&self, storage: &Storage<C>, slot: usize) -> bool {
        self.rest.iter().all(|&(index, required)| storage.has(index.into(), slot) == required)
    }

    /// Whether the entity in `slot`, which has the column's component, is a member.
    #[inline(always)]
    pub(super) fn holds<C: Schema>(&self, storage: &Storage<C>, slot: usize) -> bool {
        match self.gaining {
            Gaining::Enters => self.meets_rest(storage, slot),
            Gaining::Leaves => false,
            Gaining::Depends => self.pattern.matches(storage, slot),
        }
    }

    /// `ENTERED`, `LEFT` or zero, for an entity that has just gained or lost the component at `index`.
    #[inline(always)]
    pub(super) fn crossing<C: Schema>(&self, storage: &Storage<C>, slot: usize, index: usize, gained: bool) -> u8 {
        let enters = match self.gaining {
            Gaining::Depends => return self.crossing_in_general(storage, slot, index, gained),
            gaining => (gaining == Gaining::Enters) == gained,
        };
        match (self.meets_rest(storage, slot), enters) {
            (false, _) => 0,
            (true, true) => ENTERED,
            (true, false) => LEFT,
        }
    }

    #[inline(never)]
    fn crossing_in_general<C: Schema>(&self, storage: &Storage<C>, slot: usize, index: usize, gained: bool) -> u8 {
        let matches_if =
            |has: bool| self.pattern.test(|other| if other == index { has } else { storage.has(other, slot) });
        match (matches_if(!gained), matches_if(gained)) {
            (false, true) => ENTERED,
            (true, false) => LEFT,
            _ => 0,
        }
    }
}

/// Tells one collector of one effect on one column. Watches say the same, but these are quicker to follow.
pub(super) struct Route {
    pub(super) collector: u32,
    pub(super) condition: Condition,
}

pub(super) enum Condition {
    Always,
    /// The entity has each component or, with `false`, lacks it. A single one is there twice.
    Two([(u16, bool); 2]),
    /// The watch at this position sees one of these changes.
    Watch(usize, u8),
}

#[derive(Default)]
pub(super) struct Observers {
    /// By [`Effect`], and sorted by collector.
    pub(super) routes: [Vec<Route>; 3],
    /// In the order their groups were created.
    pub(super) watches: Vec<Watch>,
    /// Positions in `Context::indices`.
    pub(super) indices: Vec<usize>,
    /// The active collectors that keep copies of the values.
    pub(super) keepers: Vec<u32>,
    /// The active collector that takes the values over.
    pub(super) taker: Option<u32>,
}

impl Observers {
    fn set_watch(&mut self, group: u32, watch: Option<Watch>) {
        self.watches.retain(|watch| watch.group != group);
        let position = self.watches.partition_point(|watch| watch.group < group);
        self.watches.splice(position..position, watch);
        self.routes = [Effect::Gained, Effect::Updated, Effect::Lost].map(|effect| self.routes_of(effect));
    }

    fn routes_of(&self, effect: Effect) -> Vec<Route> {
        let mut routes = Vec::new();
        for (position, watch) in self.watches.iter().enumerate() {
            let possible = match (watch.gaining, effect) {
                (Gaining::Leaves, Effect::Updated) => 0,
                (_, Effect::Updated) => UPDATED,
                (Gaining::Depends, _) => ENTERED | LEFT,
                (Gaining::Enters, Effect::Gained) | (Gaining::Leaves, Effect::Lost) => ENTERED,
                (Gaining::Enters, Effect::Lost) | (Gaining::Leaves, Effect::Gained) => LEFT,
            };
            for &(collector, changes) in watch.sinks.iter().filter(|sink| sink.1 & possible != 0) {
                let condition = match watch.rest[..] {
                    _ if watch.gaining == Gaining::Depends => Condition::Watch(position, changes),
                    [] => Condition::Always,
                    [only] => Condition::Two([only; 2]),
                    [first, second] => Condition::Two([first, second]),
                    _ => Condition::Watch(position, changes),
                };
                routes.push(Route { collector, condition });
            }
        }
        routes.sort_by_key(|route| route.collector);
        routes
    }

    /// The slots of `block` for which an update of the column takes `route`.
    #[inline(always)]
    pub(super) fn updated<C: Schema>(&self, route: &Route, storage: &Storage<C>, block: usize) -> u64 {
        let mask = |index: usize| storage.column(index).mask(block);
        let meets = |(index, required): (u16, bool)| if required { mask(index.into()) } else { !mask(index.into()) };
        match route.condition {
            Condition::Always => u64::MAX,
            Condition::Two([first, second]) => meets(first) & meets(second),
            Condition::Watch(position, _) => self.watches[position].pattern.select(u64::MAX, mask),
        }
    }

    fn level(&self) -> u8 {
        let handled = self.watches.iter().any(|watch| watch.has_handlers);
        if handled || !self.indices.is_empty() || !self.keepers.is_empty() || self.taker.is_some() {
            CHECKED
        } else if self.watches.is_empty() {
            0
        } else {
            COLLECTED
        }
    }
}

pub(super) struct Wiring {
    pub(super) columns: Box<[Observers]>,
    /// Groups and indices that even an entity without components belongs to.
    pub(super) of_all: Observers,
    /// The components that are cleaned up at the end of a frame.
    pub(super) cleanups: Vec<usize>,
}

impl Wiring {
    pub(super) fn new<C: Schema>() -> Self {
        let components = C::components().iter();
        Self {
            columns: components.clone().map(|_| Observers::default()).collect(),
            of_all: Observers::default(),
            cleanups: components.filter(|info| info.cleanup != Cleanup::Keep).map(|info| info.index()).collect(),
        }
    }
}

impl<C: Schema> Context<C> {
    pub(super) fn wire_declared(&mut self) {
        for (column, index) in IndexSlot::declared::<C>() {
            self.wiring.columns[column].indices.push(self.indices.len());
            self.indices.push(index);
        }
        (0..C::components().len()).for_each(|column| self.relevel(column));
    }

    fn relevel(&mut self, column: usize) {
        let unique = C::components()[column].is_unique();
        self.storage.set_watch(column, if unique { CHECKED } else { self.wiring.columns[column].level() });
    }

    fn relevel_lifecycle(&mut self) {
        let watched = self.wiring.of_all.level() != 0 || !self.handlers.of(Topic::Context).is_empty();
        self.lifecycle = if watched { CHECKED } else { 0 };
    }

    pub(crate) fn rewire_topic(&mut self, topic: Topic) {
        match topic {
            Topic::Context => self.relevel_lifecycle(),
            Topic::Group(group) => self.rewire_group(group),
            Topic::Slot(_) if self.handlers.watch_entities() => self.alert |= ENTITY_HANDLERS,
            Topic::Slot(_) => self.alert &= !ENTITY_HANDLERS,
        }
    }

    fn rewire_group(&mut self, group: u32) {
        let mut sinks = Vec::new();
        for (id, entry) in self.collectors.iter().filter(|(_, entry)| entry.active) {
            let changes =
                entry.triggers.iter().filter(|trigger| trigger.0 == group).fold(0, |all, trigger| all | trigger.1);
            sinks.extend((changes != 0).then_some((id, changes)));
        }
        let has_handlers = !self.handlers.of(Topic::Group(group)).is_empty();
        let pattern = self.groups.pattern(group).clone();
        let watch = |column| {
            (has_handlers || !sinks.is_empty()).then(|| Watch::new(group, &pattern, column, &sinks, has_handlers))
        };
        for column in pattern.named() {
            self.wiring.columns[usize::from(column)].set_watch(group, watch(Some(column)));
            self.relevel(column.into());
        }
        if pattern.matches_empty() {
            self.wiring.of_all.set_watch(group, watch(None));
            self.relevel_lifecycle();
        }
    }

    pub(crate) fn set_collecting(&mut self, id: u32, active: bool) {
        let entry = self.collectors.entry_mut(id);
        if std::mem::replace(&mut entry.active, active) == active {
            return;
        }
        let groups: Vec<u32> = entry.triggers.iter().map(|trigger| trigger.0).collect();
        let kept: Vec<usize> = entry.holdings.kept.iter().map(|kept| kept.index()).collect();
        let taken: Vec<usize> = entry.holdings.taken.iter().map(|taken| taken.index()).collect();
        for &column in &kept {
            let keepers = &mut self.wiring.columns[column].keepers;
            keepers.retain(|&keeper| keeper != id);
            keepers.extend(active.then_some(id));
        }
        for &column in &taken {
            self.wiring.columns[column].taker = active.then_some(id);
        }
        kept.into_iter().chain(taken).for_each(|column| self.relevel(column));
        groups.into_iter().for_each(|group| self.rewire_group(group));
    }

    /// Fills a new index from the present members, and returns its position.
    pub(crate) fn install_index(&mut self, mut index: IndexSlot) -> usize {
        self.catch_up().or_panic();
        for slot in index.pattern.blocks(&self.storage).flat_map(|(block, mask)| ones(block, mask)) {
            index.table.prepare(Some(&|column| self.storage.value(column, slot)));
            index.table.commit(self.storage.slots.entity(slot));
        }
        let (position, named) = (self.indices.len(), index.pattern.named());
        if index.pattern.matches_empty() {
            self.wiring.of_all.indices.push(position);
            self.relevel_lifecycle();
        }
        self.indices.push(index);
        for info in C::components().iter().filter(|info| info.key || named.contains(&(info.index() as u16))) {
            self.wiring.columns[info.index()].indices.push(position);
            self.relevel(info.index());
        }
        position
    }

    /// Deals with what happened behind the context's back: dropped collectors, ended subscriptions,
    /// and the writes of a query that never finished.
    #[inline]
    pub(crate) fn catch_up(&mut self) -> Result<(), Error> {
        // Catching up runs user code, which may leave more behind.
        while self.alert & UNSETTLED != 0 || self.mailbox.has_mail() {
            self.catch_up_once()?;
        }
        Ok(())
    }

    #[cold]
    fn catch_up_once(&mut self) -> Result<(), Error> {
        self.read_mail();
        self.settle();
        self.finish()
    }

    /// For the paths that serve only collectors, once their change is complete.
    #[inline(always)]
    pub(super) fn forget_dropped_collectors(&mut self) {
        if self.mailbox.has_mail() {
            self.read_mail();
            self.fault.resume();
        }
    }

    #[cold]
    fn read_mail(&mut self) {
        while let Some(ended) = self.mailbox.next() {
            match ended {
                Ended::Collector(id) => {
                    self.set_collecting(id, false);
                    let entry = self.collectors.remove(id);
                    self.fault.catch(|| drop(entry));
                }
                Ended::Handler(topic) => self.drop_ended_handlers(topic),
                Ended::Listener { component, slot } => self.listeners.drop_ended(component, slot, &self.fault),
            }
        }
    }
}
