//! Spawning entities whose components are known only at run time, and that may point to each other.

use super::call::Call;
use super::change::{Change, Operation};
use super::path::Path;
use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::observe::Write;
use crate::schema::{Error, ErrorKind, RawEntity, ShapeKey};
use crate::storage::{ErasedVec, PlainRow, Slot};
use crate::util::prelude::*;

/// The buffers of a larger spawn are not kept for the next.
const KEPT_VALUES: usize = 4096;

/// Entities that are spawned as one change.
pub(crate) trait Plan {
    fn count(&self) -> usize;

    /// Stages the components of one entity. For the handles of the others, they hold
    /// [placeholders](RawEntity::placeholder).
    fn stage(&mut self, number: usize, core: &mut Core);

    /// Puts the true handles in what `stage` made, which is staged again.
    fn link(&mut self, number: usize, entities: &[RawEntity], core: &mut Core);

    /// Orders the sources of relations, once all entities are there.
    fn arrange(&self, entities: &[RawEntity], core: &mut Core);
}

/// The entities of a plan, between its steps.
#[derive(Default)]
pub(in crate::context) struct Unborn {
    /// The values of each column.
    values: Vec<ErasedVec>,
    /// The columns of each entity in turn, starting with existence; and where those of each end.
    columns: Vec<usize>,
    ends: Vec<usize>,
    /// The columns that are among them.
    used: Vec<usize>,
    entities: Vec<RawEntity>,
    slots: Vec<Slot>,
}

fn of_each<'a>(columns: &'a [usize], ends: &'a [usize]) -> impl Iterator<Item = &'a [usize]> {
    ends.iter().scan(0, |start, &end| Some(&columns[core::mem::replace(start, end)..end]))
}

impl Core {
    #[inline]
    pub(crate) fn is_staged_for_spawn(&self, column: usize) -> bool {
        self.scratch.staged.contains(&column)
    }

    pub(crate) fn unstage_for_spawn(&mut self, column: usize) {
        self.scratch.staged.retain(|&staged| staged != column);
        self.storage.unstage(column);
    }

    pub(crate) fn edit_for_spawn(&mut self, column: usize) -> Option<&mut dyn core::any::Any> {
        self.is_staged_for_spawn(column).then(|| self.storage.staged_mut(column))?
    }

    /// Spawns an entity with the components of `row`, if that needs no general path.
    #[inline(always)]
    pub(crate) fn spawn_row(&mut self, row: &PlainRow) -> Option<RawEntity> {
        self.spawn_row_and(row, (0, row.shape()), |_, _| {})
    }

    /// The same, with what is staged in place of those or beside them.
    pub(crate) fn spawn_staged_with_row(&mut self, row: &PlainRow) -> Option<RawEntity> {
        let (mut watch, mut shape) = (0, row.shape());
        for &column in self.scratch.staged.iter().filter(|&&column| row.columns().all(|other| other != column)) {
            watch |= self.storage.column(column).watch;
            shape = shape.with(ShapeKey::of(self.storage.column(column).info()));
        }
        self.spawn_row_and(row, (watch, shape), |core, slot| {
            while let Some(column) = core.scratch.staged.pop() {
                core.storage.store_staged(column, slot);
                // What it has displaced is `Copy`.
                core.storage.unstage(column);
            }
        })
    }

    /// `watch` is that of the components that `store_others` gives the entity, and `shape` that of all.
    #[inline(always)]
    fn spawn_row_and(
        &mut self,
        row: &PlainRow,
        (watch, shape): (u8, ShapeKey),
        store_others: impl FnOnce(&mut Self, Slot),
    ) -> Option<RawEntity> {
        let path = self.path(watch | self.storage.watch_of_row(row) | self.lifecycle, || false);
        if path == Path::General {
            return None;
        }
        let (entity, slot) = self.storage.allocate(shape);
        self.storage.insert_row(slot, row);
        store_others(self, slot);
        if path == Path::Recorded {
            self.record_spawn(entity, slot);
        }
        Some(entity)
    }

    /// Spawns all entities of a plan or none, and shows them to `spawned`. Returns the first.
    ///
    /// Observers hear of them in order, once all are there.
    pub(crate) fn spawn_together(
        &mut self,
        plan: &mut dyn Plan,
        spawned: &mut dyn FnMut(&[RawEntity]),
    ) -> Result<RawEntity, Error> {
        self.resume_call(|call| {
            let mut unborn = core::mem::take(&mut call.core.scratch.unborn);
            let checked = call.guarded(|call| call.make_values(plan, &mut unborn));
            call.end_checks();
            let outcome =
                if let Some(Ok(())) = checked { call.place(plan, &mut unborn) } else { checked.unwrap_or(Ok(())) };
            let first = unborn.entities.first().copied().unwrap_or(RawEntity::DANGLING);
            spawned(&unborn.entities);
            call.core.unstage_all();
            call.core.keep_buffers(unborn);
            outcome.map(|()| first)
        })
    }

