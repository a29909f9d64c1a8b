//! Edits that systems have queued in the inbox, as data. They are state, which a closure cannot be.

use core::fmt;
use core::panic::Location;

use crate::context::refusal::Verb;
use crate::context::untyped::Core;
use crate::schema::{ComponentInfo, ComponentRef, Error, RawEntity};
use crate::storage::{ErasedVec, Source};
use crate::util::DeferredPanic;
use crate::util::prelude::*;

/// What an edit does, with the values that come with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Spawn,
    Add(RawEntity),
    Replace(RawEntity),
    /// Turns on the flag in a column.
    Set(RawEntity, usize),
    Remove(RawEntity, usize),
    RemoveIfPresent(RawEntity, usize),
    Destroy(RawEntity),
}

impl Action {
    pub(crate) fn entity(self) -> Option<RawEntity> {
        match self {
            Self::Spawn => None,
            Self::Add(entity) | Self::Replace(entity) | Self::Destroy(entity) => Some(entity),
            Self::Set(entity, _) | Self::Remove(entity, _) | Self::RemoveIfPresent(entity, _) => Some(entity),
        }
    }

    /// As saves spell it.
    #[cfg(feature = "persist")]
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Spawn => "spawn",
            Self::Add(_) => "add",
            Self::Replace(_) => "replace",
            Self::Set(..) => "set",
            Self::Remove(..) => "remove",
            Self::RemoveIfPresent(..) => "remove_if_present",
            Self::Destroy(_) => "destroy",
        }
    }

    /// The column of an edit that has no value to tell it by.
    #[cfg(feature = "persist")]
    pub(crate) fn column(self) -> Option<usize> {
        match self {
            Self::Set(_, column) | Self::Remove(_, column) | Self::RemoveIfPresent(_, column) => Some(column),
            _ => None,
        }
    }

    pub(super) fn run(self, values: &mut [ErasedVec], core: &mut Core) -> Result<(), Error> {
        match self {
            _ if self.entity().is_some_and(|entity| !core.storage.slots.contains(entity)) => Ok(()),
            Self::Spawn => {
                core.begin_spawn()?;
                values.iter_mut().for_each(|value| core.stage_for_spawn(value.info().index(), value));
                core.end_spawn().map(drop)
            }
            Self::Add(entity) => core.put(entity, values[0].info().index(), Verb::Add, &mut values[0]),
            Self::Replace(entity) => core.put(entity, values[0].info().index(), Verb::Replace, &mut values[0]),
            Self::Set(entity, column) => {
                core.set_flag(entity, column, Some(&mut core.schema().components[column].flag_value()))
            }
            Self::Remove(entity, column) => core.remove(entity, column),
            Self::RemoveIfPresent(entity, column) => core.set_flag(entity, column, None),
            Self::Destroy(entity) => core.destroy(entity),
        }
    }
}

pub(crate) struct TickEdit {
    pub(crate) action: Action,
    /// One value in each: any number for a spawn, and one for an add or a replace. They are all `Send`.
    values: Vec<ErasedVec>,
}

impl TickEdit {
    /// Its values, without the transient ones of a spawn.
    pub(crate) fn values(&self) -> impl Iterator<Item = ComponentRef<'_>> {
        self.values.iter().filter_map(|value| value.get(0)).filter(|value| !value.info().is_transient())
    }

    pub(super) fn drop_values(&mut self, panic: &DeferredPanic) {
        self.values.iter_mut().for_each(|value| _ = panic.catch(|| value.clear()));
    }

    pub(super) fn run(&mut self, core: &mut Core) -> Result<(), Error> {
        self.action.run(&mut self.values, core)
    }
}

/// The memory of edits that are done with, so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct EditPool {
    lists: Vec<Vec<ErasedVec>>,
    /// By column.
    values: Vec<Vec<ErasedVec>>,
}

impl EditPool {
    pub(crate) fn edit(&mut self, action: Action) -> TickEdit {
        TickEdit { action, values: self.lists.pop().unwrap_or_default() }
    }

    fn room<'a>(&mut self, edit: &'a mut TickEdit, info: &'static ComponentInfo) -> &'a mut ErasedVec {
        let spare = self.values.get_mut(info.index()).and_then(Vec::pop);
        edit.values.push(spare.unwrap_or_else(|| ErasedVec::new(info)));
        edit.values.last_mut().expect("it has just been pushed")
    }

    pub(crate) fn add_value(&mut self, edit: &mut TickEdit, info: &'static ComponentInfo, value: &mut dyn Source) {
        assert!(value.move_to(self.room(edit, info)), "a value is queued under its own component");
    }

    /// The copy lacks values that are not `Clone`.
    pub(super) fn copy(&mut self, edit: &TickEdit) -> TickEdit {
        let mut copy = self.edit(edit.action);
        edit.values().for_each(|value| _ = self.room(&mut copy, value.info()).push_clone(value));
        copy
    }

    /// Drops what is left of the edit's values.
    pub(super) fn recycle(&mut self, mut edit: TickEdit) {
        for mut value in edit.values.drain(..) {
            let column = value.info().index();
            value.clear();
            self.values.resize_with(self.values.len().max(column + 1), Vec::new);
            self.values[column].push(value);
        }
        self.lists.push(edit.values);
    }
}

/// A copy of what systems have queued in one inbox.
#[derive(Default)]
pub(crate) struct TickEdits {
    pub(crate) edits: Vec<TickEdit>,
    pub(crate) gap: Option<Gap>,
    pub(crate) pool: EditPool,
}

/// What a system has queued and a copy lacks, so that it cannot be restored or saved.
#[derive(Clone, Copy)]
pub(crate) enum Gap {
    Closure(&'static Location<'static>),
    /// Only a save meets this, since taking a snapshot would not build.
    NotClone(&'static str),
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closure(place) => write!(
                f,
                "a system has queued a closure in the inbox, at {place}, and a closure cannot be copied. Queue a value \
                 with `replace`, or send a message."
            ),
            Self::NotClone(name) => write!(f, "a system has queued a {name} in the inbox. Derive `Clone` for it."),
        }
    }
}

impl TickEdits {
    pub(super) fn clear(&mut self) {
        self.gap = None;
        self.edits.drain(..).for_each(|edit| self.pool.recycle(edit));
    }
}

impl Clone for TickEdits {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.clear();
        self.gap = source.gap;
        self.edits.extend(source.edits.iter().map(|edit| self.pool.copy(edit)));
    }
}
