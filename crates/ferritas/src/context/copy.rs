//! Copying components from one entity to another or to a new one.

use std::fmt;

use super::Context;
use super::change::Prospect;
use super::refusal::Verb;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, OrPanic};
use crate::pattern::{IndexSet, insert};
use crate::storage::Schema;
use crate::terms::ComponentList;

/// A copy of an entity's components, about to be made; see [`Context::copy_of`].
#[must_use = "end with `spawn` or `to` to make the copy"]
pub struct CopyComponents<'a, C: Schema> {
    context: &'a mut Context<C>,
    source: Entity<C>,
    only: Option<IndexSet>,
    except: IndexSet,
    verb: Verb,
}

impl<C: Schema> Context<C> {
    /// Starts to copy the components of `source`, but for the transient ones.
    ///
    /// The copy is refused as a whole if the source is dead, or if a component is not `Clone`, is unique,
    /// or is a primary key.
    pub fn copy_of(&mut self, source: Entity<C>) -> CopyComponents<'_, C> {
        CopyComponents { context: self, source, only: None, except: IndexSet::new(), verb: Verb::Add }
    }
}

impl<C: Schema> CopyComponents<'_, C> {
    /// Copies only those of `L` that the source has, transient or not.
    pub fn only<L: ComponentList<C>>(mut self) -> Self {
        let only = self.only.get_or_insert_default();
        L::each(&mut |index| insert(only, index));
        self
    }

    /// Leaves out the components of `L`.
    pub fn except<L: ComponentList<C>>(mut self) -> Self {
        L::each(&mut |index| insert(&mut self.except, index));
        self
    }

    /// Replaces the components that the target has, which otherwise is refused.
    pub fn overwrite(self) -> Self {
        Self { verb: Verb::Replace, ..self }
    }

    /// Spawns an entity with the copies.
    #[track_caller]
    pub fn spawn(self) -> Entity<C> {
        self.try_spawn().or_panic()
    }

    /// Like [`spawn`](Self::spawn), but returns the error.
    pub fn try_spawn(self) -> Result<Entity<C>, Error> {
        self.run(Context::spawn_held, Entity::DANGLING)
    }

    /// Gives the copies to `target`, one after the other in declared order.
    #[track_caller]
    pub fn to(self, target: Entity<C>) {
        self.try_to(target).or_panic();
    }

    /// Like [`to`](Self::to), but returns the error.
    pub fn try_to(self, target: Entity<C>) -> Result<(), Error> {
        let verb = self.verb;
        self.run(|context| context.give_held(target, verb), ())
    }

    /// `interrupted` stands in for the result while a panic is held back.
    fn run<R>(self, use_copies: impl FnOnce(&mut Context<C>) -> Result<R, Error>, interrupted: R) -> Result<R, Error> {
        let Self { context, source, only, except, .. } = self;
        context.catch_up()?;
        context.expect_alive(source, "copy")?;
        let wanted = |index: usize| {
            let listed = only.as_ref().map(|only| only.contains(&(index as u16)));
            listed.unwrap_or(!C::components()[index].is_transient()) && !except.contains(&(index as u16))
        };
        let outcome = context.guarded(|context| context.hold_clones(source, wanted).and_then(|()| use_copies(context)));
        context.drop_all_held();
        context.tidy_indices();
        context.finish().and(outcome.unwrap_or(Ok(interrupted)))
    }
}

impl<C: Schema> Context<C> {
    fn hold_clones(&mut self, source: Entity<C>, wanted: impl Fn(usize) -> bool) -> Result<(), Error> {
        self.drop_all_held();
        let mut from = 0;
        while let Some(index) = self.storage.next_component(source.slot(), from) {
            from = index + 1;
            if wanted(index) {
                if !self.storage.hold_clone(index, source.slot()) {
                    let name = C::components()[index].name();
                    let message = format!(
                        "cannot copy {name} of {}: it is not `Clone`. Derive `Clone`, or leave it out with `except`.",
                        self.describe(source)
                    );
                    return Err(Error::new(ErrorKind::NotCloneable, message).about(name));
                }
                self.scratch.components.push(index);
            }
        }
        Ok(())
    }

    fn give_held(&mut self, target: Entity<C>, verb: Verb) -> Result<(), Error> {
        self.expect_alive(target, "copy components to")?;
        let components: smallvec::SmallVec<[usize; 32]> = self.scratch.components[..].into();
        if let Some(&index) =
            components.iter().find(|&&index| verb == Verb::Add && self.storage.has(index, target.slot()))
        {
            let why = "it already has one. Ask the copy to `overwrite`.";
            return Err(self.refuse(ErrorKind::AlreadyPresent, verb, index, Some(target), why));
        }
        self.prepare(Prospect { entity: Some(target.raw), changed: &components, verb })?;
        self.tidy_indices();
        components.into_iter().try_for_each(|index| self.change(target, index, verb))
    }
}

impl<C: Schema> fmt::Debug for CopyComponents<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CopyComponents").field("source", &self.source).finish_non_exhaustive()
    }
}
