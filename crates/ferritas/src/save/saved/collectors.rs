//! What a save says of collectors.

use alloc::borrow::Cow;

use super::{ComponentId, SavedContext, SavedValue};
use crate::save::Error;
use crate::save::document::Node;
use crate::util::prelude::*;

pub(in crate::save) struct SavedCollector<'a> {
    pub(in crate::save) node: Node<'a>,
    pub(in crate::save) name: Cow<'a, str>,
    pub(in crate::save) trigger: Cow<'a, str>,
    pub(in crate::save) active: bool,
    pub(in crate::save) pending: Option<Node<'a>>,
    pub(in crate::save) kept: Vec<SavedKept<'a>>,
}

/// The values of one component that a collector keeps.
pub(in crate::save) struct SavedKept<'a> {
    pub(in crate::save) component: ComponentId,
    /// Each handle, with its previous and its removed value.
    pub(in crate::save) records: Vec<(Node<'a>, [Option<SavedValue<'a>>; 2])>,
}

impl<'a> SavedContext<'a> {
    pub(super) fn parse_collector(&mut self, node: Node<'a>) -> Result<(), Error> {
        let mut parse = || {
            let [name, trigger, active, pending, kept] =
                node.fields(["name", "trigger", "active", "pending", "kept"])?;
            Ok(SavedCollector {
                node,
                name: node.require(name, "name")?.text()?,
                trigger: trigger.map(Node::text).transpose()?.unwrap_or_default(),
                active: active.map_or(Ok(true), Node::parse)?,
                pending,
                kept: kept.map_or(Ok(Vec::new()), |kept| self.parse_kept(kept))?,
            })
        };
        let collector = parse().map_err(|error: Error| error.within(format_args!("a collector of {}", self.name.text)));
        collector.map(|collector| self.collectors.push(collector))
    }

    fn parse_kept(&mut self, node: Node<'a>) -> Result<Vec<SavedKept<'a>>, Error> {
        let mut all = Vec::new();
        node.each_entry(|name, list| {
            let mut records = Vec::new();
            list.each_item(|record| {
                let [id, values @ ..] = record.fields(["id", "previous", "removed"])?;
                records.push((record.require(id, "id")?, values.map(|value| value.map(SavedValue::InFile))));
                Ok(())
            })?;
            all.push(SavedKept { component: self.components.read(name)?, records });
            Ok(())
        })?;
        Ok(all)
    }
}
