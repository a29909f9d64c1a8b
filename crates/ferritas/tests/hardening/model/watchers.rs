//! What the model's collectors gather and its handlers hear.

use std::collections::{BTreeMap, BTreeSet};

use ferritas::prelude::*;

use crate::parts::{Edit, KINDS, Kind, Kit};
use crate::selector::{Selector, Values};

pub const KEPT: Kind = Kind::Heap;
pub const TAKEN: Kind = Kind::View;

/// What becomes of the old value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Displacing,
    /// The caller gets it, or another entity.
    Taking,
    InPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crossing {
    Entered,
    Updated,
    Left,
}

/// [`On`], with each group as its position in [`Watchers::groups`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook<C: Kit> {
    Created,
    Destroying,
    Destroyed,
    Released,
    Added(usize),
    Removed(usize),
    Exactly(Crossing, usize),
    Component(Crossing, Entity<C>),
    EntityDestroyed(Entity<C>),
}

type Shown = Option<(Kind, u32)>;

/// The handler, the entity, and the previous and current values.
pub type Heard<C> = (usize, Entity<C>, Shown, Shown);

/// What a handler does when it is called.
#[derive(Clone, Copy)]
pub struct Reaction {
    pub edit: Edit,
    /// It queues no more edits than this, so that every chain ends.
    pub edits_left: usize,
    pub calls_left: usize,
}

impl Reaction {
    /// Returns the edit to queue, and whether to unsubscribe.
    pub fn next(&mut self) -> (Option<Edit>, bool) {
        let edit = (self.edits_left > 0).then_some(self.edit);
        self.edits_left = self.edits_left.saturating_sub(1);
        self.calls_left -= 1;
        (edit, self.calls_left == 0)
    }
}

/// What a snapshot holds of a collector.
#[derive(Clone, Default)]
pub struct Gathered<C> {
    pub pending: Vec<Entity<C>>,
    seen: BTreeSet<Entity<C>>,
    /// The previous and the removed value.
    pub kept: BTreeMap<Entity<C>, (Option<u32>, Option<u32>)>,
    pub taken: Vec<(Entity<C>, u32)>,
    /// Whether a restore has added to `pending`, in no particular order.
    pub rewound: bool,
}

pub struct Gatherer<C> {
    pub triggers: Vec<(usize, Crossing)>,
    pub active: bool,
    pub transient: bool,
    pub keeps: bool,
    pub takes: bool,
    pub gathered: Gathered<C>,
}

impl<C: Kit> Gatherer<C> {
    pub fn new(triggers: Vec<(usize, Crossing)>) -> Self {
        Self { triggers, active: true, transient: false, keeps: false, takes: false, gathered: Gathered::default() }
    }

    pub fn note(&mut self, group: usize, crossing: Crossing, entity: Entity<C>) {
        if self.active && self.triggers.contains(&(group, crossing)) && self.gathered.seen.insert(entity) {
            self.gathered.pending.push(entity);
        }
    }
}

/// Collectors and handlers are filed under numbers that count up.
pub struct Watchers<C: Kit> {
    pub groups: Vec<Selector>,
    pub collectors: BTreeMap<usize, Gatherer<C>>,
    pub handlers: BTreeMap<usize, (Hook<C>, Reaction)>,
    pub heard: Vec<Heard<C>>,
    pub queued: Vec<(usize, Entity<C>, Edit)>,
}

pub fn crossing(before: bool, after: bool) -> Option<Crossing> {
    match (before, after) {
        (false, false) => None,
        (false, true) => Some(Crossing::Entered),
        (true, true) => Some(Crossing::Updated),
        (true, false) => Some(Crossing::Left),
    }
}

impl<C: Kit> Watchers<C> {
    pub fn new(groups: Vec<Selector>) -> Self {
        Self { groups, collectors: BTreeMap::new(), handlers: BTreeMap::new(), heard: Vec::new(), queued: Vec::new() }
    }

    pub fn fire(&mut self, event: Hook<C>, entity: Entity<C>, previous: Shown, current: Shown) {
        self.handlers.retain(|&number, (hook, reaction)| {
            if *hook != event {
                return true;
            }
            self.heard.push((number, entity, previous, current));
            let (edit, ended) = reaction.next();
            self.queued.extend(edit.map(|edit| (number, entity, edit)));
            !ended
        });
    }

