//! Creating entities.

use super::announce::collect;
use super::change::Prospect;
use super::refusal::Verb;
use super::wiring::{COLLECTED, detour};
use super::{Bundle, Context};
use crate::collector::ENTERED;
use crate::entity::{Entity, RawEntity};
use crate::error::{Error, ErrorKind, OrPanic};
use crate::event::{Event, Kind};
use crate::storage::Schema;

impl<C: Schema> Context<C> {
    /// Creates an entity without components.
    ///
    /// Prefer [`spawn`](Self::spawn) or [`build`](Self::build): they place an entity beside those with
    /// the same components, which makes queries about twice as fast.
    #[inline]
    #[track_caller]
    pub fn create(&mut self) -> Entity<C> {
        self.spawn(())
    }

    /// Creates an entity with one component or a tuple of them.
    ///
    /// It appears with all of them at once, so it never passes through a group that a part would match.
    /// The handle is dead if a handler has destroyed the entity.
    ///
    /// # Panics
    ///
    /// If another entity has one of its unique components or primary keys.
    #[inline(always)]
    #[track_caller]
    pub fn spawn<B: Bundle<C>>(&mut self, bundle: B) -> Entity<C> {
        let () = B::DISTINCT;
        self.try_spawn(bundle).or_panic()
    }

    /// Like [`spawn`](Self::spawn), but returns the error.
    #[inline(always)]
    pub fn try_spawn<B: Bundle<C>>(&mut self, bundle: B) -> Result<Entity<C>, Error> {
        let () = B::DISTINCT;
        self.spawn_directly(bundle).or_else(|bundle| detour(move || self.spawn_in_general(bundle)))
    }

    /// Gives the bundle back unless only collectors watch.
    #[inline(always)]
    fn spawn_directly<B: Bundle<C>>(&mut self, bundle: B) -> Result<Entity<C>, B> {
        let () = B::DISTINCT;
        let level = B::watch(&self.storage) | self.alert | self.lifecycle;
        if level > COLLECTED {
            return Err(bundle);
        }
        let entity = self.storage.allocate(const { B::TERMS.placement(C::COMPONENTS).0 }).typed();
        bundle.insert(&mut self.storage, entity.slot());
        if level != 0 {
            self.collect_spawned::<B>(entity);
        }
        Ok(entity)
    }

    #[inline(never)]
    fn collect_spawned<B: Bundle<C>>(&mut self, entity: Entity<C>) {
        B::each(&mut |index| self.collect_as_member(entity, index, ENTERED));
        self.forget_dropped_collectors();
    }

    fn spawn_in_general<B: Bundle<C>>(&mut self, bundle: B) -> Result<Entity<C>, Error> {
        self.catch_up()?;
        self.hold_bundle(bundle);
        let outcome = self.spawn_held();
        self.finish().and(outcome)
    }

    fn hold_bundle<B: Bundle<C>>(&mut self, bundle: B) {
        self.drop_all_held();
        B::each(&mut |index| self.scratch.components.push(index));
        bundle.hold(&mut self.storage);
    }

    /// Empties the hands of `scratch.components`, and that list.
    pub(super) fn drop_all_held(&mut self) {
        while let Some(index) = self.scratch.components.pop() {
            self.drop_held(index);
        }
    }

    /// Spawns an entity with what the hands of `scratch.components` hold. The caller goes on to `finish`.
    pub(super) fn spawn_held(&mut self) -> Result<Entity<C>, Error> {
        let components = std::mem::take(&mut self.scratch.components);
        let prepared =
            self.guarded(|this| this.prepare(Prospect { entity: None, changed: &components, verb: Verb::Add }));
        let entity = if let Some(Ok(())) = prepared { self.place(&components) } else { Entity::DANGLING };
        self.scratch.components = components;
        self.drop_all_held();
        self.tidy_indices();
        prepared.transpose().map(|_| entity)
    }

    fn place(&mut self, components: &[usize]) -> Entity<C> {
        let shape = components.iter().fold(0u64, |shape, &index| shape.wrapping_add(C::components()[index].shape));
        let entity: Entity<C> = self.storage.allocate(shape).typed();
        for &index in components {
            self.keep(entity, index, false);
            self.storage.put_held(index, entity.slot());
        }
        self.commit_indices(entity);
        let groups = self.collect_memberships(entity, components.iter().copied(), ENTERED);
        self.fire_context(Kind::Created, Event::of(entity));
        for &(group, index) in &groups {
            self.fire_group(group, ENTERED, index.map_or(Event::of(entity), |index| self.event(entity, index)));
        }
        self.scratch.groups = groups;
        entity
    }

