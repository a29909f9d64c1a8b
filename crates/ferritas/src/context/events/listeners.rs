//! The listeners of one context, and what each has yet to hear.

use alloc::sync::Arc;
use core::any::{Any, TypeId};
use core::sync::atomic::{AtomicBool, Ordering};

use super::origin::Origin;
use super::trigger::{RawTrigger, Source};
use crate::context::untyped::Core;
use crate::matching::Pattern;
use crate::observe::{Drained, ENTERED, Ended, LEFT, Subscription, UPDATED};
use crate::schema::{OrPanic, RawEntity};
use crate::storage::{Changed, Slot, Storage};
use crate::util::SerialList;
use crate::util::bits::BitSet;
use crate::util::platform::Mutex;
use crate::util::prelude::*;

pub(super) type ListenerFn = Box<dyn FnMut(&mut dyn Any, RawEntity) + Send>;

pub(super) struct Listener {
    pub(super) column: usize,
    pub(super) entity: Option<RawEntity>,
    pub(super) added: bool,
    pub(super) priority: i32,
    pub(super) serial: u64,
    pub(super) wants_current: AtomicBool,
    /// The type that it takes, and that type's name.
    pub(super) world: (TypeId, &'static str),
    pub(super) origin: Origin,
    pub(super) token: Subscription,
    pub(super) callback: Mutex<ListenerFn>,
}

type List = SerialList<Arc<Listener>>;

/// The listeners of one component.
struct ComponentListeners {
    column: usize,
    /// Collects the component's changes. It counts as alive while its name is held.
    collector: u32,
    _name: Arc<Mutex<String>>,
    batch: Drained,
    of_any: List,
    /// No list is empty.
    of_entity: HashMap<RawEntity, List>,
    /// Whether only watched entities are collected, since `of_any` is empty.
    only_watched: bool,
    /// The numbers of the entities that had the component when listeners last ran. With `only_watched`, it is right only
    /// for those in `of_entity`.
    known: BitSet,
    /// The first creation index since then.
    born_from: u64,
    /// Hashes of the values that listeners saw last, for the entities that a seek has changed since.
    before_seek: HashMap<RawEntity, u64>,
}

impl Drop for ComponentListeners {
    fn drop(&mut self) {
        // A hash table leaks the rest if a destructor panics; its drain does not.
        self.of_entity.drain().for_each(drop);
    }
}

/// Listeners run in ascending rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// False for the end of an entity whose handle now names another. That must be heard first.
    ordinary: bool,
    priority: i32,
}

/// One call of one listener.
pub(in crate::context) struct Delivery {
    pub(super) rank: Rank,
    sequence: usize,
    pub(super) listener: Arc<Listener>,
    pub(super) entity: RawEntity,
}

impl Delivery {
    fn queue(queue: &mut Vec<Self>, listener: &Arc<Listener>, entity: RawEntity, ordinary: bool) {
        let rank = Rank { ordinary, priority: listener.priority };
        queue.push(Self { rank, sequence: queue.len(), listener: Arc::clone(listener), entity });
    }

    pub(in crate::context) fn takes(&self, world: TypeId) -> bool {
        self.listener.world.0 == world
    }
}

#[derive(Default)]
pub(in crate::context) struct Listeners {
    by_component: Vec<ComponentListeners>,
    /// The next delivery is last.
    pub(super) queue: Vec<Delivery>,
    /// Those that have yet to hear the current values.
    newcomers: Vec<Arc<Listener>>,
    next_serial: u64,
    pub(super) withheld: bool,
    /// Set by a restore or by withholding: what came and went meanwhile is not worth telling.
    pub(in crate::context) net_only: bool,
    pub(super) running: bool,
}

impl Listeners {
    pub(in crate::context) fn withhold(&mut self, withhold: bool) {
        self.withheld = withhold;
        self.net_only |= withhold;
    }

    pub(in crate::context) fn is_running(&self) -> bool {
        self.running
    }

    /// Whether running them would do nothing.
    #[inline]
    pub(in crate::context) fn is_idle(&self) -> bool {
        self.by_component.is_empty() && !self.net_only
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_component.is_empty()
    }

    fn any_only_watched(&self) -> bool {
        self.by_component.iter().any(|listeners| listeners.only_watched)
    }

    fn of(&mut self, column: usize) -> Option<&mut ComponentListeners> {
        self.by_component.iter_mut().find(|listeners| listeners.column == column)
    }
}