    fn cross(&mut self, group: usize, crossing: Crossing, entity: Entity<C>, previous: Shown, current: Shown) {
        self.collectors.values_mut().for_each(|collector| collector.note(group, crossing, entity));
        if crossing != Crossing::Entered {
            self.fire(Hook::Removed(group), entity, previous, current);
        }
        if crossing != Crossing::Left {
            self.fire(Hook::Added(group), entity, previous, current);
        }
        self.fire(Hook::Exactly(crossing, group), entity, previous, current);
    }

    /// `entity` has `value` now, and is about to change it or lose it.
    pub fn keep(&mut self, entity: Entity<C>, kind: Kind, value: Option<u32>, removing: bool) {
        for collector in self.collectors.values_mut().filter(|it| kind == KEPT && it.active && it.keeps) {
            let record = collector.gathered.kept.entry(entity).or_insert((value, None));
            if removing {
                record.1 = value;
            }
        }
    }

    pub fn hand_over(&mut self, entity: Entity<C>, kind: Kind, value: Option<u32>) {
        for collector in self.collectors.values_mut().filter(|it| kind == TAKEN && it.active && it.takes) {
            collector.gathered.taken.extend(value.map(|number| (entity, number)));
        }
    }

    pub fn spawned(&mut self, entity: Entity<C>, parts: &[(Kind, u32)], values: &Values) {
        parts.iter().for_each(|part| self.keep(entity, part.0, None, false));
        self.fire(Hook::Created, entity, None, None);
        for group in self.groups_of(values) {
            let current = parts.iter().copied().rfind(|part| self.groups[group].names(part.0));
            self.cross(group, Crossing::Entered, entity, None, current);
        }
    }

    pub fn changed(&mut self, entity: Entity<C>, kind: Kind, before: &Values, after: &Values, how: Change) {
        let (old, new) = (before[kind as usize], after[kind as usize]);
        self.keep(entity, kind, old, new.is_none());
        let previous = old.filter(|_| how != Change::InPlace).map(|number| (kind, number));
        let current = new.map(|number| (kind, number));
        for group in 0..self.groups.len() {
            let selector = self.groups[group];
            if selector.names(kind)
                && let Some(crossing) = crossing(selector.matches(before), selector.matches(after))
                // A member that gains or loses one of several alternatives has not been updated.
                && (crossing != Crossing::Updated || old.is_some() && new.is_some())
            {
                self.cross(group, crossing, entity, previous, current);
            }
        }
        let own = crossing(old.is_some(), new.is_some()).expect("a change has an old value or a new one");
        self.fire(Hook::Component(own, entity), entity, previous, current);
        self.hand_over(entity, kind, old.filter(|_| how == Change::Displacing));
    }

    pub fn destroyed(&mut self, entity: Entity<C>, mut values: Values) {
        self.fire(Hook::Destroying, entity, None, None);
        let mut groups = self.groups_of(&values);
        for kind in KINDS {
            let Some(number) = values[kind as usize].take() else { continue };
            self.keep(entity, kind, Some(number), true);
            for group in groups.extract_if(.., |group| !self.groups[*group].matches(&values)).collect::<Vec<_>>() {
                self.cross(group, Crossing::Left, entity, Some((kind, number)), None);
            }
            self.fire(Hook::Component(Crossing::Left, entity), entity, Some((kind, number)), None);
            self.hand_over(entity, kind, Some(number));
        }
        groups.into_iter().for_each(|group| self.cross(group, Crossing::Left, entity, None, None));
        self.fire(Hook::Destroyed, entity, None, None);
        self.fire(Hook::EntityDestroyed(entity), entity, None, None);
        self.end_handlers_of(entity);
    }

    pub fn end_handlers_of(&mut self, entity: Entity<C>) {
        self.handlers.retain(
            |_, (hook, _)| !matches!(*hook, Hook::Component(_, own) | Hook::EntityDestroyed(own) if own == entity),
        );
    }

    fn groups_of(&self, values: &Values) -> Vec<usize> {
        (0..self.groups.len()).filter(|&group| self.groups[group].matches(values)).collect()
    }
}
