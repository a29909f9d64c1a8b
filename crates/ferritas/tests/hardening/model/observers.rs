//! The operations on collectors, handlers, listeners and computed indices.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use ferritas::prelude::*;
use ferritas::{ErrorKind, Index, Subscription, Trigger};

use super::compare::compare_listed;
use super::run::{Run, Watching, same};
use super::watchers::Crossing::{Entered, Left, Updated};
use super::watchers::{Crossing, Gathered, Gatherer, Heard, Hook, Reaction};
use crate::parts::*;
use crate::selector::{Selector, Values};

/// The model's collector that stands for the listeners.
const LISTENERS: usize = 0;

#[derive(Clone, Copy)]
enum Filter {
    None,
    Alive,
    Matching(Selector),
    EvenSmall,
}

impl Filter {
    fn passes(self, values: Option<Values>) -> bool {
        match self {
            Self::None => true,
            Self::Alive => values.is_some(),
            Self::Matching(selector) => values.is_some_and(|values| selector.matches(&values)),
            Self::EvenSmall => is_even(values.and_then(|values| values[Kind::Small as usize])),
        }
    }
}

fn is_even(number: Option<u32>) -> bool {
    number.is_some_and(|number| number.is_multiple_of(2))
}

/// What listeners know of [`Heap`], from their calls alone.
#[derive(Default)]
struct Mirror<C> {
    values: BTreeMap<Entity<C>, u32>,
    told: Vec<Entity<C>>,
}

#[derive(Default)]
pub struct Observers<C: Kit> {
    last_number: usize,
    collectors: Vec<(usize, Collector<C>, Filter)>,
    pub handlers: Vec<(usize, Subscription)>,
    pub heard: Arc<Mutex<Vec<Heard<C>>>>,
    mirror: Arc<Mutex<Mirror<C>>>,
    /// Each files its members under the numbers of their `Team` and their `Cell`.
    pub indices: Vec<(Selector, Index<C, u32>)>,
}

impl<C: Kit> Run<C> {
    pub fn start_watching(&mut self) {
        (0..3).for_each(|_| self.add_collector());
        if self.watching == Watching::Everybody {
            (0..4).for_each(|_| self.add_handler());
        }
        if self.dice.one_in(2) {
            self.listen();
        }
    }

    fn trigger(&mut self, triggers: &mut Vec<(usize, Crossing)>) -> Trigger<C> {
        let position = self.dice.below(self.groups.len());
        let (group, matcher) = (self.groups[position], self.model.watchers.groups[position].matcher());
        let (trigger, crossings): (_, &[_]) = match self.dice.below(6) {
            0 => (group.added(), &[Entered, Updated]),
            1 => (matcher.removed(), &[Left, Updated]),
            2 => (group.added_or_removed(), &[Entered, Updated, Left]),
            3 => (matcher.entered(), &[Entered]),
            4 => (group.updated(), &[Updated]),
            _ => (matcher.left(), &[Left]),
        };
        triggers.extend(crossings.iter().map(|&crossing| (position, crossing)));
        trigger
    }

    fn add_collector(&mut self) {
        let mut gatherer = Gatherer::new(Vec::new());
        let mut trigger = self.trigger(&mut gatherer.triggers);
        if self.dice.one_in(3) {
            trigger = trigger.or(self.trigger(&mut gatherer.triggers));
        }
        let selector = self.dice.selector();
        let (mut trigger, filter) = match self.dice.below(6) {
            0 => (trigger.if_alive(), Filter::Alive),
            1 => (trigger.if_matches(selector.matcher()), Filter::Matching(selector)),
            2 => (trigger.filter(|entity| is_even(entity.get().map(Small::number))), Filter::EvenSmall),
            _ => (trigger, Filter::None),
        };
        match self.dice.below(if self.watching == Watching::Everybody { 6 } else { 3 }) {
            0 => (trigger, gatherer.transient) = (trigger.transient(), true),
            3 | 4 => (trigger, gatherer.keeps) = (trigger.keep::<Heap>(), true),
            5 => (trigger, gatherer.takes, gatherer.transient) = (trigger.take_over::<View>(), true, true),
            _ => {}
        }
        let collector = Collector::try_new(&mut self.context, trigger);
        if gatherer.takes && self.model.watchers.collectors.values().any(|other| other.takes) {
            return same(collector.map(drop), Err(ErrorKind::AlreadyTakenOver));
        }
        self.observers.last_number += 1;
        self.observers.collectors.push((self.observers.last_number, collector.unwrap(), filter));
        self.model.watchers.collectors.insert(self.observers.last_number, gatherer);
    }

