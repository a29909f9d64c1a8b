//! Parsing what a save says of one context.

use super::{ComponentNames, Name, SavedContext};
use crate::save::Error;
use crate::save::document::Node;
use crate::util::prelude::*;

const KEYS: [&str; 12] = [
    "entities",
    "components",
    "names",
    "order",
    "collectors",
    "unsettled",
    "retains",
    "inbox",
    "start_index",
    "next_index",
    "generations",
    "layout",
];

impl<'a> SavedContext<'a> {
    pub(super) fn parse(name: Name<'a>, node: Node<'a>) -> Result<Self, Error> {
        let kind = name.text.clone();
        let in_context = |error: Error| error.or_within(format_args!("context {kind}"));
        let [
            entities,
            table,
            names,
            order,
            collectors,
            unsettled,
            retains,
            inbox,
            start_index,
            next_index,
            generations,
            layout,
        ] = node.fields(KEYS).map_err(in_context)?;
        let mut saved = Self {
            name,
            components: ComponentNames::default(),
            entities: Vec::new(),
            columns: Vec::new(),
            collectors: Vec::new(),
            unsettled: Vec::new(),
            order: Vec::new(),
            inbox: Vec::new(),
            retains,
            start_index,
            next_index,
            generations,
            layout,
        };
        let mut fill = || {
            saved.parse_entities(node.require(entities, "entities")?, table, names)?;
            if let Some(order) = order {
                order.each_entry(|name, lists| saved.components.read(name).map(|id| saved.order.push((id, lists))))?;
            }
            collectors.map_or(Ok(()), |list| list.each_item(|collector| saved.parse_collector(collector)))?;
            inbox.map_or(Ok(()), |list| list.each_item(|edit| saved.parse_edit(edit)))?;
            let Some(unsettled) = unsettled else { return Ok(()) };
            unsettled.each_item(|name| saved.components.read(name).map(|id| saved.unsettled.push(id)))
        };
        fill().map_err(in_context).map(|()| saved)
    }
}
