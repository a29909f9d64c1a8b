//! Copying components from one entity to another or to a new one.

use core::fmt;

use super::Context;
use super::refusal::Verb;
use super::untyped::Core;
use super::write::{Call, Change, Operation};
use crate::matching::{ColumnSet, insert};
use crate::schema::{ComponentList, Entity, Error, ErrorKind, OrPanic, RawEntity, Schema};
use crate::util::prelude::*;

/// A copy of an entity's components, about to be made; see [`Context::copy_of`].
#[must_use = "end with `spawn` or `to` to make the copy"]
pub struct CopyComponents<'a, C: Schema> {
    context: &'a mut Context<C>,
    copy: Copying,
}

impl<C: Schema> Context<C> {
    /// Starts to copy the components of `source`, but for the transient ones.
    ///
    /// The copy is refused as a whole if the source is dead, or if a component is not `Clone`, is unique,
    /// or is a primary key.
    pub fn copy_of(&mut self, source: Entity<C>) -> CopyComponents<'_, C> {
        let copy = Copying { source: source.raw, only: None, except: ColumnSet::new(), verb: Verb::Add };
        CopyComponents { context: self, copy }
    }
}

impl<C: Schema> CopyComponents<'_, C> {
    /// Copies only those of `L` that the source has, transient or not.
    pub fn only<L: ComponentList<C>>(mut self) -> Self {
        let only = self.copy.only.get_or_insert_default();
        L::each(&mut |index| insert(only, index));
        self
    }

    /// Leaves out the components of `L`.
    pub fn except<L: ComponentList<C>>(mut self) -> Self {
        L::each(&mut |index| insert(&mut self.copy.except, index));
        self
    }

    /// Replaces the components that the target has, which otherwise is refused.
    pub fn overwrite(mut self) -> Self {
        self.copy.verb = Verb::Replace;
        self
    }

    /// Spawns an entity with the copies.
    #[track_caller]
    pub fn spawn(self) -> Entity<C> {
        self.try_spawn().or_panic()
    }

    /// Like [`spawn`](Self::spawn), but returns the error.
    pub fn try_spawn(self) -> Result<Entity<C>, Error> {
        self.copy.make(&mut self.context.core, None).map(RawEntity::typed)
    }

    /// Gives the copies to `target`, one after the other in declared order.
    #[track_caller]
    pub fn to(self, target: Entity<C>) {
        self.try_to(target).or_panic();
    }

    /// Like [`to`](Self::to), but returns the error.
    pub fn try_to(self, target: Entity<C>) -> Result<(), Error> {
        self.copy.make(&mut self.context.core, Some(target.raw)).map(drop)
    }
}

impl<C: Schema> fmt::Debug for CopyComponents<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CopyComponents").field("source", &self.copy.source.typed::<C>()).finish_non_exhaustive()
    }
}

/// What to copy.
struct Copying {
    source: RawEntity,
    only: Option<ColumnSet>,
    except: ColumnSet,
    verb: Verb,
}

impl Copying {
    /// Gives the copies to `target`, or spawns an entity for them. Returns that entity.
    fn make(&self, core: &mut Core, target: Option<RawEntity>) -> Result<RawEntity, Error> {
        core.call(|call| {
            call.core.unstage_all();
            let outcome = call.guarded(|call| {
                self.stage(call.core)?;
                match target {
                    Some(target) => self.give(call, target).map(|()| target),
                    None => call.spawn_staged(),
                }
            });
            call.core.unstage_all();
            call.end_checks();
            outcome.unwrap_or(Ok(RawEntity::DANGLING))
        })
    }

    fn stage(&self, core: &mut Core) -> Result<(), Error> {
        let slot = core.expect_alive(self.source, "copy")?;
        let mut from = 0;
        while let Some(column) = core.storage.next_component(slot, from) {
            from = column + 1;
            let info = &core.schema().components[column];
            let listed = self.only.as_ref().map(|only| only.contains(&(column as u16)));
            if !listed.unwrap_or(!info.is_transient()) || self.except.contains(&(column as u16)) {
                continue;
            }
            if !core.storage.stage_clone(column, slot) {
                let message = format!(
                    "cannot copy {} of {}: it is not `Clone`. Derive `Clone`, or leave it out with `except`.",
                    info.name(),
                    core.describe(self.source)
                );
                return Err(Error::new(ErrorKind::NotCloneable, message).about(info.name()));
            }
            core.scratch.staged.push(column);
        }
        Ok(())
    }

    fn give(&self, call: &mut Call<'_>, target: RawEntity) -> Result<(), Error> {
        let (slot, verb) = (call.core.expect_alive(target, "copy components to")?, self.verb);
        let columns: smallvec::SmallVec<[usize; 32]> = call.core.scratch.staged[..].into();
        if let Some(&column) = columns.iter().find(|&&column| verb == Verb::Add && call.core.storage.has(column, slot))
        {
            let why = "it already has one. Ask the copy to `overwrite`.";
            return Err(call.core.refuse(ErrorKind::AlreadyPresent, verb, column, Some(target), why));
        }
        let change = Change { operation: Operation::Replace, slots: &[slot], columns: &columns, verb };
        call.check_links(change)?;
        call.check(change)?;
        call.end_checks();
        columns.into_iter().try_for_each(|column| call.set_component(target, column, verb))
    }
}
