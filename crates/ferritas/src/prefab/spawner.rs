//! Spawning an instance, with overrides.

use alloc::borrow::Cow;
use alloc::sync::Arc;
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;

use smallvec::SmallVec;

use super::template::{Template, find_part};
use super::value::{PartValue, single_from};
use crate::context::{Bundle, Context, Core, Plan, split, stage};
use crate::schema::{Component, ComponentList, Entity, Error, ErrorKind, Has, OrPanic, RawEntity, Schema};
use crate::storage::ErasedVec;
use crate::util::prelude::*;

/// An instance that is about to be spawned; see [`Prefabs::build`](super::Prefabs::build). Dropping it spawns nothing.
///
/// Overrides apply in the order of their calls. A mistake in one is reported at the end.
#[must_use = "end with `spawn` to create the entities"]
pub struct Spawner<'a, C: Schema> {
    /// The root's overrides wait in its staging slots.
    context: &'a mut Context<C>,
    order: Result<Order<'a>, Error>,
}

/// A template, and how one instance differs from it.
pub(super) struct Order<'a> {
    template: Cow<'a, Arc<Template>>,
    /// The components of the template's root that are left out or overridden, unless one is staged.
    dropped: SmallVec<[usize; 4]>,
    /// The root's components that have links and were modified.
    modified: Vec<PartValue>,
    /// The overrides of the other parts.
    given: Vec<(usize, ErasedVec)>,
    /// Each part and column that was staged with placeholders, in order; and how many have been linked.
    linked: SmallVec<[(usize, usize); 16]>,
    linked_done: usize,
}

impl<'a, C: Schema> Spawner<'a, C> {
    #[inline]
    pub(super) fn new(context: &'a mut Context<C>, template: Result<Cow<'a, Arc<Template>>, Error>) -> Self {
        let order = context.core_mut().begin_spawn().and(template).map(Order::new);
        Self { context, order }
    }

    fn step(mut self, step: impl FnOnce(&mut Order<'a>, &mut Core) -> Result<(), Error>) -> Self {
        if let Ok(order) = &mut self.order
            && let Err(error) = step(order, self.context.core_mut())
        {
            self.order = Err(error);
        }
        self
    }

    /// Gives the root these components, in place of the prefab's.
    #[inline]
    pub fn with<B: Bundle<C>>(self, components: B) -> Self {
        let () = B::DISTINCT;
        stage(&mut Some(components), self.context.core_mut());
        self
    }

    /// The same for the part at `path`, such as `"turret/barrel"`.
    pub fn with_in<B: Bundle<C>>(self, path: &str, components: B) -> Self {
        let () = B::DISTINCT;
        self.step(|order, core| {
            match order.find(path)? {
                0 => stage(&mut Some(components), core),
                part => split(&mut Some(components), &mut |index, value| {
                    order.given.push((part, single_from(&C::components()[index], value)))
                }),
            }
            Ok(())
        })
    }

    /// Changes some fields of one of the root's components. Its links to parts are not yet true handles.
    pub fn modify<T: Component>(self, edit: impl FnOnce(&mut T)) -> Self
    where
        C: Has<T>,
    {
        let mut edit = Some(edit);
        let mut edit =
            |value: &mut dyn Any| edit.take().zip(value.downcast_mut()).map_or((), |(edit, value)| edit(value));
        self.step(|order, core| order.modify(core, C::INDEX, &mut edit))
    }

    /// Leaves these components off the root.
    pub fn without<L: ComponentList<C>>(self) -> Self {
        self.step(|order, core| {
            L::each(&mut |column| order.leave_out(core, column));
            Ok(())
        })
    }

    /// Creates the entities, and returns the root.
    ///
    /// # Panics
    ///
    /// If a name is unknown, a relation's target is dead, or a unique component or a primary key would be there
    /// twice. Then none is spawned.
    #[track_caller]
    pub fn spawn(self) -> Entity<C> {
        self.try_spawn().or_panic()
    }

    /// Like [`spawn`](Self::spawn), but returns the error.
    #[inline]
    pub fn try_spawn(mut self) -> Result<Entity<C>, Error> {
        spawn(&mut self.order, self.context.core_mut(), &mut |_| {}).map(RawEntity::typed)
    }

    /// Like [`spawn`](Self::spawn), but returns the parts too.
    #[track_caller]
    pub fn spawn_instance(self) -> Instance<C> {
        self.try_spawn_instance().or_panic()
    }

    /// Like [`spawn_instance`](Self::spawn_instance), but returns the error.
    pub fn try_spawn_instance(mut self) -> Result<Instance<C>, Error> {
        let template = self.order.as_ref().map_or_else(|_| Arc::default(), |order| Arc::clone(&order.template));
        let mut entities = Vec::new();
        spawn(&mut self.order, self.context.core_mut(), &mut |spawned| entities.extend(spawned))?;
        Ok(Instance { template, entities, mode: PhantomData })
    }
}

impl<C: Schema> Drop for Spawner<'_, C> {
    fn drop(&mut self) {
        self.context.core_mut().cancel_spawn();
    }
}

