//! The names that a save has.

use alloc::borrow::Cow;

use crate::save::document::Node;
use crate::save::{Error, ErrorKind};
use crate::util::prelude::*;

/// A binary save pays for a name once, and it may be hashed for each entity.
const MAX_NAME: usize = 1000;

/// A name, and where the save first has it.
pub(in crate::save) struct Name<'a> {
    pub(in crate::save) text: Cow<'a, str>,
    pub(in crate::save) node: Node<'a>,
}

impl<'a> Name<'a> {
    pub(super) fn read(node: Node<'a>) -> Result<Self, Error> {
        Ok(Self { text: node.text()?, node })
    }
}

/// A position in [`ComponentNames`].
pub(in crate::save) type ComponentId = usize;

/// Every name of a component that the save of a context has.
#[derive(Default)]
pub(in crate::save) struct ComponentNames<'a> {
    pub(in crate::save) list: Vec<Name<'a>>,
    ids: HashMap<Cow<'a, str>, ComponentId>,
}

impl<'a> ComponentNames<'a> {
    pub(super) fn read(&mut self, node: Node<'a>) -> Result<ComponentId, Error> {
        let text = node.text()?;
        if text.len() > MAX_NAME {
            return Err(node.error(ErrorKind::TooLarge, "the name of a component has more than 1,000 bytes."));
        }
        Ok(self.ids.get(&text).copied().unwrap_or_else(|| self.add(Name { text, node })))
    }

    /// For a name that the save need not have.
    pub(in crate::save) fn id(&mut self, text: &str, node: Node<'a>) -> ComponentId {
        self.ids.get(text).copied().unwrap_or_else(|| self.add(Name { text: text.to_owned().into(), node }))
    }

    fn add(&mut self, name: Name<'a>) -> ComponentId {
        self.ids.insert(name.text.clone(), self.list.len());
        self.list.push(name);
        self.list.len() - 1
    }
}
