//! The general path of a change: check everything that can refuse or panic, then apply and announce.
//!
//! The new value waits in its column's hand, and the old one ends up there.

use super::Context;
use super::announce::Effect;
use super::refusal::Verb;
use crate::entity::{Entity, RawEntity};
use crate::error::{Error, ErrorKind};
use crate::storage::Schema;

/// An entity as it would be after a change.
#[derive(Clone, Copy)]
pub(super) struct Prospect<'a> {
    /// `None` for one that is about to be spawned.
    pub(super) entity: Option<RawEntity>,
    /// The components that will be what their hands hold, which may be nothing.
    pub(super) changed: &'a [usize],
    pub(super) verb: Verb,
}

impl<C: Schema> Context<C> {
    /// Checks uniques, and prepares the indices concerned, which it lists in `scratch.indices`.
    pub(super) fn prepare(&mut self, prospect: Prospect<'_>) -> Result<(), Error> {
        let Prospect { entity, changed, verb } = prospect;
        let (slot, entity) = (entity.map(RawEntity::slot), entity.map(RawEntity::typed));
        let mut concerned = std::mem::take(&mut self.scratch.indices);
        concerned.clear();
        concerned.extend(changed.iter().flat_map(|&index| &self.wiring.columns[index].indices));
        if entity.is_none() {
            concerned.extend(&self.wiring.of_all.indices);
        }
        concerned.sort_unstable();
        concerned.dedup();
        self.scratch.indices = concerned;

        for &index in changed.iter().filter(|&&index| C::components()[index].is_unique() && verb != Verb::Remove) {
            if let Some(holder) = self.storage.column(index).holder().filter(|&holder| Some(holder) != slot) {
                let holder = self.describe(self.storage.slots.entity(holder).typed());
                let why = format!("it is unique, and {holder} has it. Remove that one first, or use `replace_unique`.");
                return Err(self.refuse(ErrorKind::DuplicateUnique, verb, index, entity, &why));
            }
        }
        let storage = &self.storage;
        let values = |index| if changed.contains(&index) { storage.held(index) } else { storage.value(index, slot?) };
        for &position in &self.scratch.indices {
            let index = &mut self.indices[position];
            index.table.prepare(index.pattern.test(|index| values(index).is_some()).then_some(&values));
            if let Some(holder) =
                index.primary.then(|| index.table.holder()).flatten().filter(|&holder| Some(holder) != slot)
            {
                let holder = self.describe(storage.slots.entity(holder).typed());
                return Err(self.refuse_key(position, prospect, &holder));
            }
        }
        Ok(())
    }

    #[cold]
    pub(super) fn refuse_key(&self, position: usize, prospect: Prospect<'_>, holder: &str) -> Error {
        let index = &self.indices[position];
        let component = usize::from(index.pattern.all[0]);
        let value = self.storage.held(component).map_or(String::new(), |value| format!(" of {value:?}"));
        let why = format!(
            "{holder} already has the key{value} in the primary index {}. Use another key, or `index` for keys that repeat.",
            index.name
        );
        self.refuse(ErrorKind::DuplicateKey, prospect.verb, component, prospect.entity.map(RawEntity::typed), &why)
    }

    pub(super) fn commit_indices(&mut self, entity: Entity<C>) {
        for &position in &self.scratch.indices {
            self.indices[position].table.commit(entity.raw);
        }
    }

    pub(super) fn tidy_indices(&mut self) {
        for position in self.scratch.indices.drain(..) {
            let table = &mut self.indices[position].table;
            self.fault.catch(|| table.tidy());
        }
    }

    /// Lets the collectors that keep the component at `index` copy it before it changes.
    pub(super) fn keep(&mut self, entity: Entity<C>, index: usize, removing: bool) {
        for &id in &self.wiring.columns[index].keepers {
            for kept in self.collectors.entry_mut(id).holdings.kept.iter_mut().filter(|kept| kept.index() == index) {
                kept.remember(entity.raw, self.storage.value(index, entity.slot()), removing);
            }
        }
    }

    /// Makes the component at `index` what its hand holds, and leaves the old value there. Returns
    /// whether it did; if not, a panic is being held back.
    pub(super) fn swap_held(&mut self, entity: Entity<C>, index: usize, verb: Verb) -> Result<bool, Error> {
        let had = self.storage.has(index, entity.slot());
        if !self.contains(entity) || verb == Verb::Add && had || verb == Verb::Remove && !had {
            return Err(self.refuse_state(verb, index, entity));
        }
        let prepared = self.guarded(|this| {
            this.prepare(Prospect { entity: Some(entity.raw), changed: &[index], verb })?;
            this.keep(entity, index, verb == Verb::Remove);
            Ok(())
        });
        if let Some(Ok(())) = prepared {
            let effect = if verb == Verb::Remove {
                self.storage.lift(index, entity.slot());
                Effect::Lost
            } else {
                self.storage.put_held(index, entity.slot());
                if had { Effect::Updated } else { Effect::Gained }
            };
            self.commit_indices(entity);
            self.tell_collectors(entity, index, effect);
            self.tell_handlers(entity, index, effect);
        }
        self.tidy_indices();
        prepared.transpose().map(|done| done.is_some())
    }

    /// One change, from the value in the hand to an empty hand. The caller goes on to `finish`.
    pub(super) fn change(&mut self, entity: Entity<C>, index: usize, verb: Verb) -> Result<(), Error> {
        let outcome = self.swap_held(entity, index, verb);
        match outcome {
            Ok(true) => self.dispose(entity, index),
            _ => self.drop_held(index),
        }
        outcome.map(drop)
    }

    /// A whole call that makes one change.
    #[inline(never)]
    pub(super) fn change_and_finish(&mut self, entity: Entity<C>, index: usize, verb: Verb) -> Result<(), Error> {
        let outcome = self.change(entity, index, verb);
        self.finish().and(outcome)
    }

    /// Gives the value that `entity` has lost to the collector that takes it over, or drops it.
    pub(crate) fn dispose(&mut self, entity: Entity<C>, index: usize) {
        if let Some(id) = self.wiring.columns[index].taker.filter(|_| self.storage.held(index).is_some()) {
            for taken in self.collectors.entry_mut(id).holdings.taken.iter_mut().filter(|taken| taken.index() == index)
            {
                self.storage.give_held(index, &mut taken.values);
                taken.owners.push(entity);
            }
        }
        self.drop_held(index);
    }

    #[inline]
    pub(super) fn drop_held(&mut self, index: usize) {
        self.fault.catch(|| self.storage.drop_held(index));
    }
}
