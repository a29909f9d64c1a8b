//! Destroying entities.

use super::Context;
use super::announce::Effect;
use super::wiring::COLLECTED;
use crate::collector::LEFT;
use crate::component::Cleanup;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::event::{Event, Kind, Topic};
use crate::group::Selection;
use crate::matcher::Matcher;
use crate::storage::Schema;

impl<C: Schema> Context<C> {
    /// Destroys `entity`: its components are removed in declared order, and it enters no group meanwhile.
    ///
    /// # Panics
    ///
    /// If it is dead already.
    #[inline(always)]
    #[track_caller]
    pub fn destroy(&mut self, entity: Entity<C>) {
        self.try_destroy(entity).or_panic();
    }

    /// Like [`destroy`](Self::destroy), but returns the error.
    #[inline(always)]
    pub fn try_destroy(&mut self, entity: Entity<C>) -> Result<(), Error> {
        if self.contains(entity) && self.destroy_directly(entity.slot()) {
            Ok(())
        } else {
            self.destroy_in_general(entity)
        }
    }

    /// Returns false, and does nothing, if anybody must hear of it or a value needs more than its bit cleared.
    #[inline(always)]
    fn destroy_directly(&mut self, slot: usize) -> bool {
        let done =
            self.alert | self.lifecycle == 0 && !self.attached.contains(slot) && self.storage.destroy_plain(slot);
        if done {
            self.collectors.vacate(slot);
        }
        done
    }

    #[inline(never)]
    fn destroy_in_general(&mut self, entity: Entity<C>) -> Result<(), Error> {
        self.catch_up()?;
        self.expect_alive(entity, "destroy")?;
        self.dismantle(entity);
        self.finish()
    }

    fn dismantle(&mut self, entity: Entity<C>) {
        let slot = entity.slot();
        if self.lifecycle != 0 {
            self.fire_context(Kind::Destroying, Event::of(entity));
        }
        self.drop_all_held();
        let mut components = std::mem::take(&mut self.scratch.components);
        components.extend(self.storage.components_of(slot));
        // Membership is settled before the first removal, so that losing a component enters no group.
        let mut leaving = self.collect_memberships(entity, components.iter().copied(), LEFT);
        self.storage.slots.hide(slot);
        self.destroying = true;
        for index in components.drain(..) {
            self.strip(entity, index, &mut leaving);
        }
        leaving.iter().for_each(|&(group, _)| self.fire_group(group, LEFT, Event::of(entity)));
        self.unindex(slot, None);
        self.destroying = false;
        (self.scratch.components, self.scratch.groups) = (components, leaving);
        if self.attached.contains(slot) {
            self.names.remove(&entity.raw.slot);
        }
        self.storage.release(slot);
        self.collectors.vacate(slot);
        self.announce_end(entity);
    }

    /// Removes one component of a dying entity. `leaving` lists the groups with handlers that it has yet to leave.
    fn strip(&mut self, entity: Entity<C>, index: usize, leaving: &mut Vec<(u32, Option<usize>)>) {
        let slot = entity.slot();
        if self.storage.column(index).watch | self.alert <= COLLECTED {
            self.fault.catch(|| self.storage.discard(index, slot));
            return;
        }
        self.drop_held(index);
        self.guarded(|this| this.keep(entity, index, true));
        self.storage.lift(index, slot);
        self.unindex(slot, Some(index));
        leaving.retain(|&(group, _)| {
            let stays = self.groups.pattern(group).matches(&self.storage, slot);
            if !stays {
                self.fire_group(group, LEFT, self.event(entity, index));
            }
            stays
        });
        self.fire_entity(self.event(entity, index), Effect::Lost);
        self.dispose(entity, index);
    }

    /// Takes `slot` out of the indices that depend on a component, or of those that cover every entity.
    fn unindex(&mut self, slot: usize, component: Option<usize>) {
        for &position in &component.map_or(&self.wiring.of_all, |index| &self.wiring.columns[index]).indices {
            let table = &mut self.indices[position].table;
            table.remove(slot);
            self.fault.catch(|| table.tidy());
        }
    }

