//! What a save says, by the names that it has, with its values not yet read as types.
//!
//! Every version and format is parsed into this. Migrations edit it, and `read` builds the world from it.

mod collectors;
mod context;
mod entities;
mod inbox;
mod names;

use core::any::Any;

pub(super) use collectors::{SavedCollector, SavedKept};
pub(super) use entities::{PackedColumn, SavedEntity};
pub(super) use inbox::SavedEdit;
pub(super) use names::{ComponentId, ComponentNames, Name};
use serde::de::DeserializeOwned;

use super::document::Node;
use super::{Error, ErrorKind, Format};
use crate::schema::SerdeOps;
use crate::util::prelude::*;

/// A component or a state field.
pub(super) enum SavedValue<'a> {
    InFile(Node<'a>),
    /// As MessagePack.
    Migrated(Vec<u8>),
}

impl SavedValue<'_> {
    pub(super) fn read(&self, ops: SerdeOps) -> Result<Box<dyn Any>, Error> {
        self.with_node(|node| node.value(ops))
    }

    pub(super) fn read_as<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.with_node(|node| node.read_as())
    }

    pub(super) fn check_flag(&self) -> Result<(), Error> {
        const REASON: &str = "expected `{}` for a flag. To take it away, remove its key.";
        self.with_node(|node| if node.is_flag() { Ok(()) } else { Err(node.error(ErrorKind::InvalidValue, REASON)) })
    }

    fn with_node<T>(&self, read: impl FnOnce(Node<'_>) -> Result<T, Error>) -> Result<T, Error> {
        match self {
            Self::InFile(node) => read(*node),
            Self::Migrated(bytes) => read(Node::detached(Format::Binary, bytes))
                .map_err(|error| Error::new(error.kind(), format_args!("as a migration left it: {}", error.reason()))),
        }
    }
}

pub(super) struct SavedContext<'a> {
    pub(super) name: Name<'a>,
    pub(super) components: ComponentNames<'a>,
    pub(super) entities: Vec<SavedEntity<'a>>,
    /// The components that are not yet dealt out to the entities.
    pub(super) columns: Vec<PackedColumn<'a>>,
    pub(super) collectors: Vec<SavedCollector<'a>>,
    pub(super) unsettled: Vec<ComponentId>,
    /// For a relation, the sources of its targets.
    pub(super) order: Vec<(ComponentId, Node<'a>)>,
    pub(super) inbox: Vec<SavedEdit<'a>>,
    // The rest names no component, and so is left for `read` to parse.
    pub(super) retains: Option<Node<'a>>,
    pub(super) start_index: Option<Node<'a>>,
    pub(super) next_index: Option<Node<'a>>,
    pub(super) generations: Option<Node<'a>>,
    pub(super) layout: Option<Node<'a>>,
}

pub(super) struct Saved<'a> {
    pub(super) root: Node<'a>,
    /// The game's own.
    pub(super) version: u32,
    pub(super) state: Vec<(Name<'a>, SavedValue<'a>)>,
    pub(super) contexts: Vec<SavedContext<'a>>,
}

impl<'a> Saved<'a> {
    /// Refuses a save of a game that is newer than `own_version` before it looks at anything else.
    pub(super) fn parse(root: Node<'a>, own_version: u32) -> Result<Self, Error> {
        let [_, version, _, state, contexts] = root.fields(["ferritas", "version", "header", "state", "contexts"])?;
        let version = version.map_or(Ok(0), Node::parse)?;
        if version > own_version {
            let reason = format!(
                "it is from version {version} of the game's saves, and this game reads up to version {own_version}. \
                 Update the game."
            );
            return Err(Error::new(ErrorKind::NewerGame, reason));
        }
        let mut saved = Self { root, version, state: Vec::new(), contexts: Vec::new() };
        if let Some(state) = state {
            state.each_entry(|key, value| {
                Name::read(key).map(|name| saved.state.push((name, SavedValue::InFile(value))))
            })?;
        }
        root.require(contexts, "contexts")?.each_entry(|key, value| {
            SavedContext::parse(Name::read(key)?, value).map(|context| saved.contexts.push(context))
        })?;
        Ok(saved)
    }
}
