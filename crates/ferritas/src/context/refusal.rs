//! The texts of refused changes.

use super::untyped::Core;
use crate::schema::{Error, ErrorKind, RawEntity};
use crate::storage::Slot;
use crate::util::prelude::*;

/// A call that changes one component.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Add,
    Replace,
    Remove,
    Modify,
    Read,
}

impl Core {
    /// As in `Game entity 12`.
    pub(crate) fn describe(&self, entity: RawEntity) -> String {
        let name = self.name_of(entity).map_or(String::new(), |name| format!(" ({name})"));
        match self.storage.slots.creation_index(entity) {
            Some(creation_index) => format!("{} entity {creation_index}{name}", self.schema().name),
            None => format!("{} entity #{entity}", self.schema().name),
        }
    }

    /// As in `add Position to Game entity 12`. Without an entity, the call is a spawn.
    fn attempt(&self, verb: Verb, column: usize, entity: Option<RawEntity>) -> String {
        let component = self.schema().components[column].name();
        let Some(entity) = entity.map(|entity| self.describe(entity)) else {
            return format!("spawn a {} entity with {component}", self.schema().name);
        };
        match verb {
            Verb::Add => format!("add {component} to {entity}"),
            Verb::Replace => format!("replace {component} of {entity}"),
            Verb::Remove => format!("remove {component} from {entity}"),
            Verb::Modify => format!("modify {component} of {entity}"),
            Verb::Read => format!("read {component} of {entity}"),
        }
    }

    #[cold]
    pub(super) fn refuse(
        &self,
        kind: ErrorKind,
        verb: Verb,
        column: usize,
        entity: Option<RawEntity>,
        why: &str,
    ) -> Error {
        let message = format!("cannot {}: {why}", self.attempt(verb, column, entity));
        Error::new(kind, message).about(self.schema().components[column].name())
    }

    /// The error for a `verb` that failed because the entity is dead, or has or lacks the component.
    #[cold]
    pub(super) fn refuse_state(&self, verb: Verb, column: usize, entity: RawEntity) -> Error {
        let (kind, why) = match verb {
            _ if !self.storage.slots.contains(entity) => (ErrorKind::DeadEntity, DEAD),
            Verb::Add => (ErrorKind::AlreadyPresent, "it already has one. Use `replace` to overwrite it."),
            Verb::Read => (ErrorKind::Absent, "it has none. Use `get`, which returns an `Option`."),
            _ => (ErrorKind::Absent, "it has none. Check with `has` first."),
        };
        self.refuse(kind, verb, column, Some(entity), why)
    }

    /// The slot of `entity`. `action` completes "cannot … Game entity 12".
    #[inline]
    pub(super) fn expect_alive(&self, entity: RawEntity, action: &str) -> Result<Slot, Error> {
        self.storage.slots.find(entity).ok_or_else(|| self.refuse_dead(entity, action))
    }

    #[cold]
    fn refuse_dead(&self, entity: RawEntity, action: &str) -> Error {
        Error::new(ErrorKind::DeadEntity, format!("cannot {action} {}: {DEAD}", self.describe(entity)))
    }
}

const DEAD: &str = "it has been destroyed. Check with `contains` first.";
