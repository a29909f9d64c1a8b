//! The general path of a change: check, keep, write, index, notify.
//!
//! All that can refuse or panic comes first. A new value waits in its column's staging slot, and the old one ends up
//! there.

use smallvec::SmallVec;

use super::call::Call;
use crate::context::refusal::Verb;
use crate::index::Holder;
use crate::observe::{Effect, Write};
use crate::schema::{Error, ErrorKind};
use crate::storage::Slot;
use crate::util::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::context) enum Operation {
    /// An entity appears with the staged values.
    Spawn,
    /// An entity gets the staged values, which it lacks.
    Add,
    /// The staged values take the place of those that an entity has.
    Replace,
    Remove,
    /// Two entities trade their values.
    Swap,
    /// Values that are not keys are written in place.
    Edit,
    /// An entity leaves its groups, before it loses any component.
    Destroy,
    /// An entity that is being destroyed loses a component. Nothing stops that.
    Strip,
    /// An entity that a seek has brought back gets its staged transient value again. Nobody hears of that alone.
    Revive,
}

impl Operation {
    /// What collectors and trackers hear of it.
    #[inline]
    pub(in crate::context) fn effect(self) -> Option<Effect> {
        match self {
            Self::Spawn => Some(Effect::Spawned),
            Self::Add => Some(Effect::Gained),
            Self::Replace | Self::Swap | Self::Edit => Some(Effect::Updated),
            Self::Remove => Some(Effect::Lost),
            Self::Destroy => Some(Effect::Dying),
            Self::Strip | Self::Revive => None,
        }
    }

    fn stores_staged(self) -> bool {
        matches!(self, Self::Spawn | Self::Add | Self::Replace | Self::Revive)
    }

    fn removes(self) -> bool {
        matches!(self, Self::Remove | Self::Strip)
    }
}

#[derive(Clone, Copy)]
pub(in crate::context) struct Change<'a> {
    pub(in crate::context) operation: Operation,
    /// Two for a swap, none for a spawn, else one. A spawn that brings its slot notifies observers by itself.
    pub(in crate::context) slots: &'a [Slot],
    /// Those of a spawn start with existence, which has no values.
    pub(in crate::context) columns: &'a [usize],
    /// What the user called it, for errors.
    pub(in crate::context) verb: Verb,
}

