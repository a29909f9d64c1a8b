//! Telling listeners, once a frame.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::callback::{Callback, Origin, call};
use super::{Ended, Subscription};
use crate::bits::{BitSet, ones};
use crate::collector::Collector;
use crate::context::{Context, Contexts, Includes, Visitor};
use crate::entity::Entity;
use crate::error::OrPanic;
use crate::fault::Fault;
use crate::matcher::Matcher;
use crate::storage::Schema;
use crate::text::{short_name, shorten};

/// How often in one frame listeners that other listeners subscribed are told the current values.
const GREETING_ROUNDS: usize = 64;

pub(super) type ListenerFn<C> =
    Callback<C, dyn FnMut(&mut dyn Any, Entity<C>) + Send, dyn FnMut(&mut dyn Any, Entity<C>)>;

pub(super) struct Listener<C: Schema> {
    pub(super) component: usize,
    pub(super) entity: Option<Entity<C>>,
    pub(super) added: bool,
    pub(super) priority: i32,
    pub(super) serial: u64,
    pub(super) wants_current: AtomicBool,
    /// The type that it takes, and that type's name.
    pub(super) world: (TypeId, &'static str),
    pub(super) origin: Origin,
    pub(super) token: Subscription,
    pub(super) callback: ListenerFn<C>,
}

type List<C> = SmallVec<[Arc<Listener<C>>; 2]>;

/// The listeners of one component.
struct Hub<C: Schema> {
    component: usize,
    changes: Collector<C>,
    of_any: List<C>,
    /// By slot. No list is empty.
    of_entity: HashMap<usize, List<C>>,
    /// The slots whose entities had the component when listeners last ran.
    known: BitSet,
}

/// Listeners run in ascending rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// False for the end of an entity whose handle now names another. That must be heard first.
    ordinary: bool,
    priority: i32,
}

struct Delivery<C: Schema> {
    rank: Rank,
    sequence: usize,
    listener: Arc<Listener<C>>,
    entity: Entity<C>,
}

impl<C: Schema> Delivery<C> {
    fn queue(queue: &mut Vec<Self>, listener: &Arc<Listener<C>>, entity: Entity<C>, ordinary: bool) {
        let rank = Rank { ordinary, priority: listener.priority };
        queue.push(Self { rank, sequence: queue.len(), listener: Arc::clone(listener), entity });
    }
}

pub(crate) struct Listeners<C: Schema> {
    hubs: Vec<Hub<C>>,
    /// The next delivery is last.
    queue: Vec<Delivery<C>>,
    /// Those that have yet to hear the current values.
    newcomers: Vec<Arc<Listener<C>>>,
    next_serial: u64,
    pub(crate) withheld: bool,
    /// Set by a restore or by withholding: what came and went meanwhile is not worth telling.
    pub(crate) net_only: bool,
    running: bool,
}

impl<C: Schema> Listeners<C> {
    pub(crate) fn new() -> Self {
        Self {
            hubs: Vec::new(),
            queue: Vec::new(),
            newcomers: Vec::new(),
            next_serial: 0,
            withheld: false,
            net_only: false,
            running: false,
        }
    }

    /// Ends the listeners of the entity in `slot`.
    pub(crate) fn end_slot(&mut self, slot: usize, fault: &Fault) {
        for listeners in self.hubs.iter_mut().filter_map(|hub| hub.of_entity.remove(&slot)) {
            listeners.iter().for_each(|listener| listener.token.expire());
            fault.catch(|| drop(listeners));
        }
        self.drop_idle_hubs();
    }

    /// A hub without listeners would go on collecting for nobody.
    fn drop_idle_hubs(&mut self) {
        self.hubs.retain(|hub| !(hub.of_any.is_empty() && hub.of_entity.is_empty()));
    }

