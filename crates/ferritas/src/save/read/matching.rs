//! Finding the contexts and state fields of the game among those of a save.

use alloc::vec::IntoIter;

use crate::save::document::Node;
use crate::save::parts::{Aliases, Parts};
use crate::save::saved::{Saved, SavedContext, SavedValue};
use crate::save::{Error, ErrorKind, Options};
use crate::util::prelude::*;

/// What the save has of each part, in the order of the game's fields.
pub(super) struct Matched<'a> {
    pub(super) contexts: IntoIter<Option<SavedContext<'a>>>,
    pub(super) state: IntoIter<Option<SavedValue<'a>>>,
}

impl<'a> Matched<'a> {
    pub(super) fn new(saved: Saved<'a>, parts: &Parts, options: &Options) -> Result<Self, Error> {
        let mut contexts = Places::new(&parts.contexts, "context", options.skip_unknown_contexts);
        for context in saved.contexts {
            contexts.fill(&context.name.text.clone(), context.name.node, context)?;
        }
        if contexts.found.iter().all(Option::is_none) {
            let reason = format!("the save has none of the contexts of this game: {}.", contexts.own_names());
            return Err(Error::new(ErrorKind::WrongContexts, reason));
        }
        let mut state = Places::new(&parts.state, "state field", options.skip_unknown_state_fields);
        saved.state.into_iter().try_for_each(|(name, value)| state.fill(&name.text, name.node, value))?;
        Ok(Self { contexts: contexts.found.into_iter(), state: state.found.into_iter() })
    }
}

struct Places<'p, T> {
    own: &'p Aliases,
    what: &'static str,
    skip_unknown: bool,
    found: Vec<Option<T>>,
}

impl<'p, T> Places<'p, T> {
    fn new(own: &'p Aliases, what: &'static str, skip_unknown: bool) -> Self {
        Self { own, what, skip_unknown, found: own.names.iter().map(|_| None).collect() }
    }

    fn own_names(&self) -> String {
        if self.own.names.is_empty() { "none".to_owned() } else { format!("`{}`", self.own.names.join("`, `")) }
    }

    fn fill(&mut self, name: &str, node: Node<'_>, part: T) -> Result<(), Error> {
        let what = self.what;
        match self.own.position(name).map(|position| self.found[position].replace(part)) {
            Some(None) => Ok(()),
            Some(Some(_)) => {
                Err(node.malformed(format_args!("the save has the {what} `{}` twice", self.own.resolve(name))))
            }
            None if self.skip_unknown => Ok(()),
            None => {
                let reason = format!(
                    "the save has the {what} `{name}`, and the game has {}. If it was renamed, give it this name as an \
                     `alias`; if it is gone, load with `Options::skip_unknown_{}s`.",
                    self.own_names(),
                    what.replace(' ', "_")
                );
                Err(node.error(ErrorKind::WrongContexts, reason))
            }
        }
    }
}
