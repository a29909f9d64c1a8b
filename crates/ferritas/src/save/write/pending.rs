//! Writing what has happened and has yet to be reacted to.

use super::LINES;
use crate::context::{CollectorState, Pending, TickEdit, TickEdits};
use crate::observe::Kept;
use crate::save::document::{Style, Writer};
use crate::save::{Error, ErrorKind};
use crate::schema::{Entity, RawSchema};
use crate::util::prelude::*;

pub(super) fn write(pending: &Pending, schema: &RawSchema, out: &mut Writer) -> Result<(), Error> {
    out.key("collectors").array(LINES, |out| {
        pending.collectors.iter().try_for_each(|collector| {
            let written = out.object(Style::Inline, |out| write_collector(collector, out));
            written.map_err(|error| error.within(format_args!("{} collector `{}`", schema.name, collector.label.name)))
        })
    })?;
    let unsettled = pending.unreported.iter().map(|&index| &schema.components[index]);
    let unsettled: Vec<_> = unsettled.filter(|info| !info.is_transient()).map(|info| info.name()).collect();
    if !unsettled.is_empty() {
        out.key("unsettled").plain(unsettled);
    }
    let mut retains = pending.retains.0.iter().filter(|(.., owner)| owner.by_system).peekable();
    if retains.peek().is_some() {
        out.key("retains").array(LINES, |out| {
            retains.for_each(|(entity, _, owner)| out.plain((entity.typed::<()>(), &owner.name)));
        });
    }
    write_inbox(&pending.inbox, schema, out).map_err(|error| error.within(format_args!("the inbox of {}", schema.name)))
}

fn write_inbox(inbox: &TickEdits, schema: &RawSchema, out: &mut Writer) -> Result<(), Error> {
    if let Some(gap) = inbox.gap {
        return Err(Error::new(ErrorKind::Unsavable, gap));
    }
    if inbox.edits.is_empty() {
        return Ok(());
    }
    out.key("inbox").array(LINES, |out| {
        inbox.edits.iter().try_for_each(|edit| out.object(Style::Inline, |out| write_edit(edit, schema, out)))
    })
}

fn write_edit(edit: &TickEdit, schema: &RawSchema, out: &mut Writer) -> Result<(), Error> {
    out.key("edit").plain(edit.action.verb());
    edit.action.entity().into_iter().for_each(|entity| out.key("id").plain(entity.typed::<()>()));
    edit.action.column().into_iter().for_each(|column| out.key("component").plain(schema.components[column].name()));
    if edit.values().next().is_none() {
        return Ok(());
    }
    out.key("components")
        .object(Style::Inline, |out| edit.values().try_for_each(|value| out.key(value.info().name()).component(value)))
}

fn write_collector(collector: &CollectorState, out: &mut Writer) -> Result<(), Error> {
    out.key("name").plain(&collector.label.name);
    out.key("trigger").plain(&collector.label.trigger);
    out.key("active").plain(collector.active);
    out.key("pending").plain(Entity::<()>::typed_slice(&collector.pending));
    let mut kept = collector.kept.iter().filter(|kept| !kept.records.is_empty()).peekable();
    if kept.peek().is_none() {
        return Ok(());
    }
    out.key("kept").object(Style::Inline, |out| {
        kept.try_for_each(|kept| out.key(kept.values.info().name()).array(LINES, |out| write_kept(kept, out)))
    })
}

fn write_kept(kept: &Kept, out: &mut Writer) -> Result<(), Error> {
    let mut records: Vec<_> = kept.records.iter().map(|(entity, record)| (entity.typed::<()>(), record)).collect();
    records.sort_unstable_by_key(|&(entity, _)| entity);
    records.into_iter().try_for_each(|(entity, record)| {
        let written = out.object(Style::Inline, |out| {
            out.key("id").plain(entity);
            [("previous", record.previous), ("removed", record.removed)].into_iter().try_for_each(|(key, position)| {
                let value = position.and_then(|position| kept.values.get(position as usize));
                value.map_or(Ok(()), |value| out.key(key).component(value))
            })
        });
        written.map_err(|error| error.within(format_args!("kept for entity {entity}")))
    })
}
