//! The texts of refused changes.

use super::Context;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::storage::Schema;

/// A call that changes one component.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Add,
    Replace,
    Remove,
    Modify,
    Read,
}

impl<C: Schema> Context<C> {
    /// As in `Game entity 12`.
    pub(crate) fn describe(&self, entity: Entity<C>) -> String {
        let name = self.name_of(entity).map_or(String::new(), |name| format!(" ({name})"));
        match self.storage.slots.creation_index(entity.raw) {
            Some(creation_index) => format!("{} entity {creation_index}{name}", C::NAME),
            None => format!("{} entity #{entity}", C::NAME),
        }
    }

    /// As in `add Position to Game entity 12`. Without an entity, the call is a spawn.
    fn attempt(&self, verb: Verb, index: usize, entity: Option<Entity<C>>) -> String {
        let component = C::components()[index].name();
        let Some(entity) = entity.map(|entity| self.describe(entity)) else {
            return format!("spawn a {} entity with {component}", C::NAME);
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
    pub(crate) fn refuse(
        &self,
        kind: ErrorKind,
        verb: Verb,
        index: usize,
        entity: Option<Entity<C>>,
        why: &str,
    ) -> Error {
        let message = format!("cannot {}: {why}", self.attempt(verb, index, entity));
        Error::new(kind, message).about(C::components()[index].name())
    }

    /// The error for a `verb` that failed because the entity is dead, or has or lacks the component.
    #[cold]
    pub(crate) fn refuse_state(&self, verb: Verb, index: usize, entity: Entity<C>) -> Error {
        let (kind, why) = match verb {
            _ if !self.contains(entity) => (ErrorKind::DeadEntity, DEAD),
            Verb::Add => (ErrorKind::AlreadyPresent, "it already has one. Use `replace` to overwrite it."),
            Verb::Read => (ErrorKind::Absent, "it has none. Use `get`, which returns an `Option`."),
            _ => (ErrorKind::Absent, "it has none. Check with `has` first."),
        };
        self.refuse(kind, verb, index, Some(entity), why)
    }

    /// `action` completes "cannot … Game entity 12".
    #[inline]
    pub(crate) fn expect_alive(&self, entity: Entity<C>, action: &str) -> Result<(), Error> {
        if self.contains(entity) { Ok(()) } else { Err(self.refuse_dead(entity, action)) }
    }

    #[cold]
    fn refuse_dead(&self, entity: Entity<C>, action: &str) -> Error {
        Error::new(ErrorKind::DeadEntity, format!("cannot {action} {}: {DEAD}", self.describe(entity)))
    }
}

const DEAD: &str = "it has been destroyed. Check with `contains` first.";
