//! Spawning and destroying, on the general path.

use smallvec::SmallVec;

use super::call::Call;
use super::change::{Change, Operation};
use super::path::Path;
use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::matching::Pattern;
use crate::observe::{Effect, Write};
use crate::schema::{Cleanup, Error, ErrorKind, RawEntity};
use crate::storage::{Slot, Source};

impl Call<'_> {
    fn with_spawn<R>(&mut self, action: impl FnOnce(&mut Self, Change<'_>) -> R) -> R {
        let mut columns = core::mem::take(&mut self.core.scratch.columns);
        columns.clear();
        columns.push(self.core.observers.existence());
        columns.extend_from_slice(&self.core.scratch.staged);
        let result =
            action(self, Change { operation: Operation::Spawn, slots: &[], columns: &columns, verb: Verb::Add });
        self.core.scratch.columns = columns;
        result
    }

    /// Spawns an entity with what is [staged](Core::stage_for_spawn). The handle dangles while a panic is held back.
    pub(in crate::context) fn spawn_staged(&mut self) -> Result<RawEntity, Error> {
        let slot = self.with_spawn(Self::apply);
        self.core.unstage_all();
        Ok(slot?.map_or(RawEntity::DANGLING, |slot| self.core.storage.slots.entity(slot)))
    }

    /// Checks that the relations among what is staged have live targets.
    pub(in crate::context) fn check_staged_links(&mut self) -> Result<(), Error> {
        self.with_spawn(|call, change| call.check_links(change))
    }

    /// Checks that what is staged could be spawned after `earlier` items of a batch, which were checked before.
    pub(in crate::context) fn check_staged(&mut self, earlier: usize) -> Result<(), Error> {
        let (components, core) = (self.core.schema().components, &mut *self.core);
        if earlier == 0 {
            core.scratch.uniques.clear();
        }
        for &column in core.scratch.staged.iter().filter(|&&column| components[column].is_unique()) {
            if core.scratch.uniques.contains(&column) {
                let why = "it is unique, and the batch has several. Spawn only one.";
                return Err(core.refuse(ErrorKind::DuplicateUnique, Verb::Add, column, None, why));
            }
            core.scratch.uniques.push(column);
        }
        self.with_spawn(Self::check)
    }

    pub(in crate::context) fn destroy(&mut self, slot: Slot) {
        if self.core.destroy_directly(slot) {
            return;
        }
        self.tell_of_destroying(self.core.storage.slots.entity(slot));
        self.release_sources(slot);
        self.dismantle(slot);
    }

    /// Removes the components of an entity that has no sources left, and frees its slot.
    pub(in crate::context) fn dismantle(&mut self, slot: Slot) {
        let (entity, existence) = (self.core.storage.slots.entity(slot), self.core.observers.existence());
        let mut writes = SmallVec::<[Write; 16]>::new();
        writes.push(Write::one(existence, slot));
        self.core.storage.components_of(slot).for_each(|column| writes.push(Write::one(column, slot)));
        // It leaves its groups before the first removal, so that losing a component enters no group.
        self.notify(Operation::Destroy, &writes);
        self.core.storage.slots.hide(slot);
        // A handler may have read a cache while the entity was still in it.
        if !self.core.observers.caches().is_empty() {
            writes.iter().for_each(|it| self.core.observers.mark_caches(it.column, [(it.block, it.mask)].into_iter()));
        }
        let in_cascade = core::mem::replace(&mut self.core.destroying, true);
        writes[1..].iter().for_each(|write| self.strip(slot, write.column));
        if self.core.path(self.core.lifecycle, || false) == Path::General {
            self.apply_strip(slot, existence);
        }
        let core = &mut *self.core;
        core.destroying = in_cascade;
        if core.attached.contains(slot.index()) {
            core.retire_name(entity);
        }
        core.storage.release(slot);
        core.observers.collectors.vacate(slot, &core.storage.slots);
        self.tell_of_destroyed(entity, slot);
    }

    /// Removes one component of a dying entity.
    pub(in crate::context) fn strip(&mut self, slot: Slot, column: usize) {
        let core = &mut *self.core;
        let kept_for_timeline = core.graveyard.is_open() && core.schema().components[column].is_transient();
        if kept_for_timeline || core.path_at(core.storage.column(column).watch, slot) == Path::General {
            core.unstage(column);
            self.apply_strip(slot, column);
            self.core.dispose_of_removed(slot, column);
        } else {
            core.panic.catch(|| core.storage.discard(column, slot));
        }
    }

    fn apply_strip(&mut self, slot: Slot, column: usize) {
        // Leaving an index is never refused.
        _ = self.apply(Change { operation: Operation::Strip, slots: &[slot], columns: &[column], verb: Verb::Remove });
    }

    /// Applies `action` to each present member of `pattern` that is still alive by then.
    fn for_members(&mut self, pattern: &Pattern, action: &mut dyn FnMut(&mut Self, Slot)) {
        let members = self.core.begin_walk(pattern);
        for &entity in &members {
            if let Some(slot) = self.core.storage.slots.find(entity) {
                action(self, slot);
            }
        }
        self.core.end_walk(members);
    }

    /// Removes a component that the entity in `slot` has.
    fn remove_at(&mut self, slot: Slot, column: usize) {
        let core = &mut *self.core;
        let entity = core.storage.slots.entity(slot);
        if core.path_at(core.storage.column(column).watch, slot) == Path::General {
            // Nothing refuses the removal of a component that is there.
            _ = self.set_component(entity, column, Verb::Remove);
        } else {
            core.panic.catch(|| core.storage.discard(column, slot));
            core.observers.record(&core.storage, entity, slot, column, Effect::Lost);
        }
    }
}