    pub(crate) fn drop_ended(&mut self, component: usize, slot: Option<usize>, fault: &Fault) {
        let Some(hub) = self.hubs.iter_mut().find(|hub| hub.component == component) else { return };
        let Some(list) = slot.map_or(Some(&mut hub.of_any), |slot| hub.of_entity.get_mut(&slot)) else { return };
        while let Some(position) = list.iter().position(|listener| !listener.token.is_active()) {
            let ended = list.remove(position);
            fault.catch(|| drop(ended));
        }
        if let (true, Some(slot)) = (list.is_empty(), slot) {
            hub.of_entity.remove(&slot);
        }
        self.drop_idle_hubs();
    }
}

impl<C: Schema> Drop for Hub<C> {
    fn drop(&mut self) {
        // A hash table leaks the rest if a destructor panics; its drain does not.
        self.of_entity.drain().for_each(drop);
    }
}

impl<C: Schema> Hub<C> {
    fn queue_changes(&mut self, context: &mut Context<C>) {
        let batch = self.changes.drain(context);
        let Listeners { queue, net_only, .. } = &mut context.listeners;
        let mut tell = |entity: Entity<C>, added: bool, ordinary: bool| {
            let own = self.of_entity.get(&entity.slot()).into_iter().flatten();
            for listener in self.of_any.iter().chain(own.filter(|listener| ordinary && listener.entity == Some(entity)))
            {
                // A newcomer hears of every holder in a moment, and should not hear of this one twice.
                if listener.added == added && !listener.wants_current.load(Ordering::Relaxed) {
                    Delivery::queue(queue, listener, entity, ordinary);
                }
            }
        };
        let storage = &context.storage;
        let holds =
            |entity: Entity<C>| storage.slots.contains(entity.raw) && storage.has(self.component, entity.slot());
        for entity in batch.iter().filter(|&entity| !holds(entity) || batch.is_reborn(entity)) {
            if self.known.remove(entity.slot()) || !*net_only {
                tell(entity, false, !holds(entity));
            }
        }
        for entity in batch.iter().filter(|&entity| holds(entity)) {
            self.known.insert(entity.slot());
            tell(entity, true, true);
        }
    }
}

impl<C: Schema> Context<C> {
    #[track_caller]
    pub(super) fn add_listener(&mut self, mut listener: Listener<C>) {
        self.catch_up().or_panic();
        let component = listener.component;
        if !self.listeners.hubs.iter().any(|hub| hub.component == component) {
            self.add_hub(component);
        }
        if listener.entity.is_some_and(|entity| !self.contains(entity)) {
            listener.token.expire();
            return self.listeners.drop_idle_hubs();
        }
        let listeners = &mut self.listeners;
        listener.serial = listeners.next_serial;
        listeners.next_serial += 1;
        let slot = listener.entity.map(Entity::slot);
        listener.token.bind(Ended::Listener { component, slot });
        let listener = Arc::new(listener);
        if listener.wants_current.load(Ordering::Relaxed) {
            listeners.newcomers.push(Arc::clone(&listener));
        }
        if let Some(hub) = listeners.hubs.iter_mut().find(|hub| hub.component == component) {
            slot.map_or(&mut hub.of_any, |slot| hub.of_entity.entry(slot).or_default()).push(listener);
        }
        if let Some(slot) = slot {
            self.attached.insert(slot);
        }
    }

    #[track_caller]
    fn add_hub(&mut self, component: usize) {
        let name = format!("listeners of {}", C::components()[component].name());
        let trigger = Matcher::from_indices(&[component], &[], &[]).added_or_removed().transient().named(name);
        let changes = Collector::new(self, trigger);
        let mut known = BitSet::default();
        self.storage.column(component).blocks().for_each(|(block, mask)| *known.word_mut(block) = mask);
        let hub = Hub { component, changes, of_any: List::new(), of_entity: HashMap::default(), known };
        self.listeners.hubs.push(hub);
    }

    fn queue_changes(&mut self) {
        let mut hubs = std::mem::take(&mut self.listeners.hubs);
        // Draining runs no user code, since the caller has caught up.
        hubs.iter_mut().for_each(|hub| hub.queue_changes(self));
        self.listeners.hubs = hubs;
        self.listeners.net_only = false;
    }