impl Call<'_> {
    /// Makes a change, and returns the slot of its first entity. With `None` nothing has changed, and a panic is being
    /// held back.
    pub(in crate::context) fn apply(&mut self, change: Change<'_>) -> Result<Option<Slot>, Error> {
        let checked = self.guarded(|call| call.check_links(change).and_then(|()| call.check(change)));
        let made = if let Some(Ok(())) = checked { self.make(change) } else { None };
        self.end_checks();
        checked.transpose().map(|_| made)
    }

    /// Refuses a second holder of a unique component or a primary key, and prepares the indices. Changes that are
    /// checked one after the other must also agree with each other, until [`end_checks`](Self::end_checks).
    pub(in crate::context) fn check(&mut self, change: Change<'_>) -> Result<(), Error> {
        let Change { operation, slots, columns, .. } = change;
        if operation.stores_staged() {
            self.check_uniques(change)?;
        }
        let (storage, indices) = (&self.core.storage, &mut self.core.indices);
        for position in 0..slots.len().max(1) {
            let slot = slots.get(position).copied();
            let values = |column| match operation {
                _ if !columns.contains(&column) => storage.value(column, slot?),
                Operation::Swap => storage.value(column, slots[1 - position]),
                _ => storage.staged(column),
            };
            let number = slot.map(|slot| storage.slots.entity(slot).number());
            indices.prepare(number, columns, if operation == Operation::Strip { None } else { Some(&values) });
        }
        let Some(conflict) = indices.conflict() else { return Ok(()) };
        let (index, column) = (conflict.index.name.clone(), conflict.index.column());
        let holder = match (conflict.entity(conflict.holder, &storage.slots), conflict.holder) {
            (Some(entity), _) => self.core.describe(entity),
            (None, Holder::Pending(item) | Holder::Other(item)) => format!("item {item} of the batch"),
        };
        let value = storage.staged(column).map_or(String::new(), |value| format!(" of {value:?}"));
        let why = format!(
            "{holder} already has the key{value} in the primary index {index}. Use another key, or `index` for keys that repeat."
        );
        Err(self.refuse(ErrorKind::DuplicateKey, change, column, &why))
    }

    fn check_uniques(&self, change: Change<'_>) -> Result<(), Error> {
        let storage = &self.core.storage;
        let infos = change.columns.iter().filter_map(|&column| storage.schema().components.get(column));
        for column in infos.filter(|info| info.is_unique()).map(|info| info.index()) {
            if let Some(holder) = storage.column(column).unique_slot().filter(|holder| !change.slots.contains(holder)) {
                let holder = self.core.describe(storage.slots.entity(holder));
                let why = format!("it is unique, and {holder} has it. Remove that one first, or use `replace_unique`.");
                return Err(self.refuse(ErrorKind::DuplicateUnique, change, column, &why));
            }
        }
        Ok(())
    }

    fn refuse(&self, kind: ErrorKind, change: Change<'_>, column: usize, why: &str) -> Error {
        let entity = change.slots.first().map(|&slot| self.core.storage.slots.entity(slot));
        self.core.refuse(kind, change.verb, column, entity, why)
    }

    #[inline]
    pub(in crate::context) fn end_checks(&mut self) {
        self.core.indices.tidy(&self.core.panic);
    }

    fn make(&mut self, Change { operation, slots, columns, .. }: Change<'_>) -> Option<Slot> {
        let components = self.core.schema().components;
        let with_values = || columns.iter().filter_map(|&column| components.get(column));
        let spawned = slots.is_empty().then(|| self.core.storage.allocate(self.core.shape_of(columns)));
        let slots = spawned.as_ref().map_or(slots, |(_, slot)| core::slice::from_ref(slot));
        let mut writes = SmallVec::<[Write; 8]>::new();
        if self.may_be_observed(operation, columns) {
            slots.iter().for_each(|&slot| columns.iter().for_each(|&column| writes.push(Write::one(column, slot))));
            if self.guarded(|call| call.keep(operation, &writes)).is_none() && operation != Operation::Strip {
                return None;
            }
        }
        let storage = &mut self.core.storage;
        for column in with_values().map(|info| info.index()) {
            match *slots {
                [first, second] => storage.swap(column, first, second),
                _ if operation.removes() => storage.move_to_staging(column, slots[0]),
                _ => storage.store_staged(column, slots[0]),
            }
        }
        self.core.indices.commit(&storage.slots, spawned.map(|(entity, _)| entity));
        for info in with_values().filter(|info| info.is_relation()) {
            slots.iter().for_each(|&slot| self.core.relink(info.index(), slot));
        }
        if operation != Operation::Spawn || spawned.is_some() {
            self.notify(operation, &writes);
        }
        Some(slots[0])
    }

    /// If not, there is no need to list what the operation writes.
    #[inline]
    fn may_be_observed(&mut self, operation: Operation, columns: &[usize]) -> bool {
        !self.core.handlers_mut().is_empty()
            || columns.iter().any(|&column| {
                let observers = &self.core.observers;
                observers.has_keepers(column) || operation.effect().is_some_and(|it| observers.has_sinks(column, it))
            })
    }

    /// The last step before values change. It may panic, since it clones them.
    #[inline]
    pub(super) fn keep(&mut self, operation: Operation, writes: &[Write]) {
        self.core.observers.keep(&self.core.storage, writes, operation.removes());
    }

    /// The step after values have changed, when every index is current.
    #[inline]
    pub(super) fn notify(&mut self, operation: Operation, writes: &[Write]) {
        if let Some(effect) = operation.effect() {
            self.core.observers.record_writes(&self.core.storage, writes, effect);
        }
        self.tell_handlers(operation, writes);
        self.tell_of_sources();
    }
}
