//! Telling collectors and handlers of a change that has been made.

use super::Context;
use super::wiring::{Condition, ENTITY_HANDLERS, Route, Watch, rarely};
use crate::collector::{Collectors, ENTERED, LEFT, UPDATED};
use crate::entity::Entity;
use crate::event::{Event, Handler, Kind, Topic};
use crate::storage::Schema;

/// What has happened to one component of an entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Gained,
    Updated,
    Lost,
}

#[inline(always)]
pub(super) fn collect<C: Schema>(collectors: &mut Collectors<C>, watch: &Watch, entity: Entity<C>, change: u8) {
    for &(id, changes) in &watch.sinks {
        if changes & change != 0 {
            collectors.note(id, entity);
        }
    }
}

impl<C: Schema> Context<C> {
    /// What `effect` on the component at `index` means for the group of `watch`.
    #[inline(always)]
    fn group_change(&self, watch: &Watch, slot: usize, index: usize, effect: Effect) -> u8 {
        match effect {
            Effect::Updated if watch.holds(&self.storage, slot) => UPDATED,
            Effect::Updated => 0,
            _ => watch.crossing(&self.storage, slot, index, effect == Effect::Gained),
        }
    }

    /// Whether `route` applies, unless only its watch can tell.
    #[inline(always)]
    fn applies(&self, route: &Route, slot: usize) -> Result<bool, (usize, u8)> {
        let meets = |(index, required): (u16, bool)| self.storage.has(index.into(), slot) == required;
        match route.condition {
            Condition::Always => Ok(true),
            Condition::Two([first, second]) => Ok(meets(first) && meets(second)),
            Condition::Watch(position, changes) => Err((position, changes)),
        }
    }

    #[inline]
    pub(super) fn tell_collectors(&mut self, entity: Entity<C>, index: usize, effect: Effect) {
        for route in &self.wiring.columns[index].routes[effect as usize] {
            let by_watch = |(position, changes)| self.watch_change(position, entity, index, effect) & changes != 0;
            if self.applies(route, entity.slot()).unwrap_or_else(by_watch) {
                self.collectors.note(route.collector, entity);
            }
        }
    }

    /// Tells collectors that the components at `indices` are updated, for those of `entities` that have them.
    pub(super) fn collect_updates(&mut self, entities: &[Entity<C>], indices: &[usize]) {
        if let [index] = *indices
            && let [Route { collector, condition: Condition::Always }] =
                self.wiring.columns[index].routes[Effect::Updated as usize][..]
        {
            let column = self.storage.column(index);
            return self.collectors.note_each(collector, entities.iter().copied().filter(|it| column.has(it.slot())));
        }
        for &entity in entities {
            for &index in indices {
                if self.storage.has(index, entity.slot()) {
                    self.tell_collectors(entity, index, Effect::Updated);
                }
            }
        }
    }

    #[inline(never)]
    fn watch_change(&self, position: usize, entity: Entity<C>, index: usize, effect: Effect) -> u8 {
        self.group_change(&self.wiring.columns[index].watches[position], entity.slot(), index, effect)
    }

    /// All that a change needs when only collectors watch its column.
    ///
    /// The usual cases make no call and so save no registers. On a large world that matters: the fewer
    /// stores a change makes, the more changes can wait for memory at once.
    #[inline(always)]
    pub(super) fn collect_change(&mut self, entity: Entity<C>, index: usize, effect: Effect) {
        let done = match &self.wiring.columns[index].routes[effect as usize][..] {
            [] => true,
            [route] => self
                .applies(route, entity.slot())
                .is_ok_and(|applies| !applies || self.collectors.note_in_place(route.collector, entity)),
            _ => false,
        };
        if !done || self.mailbox.has_mail() {
            rarely();
            self.collect_in_general(entity, index, effect);
        }
    }

    #[inline(never)]
    fn collect_in_general(&mut self, entity: Entity<C>, index: usize, effect: Effect) {
        self.tell_collectors(entity, index, effect);
        self.forget_dropped_collectors();
    }

    /// Tells the collectors of each group that holds `entity` and names its component at `index`.
    #[inline]
    pub(super) fn collect_as_member(&mut self, entity: Entity<C>, index: usize, change: u8) {
        for watch in &self.wiring.columns[index].watches {
            if watch.holds(&self.storage, entity.slot()) {
                collect(&mut self.collectors, watch, entity, change);
            }
        }
    }

    /// The event of a change to the component at `index`. The value it displaced is in the column's hand.
    pub(super) fn event(&self, entity: Entity<C>, index: usize) -> Event<'_, C> {
        Event {
            previous: self.storage.held(index),
            current: self.storage.value(index, entity.slot()),
            ..Event::of(entity)
        }
    }

    pub(super) fn tell_handlers(&self, entity: Entity<C>, index: usize, effect: Effect) {
        self.tell_handlers_of(self.event(entity, index), index, effect);
    }

    pub(super) fn tell_handlers_of(&self, event: Event<'_, C>, index: usize, effect: Effect) {
        for watch in self.wiring.columns[index].watches.iter().filter(|watch| watch.has_handlers) {
            self.fire_group(watch.group, self.group_change(watch, event.entity.slot(), index, effect), event);
        }
        self.fire_entity(event, effect);
    }

    pub(super) fn fire_group(&self, group: u32, change: u8, event: Event<'_, C>) {
        let kinds: &[Kind] = match change {
            ENTERED => &[Kind::Added, Kind::Entered],
            UPDATED => &[Kind::Removed, Kind::Added, Kind::Updated],
            LEFT => &[Kind::Removed, Kind::Left],
            _ => return,
        };
        let (handlers, event) =
            (self.handlers.of(Topic::Group(group)), Event { group: Some(self.groups.handle(group)), ..event });
        kinds.iter().for_each(|&kind| self.fire(handlers, kind, event));
    }

    pub(super) fn handlers_of(&self, entity: Entity<C>) -> &[Handler<C>] {
        let watched = self.alert & ENTITY_HANDLERS != 0 && self.attached.contains(entity.slot());
        if watched { self.handlers.of(Topic::Slot(entity.raw.slot)) } else { &[] }
    }

    pub(super) fn fire_entity(&self, event: Event<'_, C>, effect: Effect) {
        let kind = match effect {
            Effect::Gained => Kind::Added,
            Effect::Updated => Kind::Updated,
            Effect::Lost => Kind::Removed,
        };
        self.fire(self.handlers_of(event.entity), kind, event);
    }
}
