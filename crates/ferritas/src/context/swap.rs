//! Trading one component between two entities.

use super::Context;
use super::announce::Effect;
use crate::component::Component;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::index::Values;
use crate::pattern::{Pattern, insert};
use crate::storage::{Has, Schema};

impl<C: Schema> Context<C> {
    /// Trades the `T` of two entities, which counts as a replace of each. Unlike two replaces, it never
    /// has one primary key twice.
    ///
    /// # Panics
    ///
    /// If an entity is dead or has no `T`, or both are the same.
    #[track_caller]
    pub fn swap<T: Component>(&mut self, first: Entity<C>, second: Entity<C>)
    where
        C: Has<T>,
    {
        self.try_swap::<T>(first, second).or_panic();
    }

    /// Like [`swap`](Self::swap), but returns the error.
    pub fn try_swap<T: Component>(&mut self, first: Entity<C>, second: Entity<C>) -> Result<(), Error>
    where
        C: Has<T>,
    {
        self.swap_at(C::INDEX, [first, second])
    }

    fn swap_at(&mut self, index: usize, pair @ [first, second]: [Entity<C>; 2]) -> Result<(), Error> {
        self.catch_up()?;
        let mut pattern = Pattern::default();
        insert(&mut pattern.all, index);
        self.check_borrowable(&pattern, &pair)?;
        self.scratch.indices.clone_from(&self.wiring.columns[index].indices);
        if self.guarded(|this| this.prepare_swap(index, pair)).is_some() {
            self.storage.swap(index, first.slot(), second.slot());
            for &position in &self.scratch.indices {
                self.indices[position].table.commit_pair([first.raw, second.raw]);
            }
            for (entity, other) in [(first, second), (second, first)] {
                self.tell_collectors(entity, index, Effect::Updated);
                let mut event = self.event(entity, index);
                event.previous = self.storage.value(index, other.slot());
                self.tell_handlers_of(event, index, Effect::Updated);
            }
        }
        self.tidy_indices();
        self.finish()
    }

    fn prepare_swap(&mut self, index: usize, [first, second]: [Entity<C>; 2]) {
        let storage = &self.storage;
        let after = |own: Entity<C>, other: Entity<C>| {
            move |column| storage.value(column, if column == index { other.slot() } else { own.slot() })
        };
        let values: [Values<'_>; 2] = [&after(first, second), &after(second, first)];
        for &position in &self.scratch.indices {
            let covered = |values: Values<'_>| self.indices[position].pattern.test(|column| values(column).is_some());
            let values = values.map(|values| covered(values).then_some(values));
            self.indices[position].table.prepare_pair(values);
        }
        self.keep(first, index, false);
        self.keep(second, index, false);
    }
}