impl ComponentListeners {
    fn queue_batch(&mut self, queue: &mut Vec<Delivery>, storage: &Storage, net_only: bool) {
        let mut tell = |entity: RawEntity, added: bool, ordinary: bool| {
            let own = self.of_entity.get(&entity).filter(|_| ordinary).into_iter().flat_map(List::iter);
            for listener in self.of_any.iter().chain(own) {
                // A newcomer hears of every value in a moment, and should not hear of this one twice.
                if listener.added == added && !listener.wants_current.load(Ordering::Relaxed) {
                    Delivery::queue(queue, listener, entity, ordinary);
                }
            }
        };
        let has = |entity| storage.slots.find(entity).is_some_and(|slot| storage.has(self.column, slot));
        for &entity in self.batch.entities.iter().filter(|&&entity| !has(entity) || self.batch.is_reborn(entity)) {
            if self.known.remove(entity.number()) || !net_only {
                tell(entity, false, !has(entity));
            }
        }
        for &entity in self.batch.entities.iter().filter(|&&entity| has(entity)) {
            self.known.insert(entity.number());
            let seen = self.before_seek.get(&entity).filter(|_| !self.batch.is_reborn(entity));
            if seen.is_none_or(|&seen| Some(seen) != hash(storage, self.column, storage.slots.slot_of(entity))) {
                tell(entity, true, true);
            }
        }
        self.before_seek.clear();
    }
}

/// `None` if there is no value, or no way to compare it.
fn hash(_storage: &Storage, _column: usize, _slot: Slot) -> Option<u64> {
    #[cfg(feature = "persist")]
    return _storage.value(_column, _slot)?.as_value()?.hash().ok();
    #[cfg(not(feature = "persist"))]
    None
}

impl Core {
    /// Before a seek: notes what listeners saw of the values that it changes. The replay tends to bring those back.
    pub(in crate::context) fn note_seen_values(&mut self, changed: &Changed) {
        for own in &mut self.listeners.by_component {
            for (block, mask) in changed.values[own.column].iter() {
                let mask = if own.only_watched { mask & self.observers.watched.word(block) } else { mask };
                for slot in Slot::each(block, mask & !self.observers.collectors.pending_in(own.collector, block)) {
                    if let Some(seen) = hash(&self.storage, own.column, slot) {
                        own.before_seek.entry(self.storage.slots.entity(slot)).or_insert(seen);
                    }
                }
            }
        }
    }

    #[track_caller]
    pub(super) fn add_listener(&mut self, mut listener: Listener) {
        self.catch_up().or_panic();
        let Listener { column, entity, .. } = listener;
        let found = self.listeners.by_component.iter().position(|own| own.column == column);
        let position = found.unwrap_or_else(|| self.start_listening(column));
        match entity.map(|entity| self.storage.slots.find(entity)) {
            None => self.collect_all(position),
            Some(Some(slot)) => self.collect_one(position, slot),
            Some(None) => {
                listener.token.expire();
                return self.stop_idle_collectors();
            }
        }
        let (serial, listeners) = (self.listeners.next_serial, &mut self.listeners);
        (listener.serial, listeners.next_serial) = (serial, serial + 1);
        listener.token.bind(Ended::Listener { column, entity, serial });
        let listener = Arc::new(listener);
        if listener.wants_current.load(Ordering::Relaxed) {
            listeners.newcomers.push(Arc::clone(&listener));
        }
        let own = &mut listeners.by_component[position];
        entity.map_or(&mut own.of_any, |entity| own.of_entity.entry(entity).or_default()).push(serial, listener);
    }

    /// Readies the listeners at `position` for one of all entities.
    fn collect_all(&mut self, position: usize) {
        let own = &mut self.listeners.by_component[position];
        if !own.only_watched {
            return;
        }
        let (slots, earlier) = (&self.storage.slots, core::mem::take(&mut own.known));
        let holders = self.storage.column(own.column).slots().map(|slot| slots.entity(slot));
        let new = holders.filter(|entity| !own.of_entity.contains_key(entity));
        let old = own.of_entity.keys().copied().filter(|entity| earlier.contains(entity.number()));
        new.chain(old).for_each(|entity| own.known.insert(entity.number()));
        self.set_only_watched(position, false);
    }

    /// Readies the listeners at `position` for one of the entity in `slot`.
    fn collect_one(&mut self, position: usize, slot: Slot) {
        self.watch_entity(slot);
        let (own, slots) = (&mut self.listeners.by_component[position], &self.storage.slots);
        let (entity, has) = (slots.entity(slot), self.storage.has(own.column, slot));
        if !own.only_watched || own.of_entity.contains_key(&entity) {
            return;
        }
        own.known.remove(entity.number());
        if has && slots.creation_index(entity) >= Some(own.born_from) {
            // A view tends to subscribe in the frame that spawns its entity, and to count on hearing of that.
            self.observers.collectors.extend_pending(own.collector, &[entity], slots);
        } else if has {
            own.known.insert(entity.number());
        }
    }