impl Core {
    /// Must come before anything is staged, and the context must stay borrowed until the spawn.
    #[inline]
    pub(crate) fn begin_spawn(&mut self) -> Result<(), Error> {
        self.catch_up()?;
        if !self.scratch.staged.is_empty() {
            self.cancel_spawn();
        }
        Ok(())
    }

    pub(crate) fn cancel_spawn(&mut self) {
        while let Some(column) = self.scratch.staged.pop() {
            self.storage.unstage(column);
        }
    }

    /// Stages a component of the next entity, in place of an earlier one of its type.
    pub(crate) fn stage_for_spawn(&mut self, column: usize, value: &mut dyn Source) {
        if !self.scratch.staged.contains(&column) {
            self.scratch.staged.push(column);
        }
        assert!(self.storage.stage(column, value), "a value is staged in its own column");
    }

    /// Drops what was staged for an entity that has not come to be.
    pub(in crate::context) fn unstage_all(&mut self) {
        while let Some(column) = self.scratch.staged.pop() {
            self.unstage(column);
        }
    }

    /// Spawns an entity with what has been staged since [`begin_spawn`](Self::begin_spawn).
    pub(in crate::context) fn end_spawn(&mut self) -> Result<RawEntity, Error> {
        self.resume_call(|call| call.spawn_staged())
    }

    /// Returns false, and does nothing, if anybody must hear of it or a value needs more than its bit cleared.
    #[inline(always)]
    pub(in crate::context) fn destroy_directly(&mut self, slot: Slot) -> bool {
        let done = (self.lifecycle | self.alert == 0 || self.path(self.lifecycle, || false) == Path::Direct)
            && !self.attached.contains(slot.index())
            && self.storage.destroy_plain(slot);
        if done {
            self.observers.collectors.vacate(slot, &self.storage.slots);
        }
        done
    }

    pub(in crate::context) fn destroy(&mut self, entity: RawEntity) -> Result<(), Error> {
        self.call(|call| call.core.expect_alive(entity, "destroy").map(|slot| call.destroy(slot)))
    }

    pub(in crate::context) fn destroy_members(&mut self, pattern: &Pattern) -> Result<(), Error> {
        self.call(|call| {
            call.for_members(pattern, &mut Call::destroy);
            Ok(())
        })
    }

    pub(in crate::context) fn reset(&mut self) -> Result<(), Error> {
        self.call(|call| {
            call.for_members(&Pattern::default(), &mut Call::destroy);
            call.core.storage.slots.restart_creation_index();
            Ok(())
        })
    }

    /// Does what the `cleanup` attributes of the components ask for, in declared order.
    pub(in crate::context) fn clean_up(&mut self) -> Result<(), Error> {
        for position in 0..self.cleanups.len() {
            let column = self.cleanups[position];
            self.catch_up()?;
            if self.storage.column(column).blocks().next().is_none() {
                continue;
            }
            let destroys = self.schema().components[column].cleanup == Cleanup::Destroy;
            self.call(|call| {
                let mut clean = |call: &mut Call<'_>, slot| {
                    if destroys { call.destroy(slot) } else { call.remove_at(slot, column) }
                };
                call.for_members(&Pattern::having(column), &mut clean);
                Ok(())
            })?;
        }
        Ok(())
    }
}