    /// The check of links that comes with storing a value would be too late, since the entities are allocated by then.
    fn check_outside_targets(&self) -> Result<(), Error> {
        for value in self.scratch.staged.iter().filter_map(|&column| self.storage.staged(column)) {
            let mut targets = value.info().relation.into_iter().flat_map(|relation| relation.targets(value.as_any()));
            let is_dead =
                |target: &RawEntity| target.placeholder_position().is_none() && !self.storage.slots.contains(*target);
            if let Some(target) = targets.find(is_dead) {
                return Err(self.refuse(
                    ErrorKind::DeadTarget,
                    Verb::Add,
                    value.info().index(),
                    None,
                    &self.describe_dead_target(target),
                ));
            }
        }
        Ok(())
    }

    /// Destroys those that `list` finds and that are still alive at their turn, as one change. `scene` must be alive.
    pub(crate) fn unload(&mut self, scene: RawEntity, list: &dyn Fn(&Self) -> Vec<RawEntity>) -> Result<(), Error> {
        self.call(|call| {
            call.core.expect_alive(scene, "unload")?;
            call.destroy_each(&list(call.core));
            Ok(())
        })
    }

    fn keep_buffers(&mut self, mut unborn: Unborn) {
        for column in unborn.used.drain(..) {
            self.panic.catch(|| unborn.values[column].clear());
        }
        if unborn.columns.len() <= KEPT_VALUES {
            unborn.columns.clear();
            unborn.ends.clear();
            unborn.entities.clear();
            unborn.slots.clear();
            self.scratch.unborn = unborn;
        }
    }
}

impl Call<'_> {
    /// Runs the user's code and makes every check, before anything changes.
    fn make_values(&mut self, plan: &mut dyn Plan, unborn: &mut Unborn) -> Result<(), Error> {
        let components = self.core.schema().components;
        if unborn.values.is_empty() {
            unborn.values.extend(components.iter().map(ErasedVec::new));
        }
        for number in 0..plan.count() {
            plan.stage(number, self.core);
            self.core.scratch.staged.sort_unstable();
            self.core.check_outside_targets()?;
            self.check_staged(number)?;
            unborn.columns.push(self.core.observers.existence());
            for column in self.core.scratch.staged.drain(..) {
                unborn.used.extend((unborn.values[column].len() == 0).then_some(column));
                self.core.storage.move_staged_to(column, &mut unborn.values[column]);
                unborn.columns.push(column);
            }
            unborn.ends.push(unborn.columns.len());
        }
        unborn.used.iter().for_each(|&column| unborn.values[column].reverse());
        Ok(())
    }

    fn place(&mut self, plan: &mut dyn Plan, unborn: &mut Unborn) -> Result<(), Error> {
        let Unborn { values, columns, ends, entities, slots, .. } = unborn;
        for columns in of_each(columns, ends) {
            let (entity, slot) = self.core.storage.allocate(self.core.shape_of(columns));
            entities.push(entity);
            slots.push(slot);
        }
        let stored = self.guarded(|call| {
            for (number, columns) in of_each(columns, ends).enumerate() {
                for &column in &columns[1..] {
                    call.core.stage_for_spawn(column, &mut values[column]);
                }
                plan.link(number, entities, call.core);
                let change =
                    Change { operation: Operation::Spawn, slots: &slots[number..=number], columns, verb: Verb::Add };
                if call.apply(change)?.is_none() {
                    return Ok(false);
                }
                call.core.scratch.staged.clear();
            }
            plan.arrange(entities, call.core);
            Ok(true)
        });
        let mut writes = smallvec::SmallVec::<[Write; 16]>::new();
        for (columns, &slot) in of_each(columns, ends).zip(&*slots) {
            writes.clear();
            let present = columns[1..].iter().filter(|&&column| self.core.storage.has(column, slot));
            writes.extend(columns[..1].iter().chain(present).map(|&column| Write::one(column, slot)));
            self.notify(Operation::Spawn, &writes);
        }
        // Only a `Deserialize` or a key function that fails on its second run gets here. Nothing must be left of it.
        if !matches!(stored, Some(Ok(true))) {
            self.core.unstage_all();
            self.destroy_each(entities);
            entities.clear();
        }
        stored.transpose().map(drop)
    }

    fn destroy_each(&mut self, entities: &[RawEntity]) {
        for &entity in entities {
            self.core.storage.slots.find(entity).into_iter().for_each(|slot| self.destroy(slot));
        }
    }
}