    pub fn add_or_drop_collector(&mut self) {
        let position = self.dice.below(8);
        if position + 1 < self.observers.collectors.len() {
            self.model.watchers.collectors.remove(&self.observers.collectors.remove(position).0);
        } else {
            self.add_collector();
        }
    }

    pub fn control_collector(&mut self) {
        let (number, collector, _) = &self.observers.collectors[self.dice.below(self.observers.collectors.len())];
        let gatherer = self.model.watchers.collectors.get_mut(number).unwrap();
        assert_eq!(collector.is_active(&self.context), gatherer.active);
        match self.dice.below(4) {
            0 => {
                collector.deactivate(&mut self.context);
                (gatherer.active, gatherer.gathered) = (false, Gathered::default());
            }
            1 => {
                collector.clear(&mut self.context);
                gatherer.gathered = Gathered::default();
            }
            _ => {
                collector.activate(&mut self.context);
                gatherer.active = true;
            }
        }
    }

    pub fn drain(&mut self) {
        let position = self.dice.below(self.observers.collectors.len());
        self.drain_one(position);
    }

    pub fn drain_all(&mut self) {
        (0..self.observers.collectors.len()).for_each(|position| self.drain_one(position));
    }

    fn drain_one(&mut self, position: usize) {
        let (number, collector, filter) = &mut self.observers.collectors[position];
        let gatherer = self.model.watchers.collectors.get_mut(number).unwrap();
        let (keeps, takes, forgets) = (gatherer.keeps, gatherer.takes, !gatherer.transient && !filter.passes(None));
        let Gathered { mut pending, kept, taken, rewound, .. } = std::mem::take(&mut gatherer.gathered);
        // Past this many dead, a simulated collector that passes on only the living may have forgotten them.
        const FEW_DEAD: usize = 1024;
        let dead = pending.iter().filter(|&&entity| self.model.values(entity).is_err()).count();
        let least = if dead > FEW_DEAD && forgets { pending.len() - dead } else { pending.len() };
        assert!(rewound || (least..=pending.len()).contains(&collector.pending(&self.context)));
        let mut batch = collector.drain(&mut self.context);
        let mut actual = batch.to_vec();
        pending.retain(|&entity| filter.passes(self.model.values(entity).ok()));
        if rewound {
            actual.sort();
            pending.sort();
        }
        assert_eq!(actual, pending);
        for &entity in pending.iter().chain(kept.keys()).filter(|_| keeps) {
            let actual = (batch.previous(entity).map(Heap::number), batch.removed(entity).map(Heap::number));
            assert_eq!(actual, kept.get(&entity).copied().unwrap_or_default(), "the kept values of {entity}");
        }
        if takes {
            let wanted = self.dice.pick(&[1, usize::MAX]);
            let actual: Vec<_> =
                batch.take::<View>().take(wanted).map(|(owner, view)| (owner, view.number())).collect();
            assert_eq!(actual, taken[..wanted.min(taken.len())]);
        }
        compare_listed(&self.context, &self.model, &batch);
    }

    fn hook(&mut self) -> (Hook<C>, On<C>) {
        let (position, entity) = (self.dice.below(self.groups.len()), self.entity());
        let group = self.groups[position];
        self.dice.pick(&[
            (Hook::Created, On::Created),
            (Hook::Destroying, On::Destroying),
            (Hook::Destroyed, On::Destroyed),
            (Hook::Released, On::Released),
            (Hook::Added(position), On::Added(group)),
            (Hook::Removed(position), On::Removed(group)),
            (Hook::Exactly(Entered, position), On::Entered(group)),
            (Hook::Exactly(Updated, position), On::Updated(group)),
            (Hook::Exactly(Left, position), On::Left(group)),
            (Hook::Component(Entered, entity), On::ComponentAdded(entity)),
            (Hook::Component(Updated, entity), On::ComponentReplaced(entity)),
            (Hook::Component(Left, entity), On::ComponentRemoved(entity)),
            (Hook::EntityDestroyed(entity), On::EntityDestroyed(entity)),
        ])
    }

