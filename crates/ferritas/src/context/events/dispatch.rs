//! Which handlers hear of a change, and in which order.

use super::event::{Kind, RawEvent};
use super::handler::Handlers;
use crate::context::untyped::Core;
use crate::context::write::{Call, Operation};
use crate::matching::RawGroup;
use crate::observe::{ENTERED, Effect, LEFT, Topic, UPDATED, Write};
use crate::schema::{ComponentRef, RawEntity};
use crate::storage::Slot;
use crate::util::platform::get_mut;

/// The handlers, apart from the context that they are shown.
struct Dispatch<'a> {
    handlers: &'a mut Handlers,
    core: &'a Core,
}

impl Call<'_> {
    #[inline(always)]
    fn dispatch(&mut self, fire: impl FnOnce(&mut Dispatch<'_>)) {
        if let Some(mut handlers) = get_mut(&mut self.core.handlers).take_if(|handlers| !handlers.is_empty()) {
            fire(&mut Dispatch { handlers: &mut handlers, core: self.core });
            *get_mut(&mut self.core.handlers) = Some(handlers);
        }
    }

    pub(in crate::context) fn tell_handlers(&mut self, operation: Operation, writes: &[Write]) {
        self.dispatch(|dispatch| match operation.effect() {
            Some(Effect::Spawned) => dispatch.spawned(writes),
            Some(Effect::Dying) => dispatch.list_crossed(writes, Effect::Dying),
            Some(effect) => dispatch.changed(operation, effect, writes),
            None if operation == Operation::Strip => dispatch.stripped(writes[0]),
            None => {}
        });
    }

    /// As [`tell_handlers`](Self::tell_handlers), for one value. Its predecessor, if any, is `previous` or else staged.
    #[inline(always)]
    pub(in crate::context) fn tell_handlers_of(
        &mut self,
        effect: Effect,
        slot: Slot,
        column: usize,
        previous: Option<ComponentRef<'_>>,
    ) {
        self.dispatch(
            #[inline(always)]
            |dispatch| {
                let previous = previous.or_else(|| dispatch.core.storage.staged(column));
                dispatch.changed_at(effect, slot, column, previous);
            },
        );
    }

    /// Tells of the targets whose sources have changed. Only the group of such a trigger hears, and of no value.
    #[inline]
    pub(in crate::context) fn tell_of_sources(&mut self) {
        if !self.core.scratch.untold.is_empty() {
            self.dispatch(|dispatch| dispatch.sources_changed());
            self.core.scratch.untold.clear();
        }
    }

    pub(in crate::context) fn tell_of_destroying(&mut self, entity: RawEntity) {
        self.dispatch(|dispatch| dispatch.tell_context(Kind::Destroying, RawEvent::of(entity)));
    }

    /// Also ends the subscriptions of the entity, which was in `slot`.
    pub(in crate::context) fn tell_of_destroyed(&mut self, entity: RawEntity, slot: Slot) {
        self.dispatch(|dispatch| {
            dispatch.tell_context(Kind::Destroyed, RawEvent::of(entity));
            dispatch.tell_entity(Kind::Destroyed, slot, &RawEvent::of(entity));
        });
        self.core.detach(entity, slot);
        if self.core.handlers_mut().watch_context() && self.core.owners(entity).len() == 0 {
            self.tell_of_released(entity);
        }
    }

    pub(in crate::context) fn tell_of_released(&mut self, entity: RawEntity) {
        self.dispatch(|dispatch| dispatch.tell_context(Kind::Released, RawEvent::of(entity)));
    }

    pub(in crate::context) fn tell_of_group(&mut self, group: RawGroup) {
        let event = RawEvent { group: Some(group), ..RawEvent::of(RawEntity::DANGLING) };
        self.dispatch(|dispatch| dispatch.tell_context(Kind::GroupCreated, event));
    }
}