    fn announce_end(&mut self, entity: Entity<C>) {
        if self.lifecycle != 0 {
            self.fire_context(Kind::Destroyed, Event::of(entity));
        }
        self.fire(self.handlers_of(entity), Kind::Destroyed, Event::of(entity));
        self.detach(entity.slot());
        if self.lifecycle != 0 && self.owners(entity).len() == 0 {
            self.fire_context(Kind::Released, Event::of(entity));
        }
    }

    /// Ends the handlers and the listeners of the entity that was in `slot`.
    pub(crate) fn detach(&mut self, slot: usize) {
        if self.attached.remove(slot) {
            let topic = Topic::Slot(slot as u32);
            self.handlers.of(topic).iter().for_each(|handler| handler.token.expire());
            self.drop_ended_handlers(topic);
            self.listeners.end_slot(slot, &self.fault);
        }
    }

    /// Applies `action` to the present members of a selection. The caller goes on to `finish`.
    fn for_members<'s>(
        &mut self,
        selection: impl Selection<'s, C>,
        action: impl FnMut(&mut Self, Entity<C>),
    ) -> Result<(), Error> {
        self.catch_up()?;
        self.walk(selection, action);
        Ok(())
    }

    fn destroy_now(&mut self, entity: Entity<C>) {
        if !self.destroy_directly(entity.slot()) {
            self.dismantle(entity);
        }
    }

    /// Destroys every member of a group or a matcher. Edits that handlers queue run after the last.
    #[track_caller]
    pub fn destroy_members<'s>(&mut self, selection: impl Selection<'s, C>) {
        self.try_destroy_members(selection).or_panic();
    }

    /// Like [`destroy_members`](Self::destroy_members), but returns the error if a queued edit is refused.
    #[track_caller]
    pub fn try_destroy_members<'s>(&mut self, selection: impl Selection<'s, C>) -> Result<(), Error> {
        self.for_members(selection, Self::destroy_now)?;
        self.finish()
    }

    /// Destroys every entity. Creation indices go on counting.
    #[track_caller]
    pub fn destroy_all(&mut self) {
        self.try_destroy_all().or_panic();
    }

    /// Like [`destroy_all`](Self::destroy_all), but returns the error if a queued edit is refused.
    pub fn try_destroy_all(&mut self) -> Result<(), Error> {
        self.try_destroy_members(&Matcher::all_of::<()>())
    }

    /// Destroys every entity, with the usual events, and restarts the creation index.
    ///
    /// Groups, indices, collectors and the handlers of the context and its groups stay. Old handles stay dead.
    #[track_caller]
    pub fn reset(&mut self) {
        self.try_reset().or_panic();
    }

    /// Like [`reset`](Self::reset), but returns the error if a queued edit is refused.
    pub fn try_reset(&mut self) -> Result<(), Error> {
        self.for_members(&Matcher::all_of::<()>(), Self::destroy_now)?;
        self.storage.slots.restart_creation_index();
        self.finish()
    }

    /// Does what the `cleanup` attributes of the components ask for, in declared order.
    pub(super) fn clean_up(&mut self) -> Result<(), Error> {
        for position in 0..self.wiring.cleanups.len() {
            let index = self.wiring.cleanups[position];
            self.for_members(&Matcher::from_indices(&[index], &[], &[]), |this, entity| {
                if C::components()[index].cleanup == Cleanup::Destroy {
                    this.destroy_now(entity);
                } else {
                    this.remove_now(entity, index);
                }
            })?;
            self.finish()?;
        }
        Ok(())
    }

    fn remove_now(&mut self, entity: Entity<C>, index: usize) {
        if self.storage.column(index).watch | self.alert <= COLLECTED {
            self.fault.catch(|| self.storage.discard(index, entity.slot()));
            self.tell_collectors(entity, index, Effect::Lost);
        } else {
            self.drop_held(index);
            // The entity is alive and has the component, and nothing else refuses a removal.
            _ = self.change(entity, index, super::refusal::Verb::Remove);
        }
    }
}