    fn add_handler(&mut self) {
        let ((hook, on), edit) = (self.hook(), self.dice.queued_edit());
        let (edits_left, calls_left) = (self.dice.pick(&[0, 5, 60]), self.dice.pick(&[1, 20, usize::MAX, usize::MAX]));
        let mut reaction = Reaction { edit, edits_left, calls_left };
        self.observers.last_number += 1;
        let (number, heard) = (self.observers.last_number, Arc::clone(&self.observers.heard));
        let subscription = self.context.try_on(on, move |context, event, edits| {
            let entity = event.entity();
            if let On::Entered(group) | On::Updated(group) | On::Left(group) = on {
                assert_eq!(context.members(group).contains(entity), !matches!(on, On::Left(_)), "{on:?}");
            }
            if let On::Destroyed | On::EntityDestroyed(_) = on {
                assert!(context.named_entities().all(|(named, _)| Entity::<C>::from_bits(named.to_bits()).is_some()));
            }
            heard.lock().unwrap().push((number, entity, event.previous().map(decode), event.current().map(decode)));
            let (edit, ended) = reaction.next();
            edit.inspect(|edit| edit.queue(edits, entity));
            if ended {
                edits.unsubscribe();
            }
        });
        if let Hook::Component(_, entity) | Hook::EntityDestroyed(entity) = hook
            && !self.model.rows.contains_key(&entity)
        {
            return same(subscription.map(drop), Err(ErrorKind::DeadEntity));
        }
        self.observers.handlers.push((number, subscription.unwrap()));
        self.model.watchers.handlers.insert(number, (hook, reaction));
    }

    pub fn add_or_drop_handler(&mut self) {
        let position = self.dice.below(20);
        if position < self.observers.handlers.len() {
            let (number, subscription) = self.observers.handlers.remove(position);
            assert_eq!(subscription.is_active(), self.model.watchers.handlers.remove(&number).is_some());
            subscription.unsubscribe();
        } else {
            self.add_handler();
        }
    }

    pub fn add_index(&mut self) {
        let selector = self.dice.selector();
        let index = self.context.add_multi_index(selector.matcher(), |keys| {
            keys.get().map(Team::number).into_iter().chain(keys.get().map(Cell::number))
        });
        self.observers.indices.push((selector, index));
    }

    fn listen(&mut self) {
        let [added, removed] = [(); 2].map(|()| Arc::clone(&self.observers.mirror));
        self.context.listen::<Heap>().with_current().added(move |_: &mut Context<C>, entity, heap: &Heap| {
            let mut mirror = added.lock().unwrap();
            mirror.values.insert(entity, heap.number());
            mirror.told.push(entity);
        });
        self.context.listen::<Heap>().removed(move |_: &mut Context<C>, entity| {
            removed.lock().unwrap().values.remove(&entity);
        });
        let mut gatherer = Gatherer::new(vec![(0, Entered), (0, Updated)]);
        gatherer.transient = true;
        self.model
            .members(self.model.watchers.groups[0])
            .into_iter()
            .for_each(|entity| gatherer.note(0, Entered, entity));
        self.model.watchers.collectors.insert(LISTENERS, gatherer);
    }

    pub fn notify_listeners(&mut self) {
        let withheld = self.dice.one_in(4);
        self.context.withhold_listeners(withheld);
        self.context.notify_listeners();
        let mut mirror = self.observers.mirror.lock().unwrap();
        let mut told = std::mem::take(&mut mirror.told);
        let Some(gatherer) = self.model.watchers.collectors.get_mut(&LISTENERS).filter(|_| !withheld) else {
            return assert_eq!(told, []);
        };
        let mut changed = std::mem::take(&mut gatherer.gathered).pending;
        changed.retain(|&entity| self.model.get(entity, Kind::Heap).is_ok());
        changed.sort();
        told.sort();
        assert_eq!(told, changed);
        assert_eq!(mirror.values, self.model.column(Kind::Heap).into_iter().collect());
    }
}