impl<'a> Dispatch<'a> {
    /// The event of a change to one component. Existence has no values.
    #[inline(always)]
    fn event<'e>(&self, slot: Slot, column: usize, previous: Option<ComponentRef<'e>>) -> RawEvent<'e>
    where
        'a: 'e,
    {
        let storage = &self.core.storage;
        let current = if column == self.core.observers.existence() { None } else { storage.value(column, slot) };
        RawEvent { entity: storage.slots.entity(slot), group: None, previous, current }
    }

    fn tell_context(&mut self, kind: Kind, event: RawEvent<'_>) {
        self.handlers.fire(self.core, Topic::Context, kind.bit(), &event);
    }

    #[inline(always)]
    fn tell_group(&mut self, group: u32, change: u8, event: &mut RawEvent<'_>) {
        let kinds = match change {
            ENTERED => Kind::Added.bit() | Kind::Entered.bit(),
            UPDATED => Kind::Removed.bit() | Kind::Added.bit() | Kind::Updated.bit(),
            _ => Kind::Removed.bit() | Kind::Left.bit(),
        };
        event.group = Some(self.core.groups.handle(group));
        self.handlers.fire(self.core, Topic::Group(group), kinds, event);
        event.group = None;
    }

    #[inline(always)]
    fn tell_entity(&mut self, kind: Kind, slot: Slot, event: &RawEvent<'_>) {
        if self.core.with_entity_handlers(slot.block()) & slot.bit() != 0 {
            self.handlers.fire(self.core, Topic::Entity(event.entity), kind.bit(), event);
        }
    }

    fn changed(&mut self, operation: Operation, effect: Effect, writes: &[Write]) {
        let (core, storage) = (self.core, &self.core.storage);
        for (position, &Write { column, block, mask }) in writes.iter().enumerate() {
            let has_routes = !core.observers.handler_routes(column, effect).is_empty();
            for slot in Slot::each(block, if has_routes { mask } else { mask & core.with_entity_handlers(block) }) {
                let previous = match operation {
                    Operation::Edit => None,
                    Operation::Swap => storage.value(column, writes[1 - position].slot()),
                    _ => storage.staged(column),
                };
                self.changed_at(effect, slot, column, previous);
            }
        }
    }

    #[inline(always)]
    fn changed_at(&mut self, effect: Effect, slot: Slot, column: usize, previous: Option<ComponentRef<'_>>) {
        let (core, mut event) = (self.core, self.event(slot, column, previous));
        for route in core.observers.handler_routes(column, effect) {
            if route.select(&core.storage, slot.block(), slot.bit()) != 0 {
                self.tell_group(route.group, route.change, &mut event);
            }
        }
        let kind = match effect {
            Effect::Gained => Kind::Added,
            Effect::Lost => Kind::Removed,
            _ => Kind::Updated,
        };
        self.tell_entity(kind, slot, &event);
    }

    fn sources_changed(&mut self) {
        let (core, storage) = (self.core, &self.core.storage);
        for &(write, effect) in &core.scratch.untold {
            let routes = core.observers.handler_routes(write.column, effect).iter();
            for route in routes.filter(|route| route.select(storage, write.block, write.mask) != 0) {
                self.tell_group(route.group, route.change, &mut RawEvent::of(storage.slots.entity(write.slot())));
            }
        }
    }

    /// Lists the groups with handlers that hold the entity whose columns are in `writes`.
    fn list_crossed(&mut self, writes: &[Write], effect: Effect) {
        let crossed = &mut self.handlers.crossed;
        crossed.clear();
        for &Write { column, block, mask } in writes {
            let routes = self.core.observers.handler_routes(column, effect).iter();
            for route in routes.filter(|route| route.select(&self.core.storage, block, mask) != 0) {
                match crossed.binary_search_by_key(&route.group, |entry| entry.0) {
                    Ok(position) => crossed[position].1 = column,
                    Err(position) => crossed.insert(position, (route.group, column)),
                }
            }
        }
    }

    fn spawned(&mut self, writes: &[Write]) {
        let slot = writes[0].slot();
        self.list_crossed(writes, Effect::Spawned);
        self.tell_context(Kind::Created, RawEvent::of(self.core.storage.slots.entity(slot)));
        for position in 0..self.handlers.crossed.len() {
            let (group, column) = self.handlers.crossed[position];
            self.tell_group(group, ENTERED, &mut self.event(slot, column, None));
        }
    }

    /// A dying entity leaves a group at the first removal after which it does not match. Its existence goes last.
    fn stripped(&mut self, write: Write) {
        let (core, slot, is_last) = (self.core, write.slot(), write.column == self.core.observers.existence());
        let mut event = self.event(slot, write.column, if is_last { None } else { core.storage.staged(write.column) });
        let mut leaving = core::mem::take(&mut self.handlers.crossed);
        leaving.retain(|&(group, _)| {
            let stays = !is_last && core.groups.pattern(group).matches(&core.storage, slot);
            if !stays {
                self.tell_group(group, LEFT, &mut event);
            }
            stays
        });
        self.handlers.crossed = leaving;
        if !is_last {
            self.tell_entity(Kind::Removed, slot, &event);
        }
    }
}