impl<C: Schema> fmt::Debug for Spawner<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawner").field("entities", &self.order.as_ref().map(Plan::count)).finish_non_exhaustive()
    }
}

fn spawn(
    order: &mut Result<Order<'_>, Error>,
    core: &mut Core,
    spawned: &mut dyn FnMut(&[RawEntity]),
) -> Result<RawEntity, Error> {
    match order {
        Ok(order) => order.spawn(core, spawned),
        // The spawner has a destructor, so the error cannot be moved out of it.
        Err(error) => Err(core::mem::replace(error, Error::new(error.kind(), String::new()))),
    }
}

/// Spawns an instance without overrides.
#[inline]
pub(super) fn spawn_plainly(template: &Arc<Template>, core: &mut Core) -> Result<RawEntity, Error> {
    spawn_if_only_a_row(template, core).map_or_else(|| spawn_in_general(template, core), Ok)
}

#[inline]
fn spawn_if_only_a_row(template: &Template, core: &mut Core) -> Option<RawEntity> {
    core.spawn_row(&template.quick.as_ref().filter(|quick| quick.others.is_empty())?.row)
}

fn spawn_in_general(template: &Arc<Template>, core: &mut Core) -> Result<RawEntity, Error> {
    core.begin_spawn()?;
    Order::new(Cow::Borrowed(template)).spawn(core, &mut |_| {})
}

impl<'a> Order<'a> {
    #[inline]
    fn new(template: Cow<'a, Arc<Template>>) -> Self {
        let (dropped, modified, given, linked, linked_done) = Default::default();
        Self { template, dropped, modified, given, linked, linked_done }
    }

    fn find(&self, path: &str) -> Result<usize, Error> {
        find_part(&self.template.parts, path).map_err(|reason| {
            Error::new(ErrorKind::UnknownPart, format!("cannot override a part of a prefab: {reason}"))
        })
    }

    /// What a part gets from the template, unless it is overridden.
    fn value(&self, part: usize, column: usize) -> Option<&PartValue> {
        let modified = self.modified.iter().find(|value| part == 0 && value.info().index() == column);
        modified
            .or_else(|| self.template.parts[part].get(column).filter(|_| part != 0 || !self.dropped.contains(&column)))
    }

    fn leave_out(&mut self, core: &mut Core, column: usize) {
        core.unstage_for_spawn(column);
        self.modified.retain(|value| value.info().index() != column);
        self.dropped.push(column);
    }