    fn set_only_watched(&mut self, position: usize, only_watched: bool) {
        let own = &mut self.listeners.by_component[position];
        own.only_watched = only_watched;
        let collector = own.collector;
        self.set_collecting(collector, false);
        self.observers.collectors.entry_mut(collector).only_watched = only_watched;
        self.set_collecting(collector, true);
        self.set_entity_listeners(self.listeners.any_only_watched());
    }

    /// Returns the position of the new listeners.
    #[track_caller]
    fn start_listening(&mut self, column: usize) -> usize {
        let mut trigger = RawTrigger::on(Source::Matcher(Pattern::having(column)), ENTERED | UPDATED | LEFT);
        trigger.spec.name = Some(format!("listeners of {}", self.schema().components[column].name()));
        trigger.spec.transient = true;
        let (collector, batch) = self.add_collector(trigger).or_panic();
        let _name = Arc::clone(&self.collectors().entry(collector).name);
        let (of_any, of_entity, known, before_seek) = Default::default();
        let position = self.listeners.by_component.len();
        self.listeners.by_component.push(ComponentListeners {
            column,
            collector,
            _name,
            batch,
            of_any,
            of_entity,
            only_watched: false,
            known,
            born_from: self.storage.slots.next_creation_index(),
            before_seek,
        });
        self.set_only_watched(position, true);
        position
    }

    /// A component without listeners would go on being collected for nobody.
    fn stop_idle_collectors(&mut self) {
        let is_idle = |listeners: &ComponentListeners| listeners.of_any.is_empty() && listeners.of_entity.is_empty();
        while let Some(position) = self.listeners.by_component.iter().position(is_idle) {
            let idle = self.listeners.by_component.remove(position);
            self.remove_collector(idle.collector);
            self.set_entity_listeners(self.listeners.any_only_watched());
        }
    }

    pub(in crate::context) fn remove_listener(&mut self, column: usize, entity: Option<RawEntity>, serial: u64) {
        let Some(own) = self.listeners.of(column) else { return };
        let Some(list) = entity.map_or(Some(&mut own.of_any), |entity| own.of_entity.get_mut(&entity)) else { return };
        let ended = list.remove(serial);
        if let (true, Some(entity)) = (list.is_empty(), entity) {
            own.of_entity.remove(&entity);
        }
        self.panic.catch(|| drop(ended));
        self.stop_idle_collectors();
    }

    pub(super) fn end_listeners_of(&mut self, entity: RawEntity) {
        for ended in self.listeners.by_component.iter_mut().filter_map(|own| own.of_entity.remove(&entity)) {
            ended.iter().for_each(|listener| _ = listener.token.expire());
            self.panic.catch(|| drop(ended));
        }
        self.stop_idle_collectors();
    }

    /// Queues a delivery for each change since listeners last ran.
    pub(super) fn queue_changes(&mut self) {
        let Listeners { by_component, queue, net_only, .. } = &mut self.listeners;
        for own in by_component {
            own.batch.refill(&mut self.observers.collectors, own.collector, &self.storage.slots);
            own.queue_batch(queue, &self.storage, *net_only);
            own.born_from = self.storage.slots.next_creation_index();
        }
        *net_only = false;
        // Not when the last listener of all entities ends, since going back takes a pass over them.
        let is_too_wide = |own: &ComponentListeners| !own.only_watched && own.of_any.is_empty();
        while let Some(position) = self.listeners.by_component.iter().position(is_too_wide) {
            self.set_only_watched(position, true);
        }
    }

    /// Queues the current values for the listeners that asked for them, and puts the queue in order.
    pub(super) fn queue_current_values(&mut self) {
        let Listeners { queue, newcomers, .. } = &mut self.listeners;
        for listener in newcomers.drain(..) {
            listener.wants_current.store(false, Ordering::Relaxed);
            let mut tell = |entity| Delivery::queue(queue, &listener, entity, true);
            match listener.entity {
                Some(entity) => tell(entity),
                None => {
                    self.storage.column(listener.column).slots().for_each(|slot| tell(self.storage.slots.entity(slot)))
                }
            }
        }
        queue.sort_unstable_by_key(|delivery| {
            core::cmp::Reverse((delivery.rank, delivery.listener.serial, delivery.sequence))
        });
    }
}