    fn queue_current_values(&mut self) {
        let Listeners { queue, newcomers, .. } = &mut self.listeners;
        for listener in newcomers.drain(..) {
            listener.wants_current.store(false, Ordering::Relaxed);
            let mut tell = |entity| Delivery::queue(queue, &listener, entity, true);
            match listener.entity {
                Some(entity) => tell(entity),
                None => {
                    let slots =
                        self.storage.column(listener.component).blocks().flat_map(|(block, mask)| ones(block, mask));
                    slots.for_each(|slot| tell(self.storage.slots.entity(slot).typed()));
                }
            }
        }
        queue.sort_unstable_by_key(|delivery| {
            std::cmp::Reverse((delivery.rank, delivery.listener.serial, delivery.sequence))
        });
    }
}

fn deliver<W: Includes<Context<C>> + 'static, C: Schema>(
    world: &mut W,
    Delivery { listener, entity, .. }: Delivery<C>,
) {
    if !listener.token.is_active() {
        return;
    }
    let (wanted, wanted_name) = listener.world;
    let world: &mut dyn Any = if wanted == TypeId::of::<W>() {
        world
    } else if wanted == TypeId::of::<Context<C>>() {
        world.part_mut()
    } else {
        let (origin, wanted, given) = (listener.origin, shorten(wanted_name), short_name::<W>());
        panic!("the listener {origin} takes a {wanted}, but listeners were run on a {given}. Run them on the {wanted}.")
    };
    call!(C, &listener.callback, world, entity);
}

#[derive(Clone, Copy)]
enum Step {
    CheckIdle,
    Begin,
    Greet,
    Deliver(Rank),
    FindNext,
    End,
}

struct Dispatch<'a, W> {
    world: &'a mut W,
    step: Step,
    next: Option<Rank>,
    busy: bool,
    fault: Fault,
}

impl<W: Contexts> Visitor<W> for Dispatch<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        let context: &mut Context<C> = self.world.part_mut();
        let listeners = &mut context.listeners;
        match self.step {
            Step::CheckIdle => self.busy |= listeners.running,
            Step::Begin if listeners.withheld => {}
            Step::Begin => {
                listeners.running = true;
                self.fault.catch(|| context.catch_up().map(|()| context.queue_changes()).or_panic());
            }
            Step::Greet if listeners.running => context.queue_current_values(),
            Step::Greet => {}
            Step::FindNext => {
                self.next = self.next.into_iter().chain(listeners.queue.last().map(|next| next.rank)).min()
            }
            Step::Deliver(rank) => {
                while let Some(next) = self.world.part_mut().listeners.queue.pop_if(|next| next.rank == rank) {
                    self.fault.catch(|| deliver(self.world, next));
                }
            }
            Step::End => listeners.running = false,
        }
    }
}

impl<W: Contexts> Dispatch<'_, W> {
    fn each_context(&mut self, step: Step) {
        self.step = step;
        W::visit(self);
    }

    fn next_rank(&mut self) -> Option<Rank> {
        self.each_context(Step::FindNext);
        self.next.take()
    }
}

/// Runs the listeners of all contexts in one order of priority.
pub(crate) fn notify_listeners<W: Contexts>(world: &mut W) {
    let mut dispatch = Dispatch { world, step: Step::CheckIdle, next: None, busy: false, fault: Fault::default() };
    dispatch.each_context(Step::CheckIdle);
    if dispatch.busy {
        return;
    }
    dispatch.each_context(Step::Begin);
    for _ in 0..GREETING_ROUNDS {
        dispatch.each_context(Step::Greet);
        if dispatch.next_rank().is_none() {
            break;
        }
        while let Some(rank) = dispatch.next_rank() {
            dispatch.each_context(Step::Deliver(rank));
        }
    }
    dispatch.each_context(Step::End);
    dispatch.fault.resume();
}
