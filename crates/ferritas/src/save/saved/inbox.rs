//! What a save says of the edits that systems had queued.

use super::{ComponentId, SavedContext, SavedValue};
use crate::save::Error;
use crate::save::document::Node;
use crate::util::prelude::*;

pub(in crate::save) struct SavedEdit<'a> {
    pub(in crate::save) node: Node<'a>,
    pub(in crate::save) verb: Node<'a>,
    pub(in crate::save) id: Option<Node<'a>>,
    /// Of an edit that has no value.
    pub(in crate::save) component: Option<ComponentId>,
    pub(in crate::save) values: Vec<(ComponentId, SavedValue<'a>)>,
}

impl<'a> SavedContext<'a> {
    pub(super) fn parse_edit(&mut self, node: Node<'a>) -> Result<(), Error> {
        let [verb, id, component, components] = node.fields(["edit", "id", "component", "components"])?;
        let component = component.map(|name| self.components.read(name)).transpose()?;
        let mut values = Vec::new();
        if let Some(components) = components {
            components.each_entry(|name, value| {
                self.components.read(name).map(|component| values.push((component, SavedValue::InFile(value))))
            })?;
        }
        self.inbox.push(SavedEdit { node, verb: node.require(verb, "edit")?, id, component, values });
        Ok(())
    }
}