    /// Tells the collectors of every group that holds `entity`, whose components are `components`.
    /// Returns those of the groups that have handlers, in order, each with the last component that it names.
    pub(super) fn collect_memberships(
        &mut self,
        entity: Entity<C>,
        components: impl Iterator<Item = usize>,
        change: u8,
    ) -> Vec<(u32, Option<usize>)> {
        let mut groups = std::mem::take(&mut self.scratch.groups);
        groups.clear();
        let observers = components.map(|index| (&self.wiring.columns[index], Some(index)));
        for (observers, index) in [(&self.wiring.of_all, None)].into_iter().chain(observers) {
            for watch in observers.watches.iter().filter(|watch| watch.holds(&self.storage, entity.slot())) {
                collect(&mut self.collectors, watch, entity, change);
                match groups.binary_search_by_key(&watch.group, |entry| entry.0) {
                    Ok(position) => groups[position].1 = index,
                    Err(position) if watch.has_handlers => groups.insert(position, (watch.group, index)),
                    Err(_) => {}
                }
            }
        }
        groups
    }

    /// Spawns an entity for each bundle, and returns their handles.
    ///
    /// # Panics
    ///
    /// If a unique component or a primary key would be there twice. Then none is spawned.
    #[track_caller]
    pub fn spawn_batch<B: Bundle<C>>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity<C>> {
        let () = B::DISTINCT;
        self.try_spawn_batch(bundles).or_panic()
    }

    /// Like [`spawn_batch`](Self::spawn_batch), but returns the error.
    pub fn try_spawn_batch<B: Bundle<C>>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Result<Vec<Entity<C>>, Error> {
        let () = B::DISTINCT;
        self.catch_up()?;
        // A panic in the iterator still leaves queued edits to be dealt with.
        let outcome = self.guarded(|this| {
            if const { B::TERMS.placement(C::COMPONENTS).1 } {
                let checked = this.check_batch(bundles.into_iter());
                this.drop_all_held();
                this.tidy_indices();
                this.spawn_each(checked?.into_iter())
            } else {
                this.spawn_each(bundles.into_iter())
            }
        });
        self.finish().and(outcome.unwrap_or(Ok(Vec::new())))
    }

    fn spawn_each<B: Bundle<C>>(&mut self, bundles: impl Iterator<Item = B>) -> Result<Vec<Entity<C>>, Error> {
        let mut entities = Vec::with_capacity(bundles.size_hint().0);
        self.reserve_listed::<B>(entities.capacity());
        for bundle in bundles {
            entities.push(self.spawn_directly(bundle).or_else(|bundle| {
                self.hold_bundle(bundle);
                self.spawn_held()
            })?);
        }
        Ok(entities)
    }

    /// Checks each bundle against the context and against those before it.
    fn check_batch<B: Bundle<C>>(&mut self, bundles: impl Iterator<Item = B>) -> Result<Vec<B>, Error> {
        let (mut checked, mut components) = (Vec::new(), Vec::new());
        B::each(&mut |index| components.push(index));
        let prospect = Prospect { entity: None, changed: &components, verb: Verb::Add };
        let unique = components.iter().find(|&&index| C::components()[index].is_unique());
        let concerned = components.iter().flat_map(|&index| &self.wiring.columns[index].indices);
        let primary = concerned.filter(|&&position| self.indices[position].primary);
        let mut earlier: Vec<_> = primary.map(|&position| (position, self.indices[position].table.sibling())).collect();
        let outcome = bundles.enumerate().try_for_each(|(number, bundle)| {
            if let Some(&index) = unique.filter(|_| number > 0) {
                let why = "it is unique, and the batch has several. Spawn only one.";
                return Err(self.refuse(ErrorKind::DuplicateUnique, Verb::Add, index, None, why));
            }
            self.hold_bundle(bundle);
            self.prepare(prospect)?;
            for (position, table) in &mut earlier {
                table.prepare(Some(&|index| self.storage.held(index)));
                if let Some(holder) = table.holder() {
                    return Err(self.refuse_key(*position, prospect, &format!("item {holder} of the batch")));
                }
                table.commit(RawEntity::new(number, 1));
            }
            checked.extend(B::take_held(&mut self.storage));
            Ok(())
        });
        // Rust leaks a return value if the destructor of a local panics, so those of user code run first.
        drop(earlier);
        if outcome.is_err() {
            checked.clear();
        }
        outcome.map(|()| checked)
    }
}