    fn modify(&mut self, core: &mut Core, column: usize, edit: &mut dyn FnMut(&mut dyn Any)) -> Result<(), Error> {
        if !core.is_staged_for_spawn(column) {
            let name = core.schema().components[column].name();
            let refuse =
                |kind, why: &str| Error::new(kind, format!("cannot modify {name} of an instance: {why}")).about(name);
            let value =
                self.value(0, column).ok_or_else(|| refuse(ErrorKind::Absent, "its root has none. Use `with`."))?;
            if !value.links.is_empty() {
                let value = value.modified(edit).map_err(|error| refuse(ErrorKind::NotCloneable, error.reason()))?;
                self.leave_out(core, column);
                self.modified.push(value);
                return Ok(());
            }
            value.stage(core, &RawEntity::placeholder);
        }
        core.edit_for_spawn(column).into_iter().for_each(edit);
        Ok(())
    }

    fn spawn(&mut self, core: &mut Core, spawned: &mut dyn FnMut(&[RawEntity])) -> Result<RawEntity, Error> {
        if let Some(quick) = self.template.quick.as_ref().filter(|_| self.dropped.is_empty()) {
            for value in &quick.others {
                if !core.is_staged_for_spawn(value.info().index()) {
                    value.stage(core, &RawEntity::placeholder);
                }
            }
            if let Some(entity) = core.spawn_staged_with_row(&quick.row) {
                spawned(&[entity]);
                return Ok(entity);
            }
        }
        core.spawn_together(self, spawned)
    }
}

impl Plan for Order<'_> {
    fn count(&self) -> usize {
        self.template.parts.len()
    }

    fn stage(&mut self, part: usize, core: &mut Core) {
        if part == 0 {
            // The sort is stable, so that the last override of a component is staged last.
            self.given.sort_by_key(|&(part, _)| part);
            self.given.reverse();
        }
        while let Some((_, mut value)) = self.given.pop_if(|(owner, _)| *owner == part) {
            core.stage_for_spawn(value.info().index(), &mut value);
        }
        let is_kept = |value: &&PartValue| part != 0 || !self.dropped.contains(&value.info().index());
        let modified = self.modified.iter().filter(|_| part == 0);
        for value in self.template.parts[part].values.iter().filter(is_kept).chain(modified) {
            let column = value.info().index();
            if !core.is_staged_for_spawn(column) {
                value.stage(core, &RawEntity::placeholder);
                self.linked.extend((!value.links.is_empty()).then_some((part, column)));
            }
        }
    }

    fn link(&mut self, part: usize, entities: &[RawEntity], core: &mut Core) {
        while let Some(&(_, column)) = self.linked.get(self.linked_done).filter(|(owner, _)| *owner == part) {
            let value = self.value(part, column).expect("it was staged from there");
            value.stage(core, &|part| entities[part]);
            self.linked_done += 1;
        }
    }

    fn arrange(&self, entities: &[RawEntity], core: &mut Core) {
        for link in &self.template.reordered {
            core.move_source_to_end(link.column, entities[link.target], entities[link.source]);
        }
    }
}

/// The entities that one spawn has made; see [`Spawner::spawn_instance`].
///
/// It is a record of that moment: some may have been destroyed or given another parent since.
pub struct Instance<C: Schema> {
    template: Arc<Template>,
    entities: Vec<RawEntity>,
    /// Takes back `Send + Sync` for a `local` context.
    mode: PhantomData<C::Mode>,
}

impl<C: Schema> Instance<C> {
    /// The entity that the others are below.
    pub fn root(&self) -> Entity<C> {
        self.entities[0].typed()
    }

    /// The part at `path`, such as `"turret/barrel"`.
    pub fn part(&self, path: &str) -> Option<Entity<C>> {
        find_part(&self.template.parts, path).ok().map(|part| self.entities[part].typed())
    }

    /// All of them, each after the one that it is below.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = Entity<C>> + '_ {
        self.entities.iter().map(|entity| entity.typed())
    }
}

impl<C: Schema> fmt::Debug for Instance<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entities()).finish()
    }
}
