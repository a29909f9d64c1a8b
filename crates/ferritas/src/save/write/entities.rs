//! Writing entities: an object for each in JSON, and columns in a binary save.

use super::LINES;
use crate::save::document::{Style, Writer};
use crate::save::view::ContextView;
use crate::save::{Error, Format};
use crate::storage::{Column, Slot, Slots};
use crate::util::prelude::*;

pub(super) fn write(context: ContextView<'_>, out: &mut Writer) -> Result<(), Error> {
    match out.format {
        Format::Json => out.key("entities").array(LINES, |out| write_objects(context, out)),
        Format::Binary => write_columns(context, out),
    }
}

fn live(slots: &Slots) -> impl Iterator<Item = Slot> {
    slots.live_blocks().flat_map(|(block, live)| Slot::each(block, live))
}

fn write_objects(context: ContextView<'_>, out: &mut Writer) -> Result<(), Error> {
    let (slots, columns) = (context.slots(), context.components().collect::<Vec<_>>());
    live(slots).try_for_each(|slot| {
        let entity = slots.entity(slot);
        let written = out.object(Style::Inline, |out| {
            out.key("id").plain(entity.typed::<()>());
            out.key("index").plain(slots.creation_index_at(slot));
            context.names().get(&entity).into_iter().for_each(|name| out.key("name").plain(&**name));
            out.key("components").object(Style::Inline, |out| {
                let mut values = columns.iter().filter_map(|column| column.value(slot));
                values.try_for_each(|value| out.key(value.info().name()).component(value))
            })
        });
        written.map_err(|error| error.of_entity(context.schema.name, entity))
    })
}

/// Finds the position of an entity in the list of all.
struct Positions<'a> {
    slots: &'a Slots,
    /// For each block, how many entities are in earlier ones.
    before: Vec<u32>,
}

impl<'a> Positions<'a> {
    fn new(slots: &'a Slots) -> Self {
        let counts = (0..slots.extent()).map(|block| slots.live(block).count_ones());
        Self { slots, before: counts.scan(0, |sum, count| Some(core::mem::replace(sum, *sum + count))).collect() }
    }

    fn of(&self, slot: Slot) -> u32 {
        self.before[slot.block()] + (self.slots.live(slot.block()) & (slot.bit() - 1)).count_ones()
    }
}

fn write_columns(context: ContextView<'_>, out: &mut Writer) -> Result<(), Error> {
    let (slots, positions) = (context.slots(), Positions::new(context.slots()));
    out.key("entities").pack(|out| {
        for slot in live(slots) {
            let entity = slots.entity(slot);
            out.plain(entity.number);
            out.plain(entity.generation.get());
            out.plain(slots.creation_index_at(slot));
        }
        Ok(())
    })?;
    out.key("components").object(Style::Inline, |out| {
        context.components().try_for_each(|column| {
            out.key(column.info().name()).array(Style::Inline, |out| write_column(context, column, &positions, out))
        })
    })?;
    let position = |entity| positions.of(slots.slot_of(entity));
    let mut names: Vec<_> = context.names().iter().map(|(&entity, name)| (position(entity), &**name)).collect();
    names.sort_unstable();
    out.key("names")
        .object(Style::Inline, |out| names.iter().for_each(|(position, name)| out.key(position).plain(name)));
    Ok(())
}

fn write_column(
    context: ContextView<'_>,
    column: &Column,
    positions: &Positions,
    out: &mut Writer,
) -> Result<(), Error> {
    out.pack(|out| {
        let mut next = 0;
        for position in column.slots().map(|slot| positions.of(slot)) {
            out.plain(position - next);
            next = position + 1;
        }
        Ok(())
    })?;
    out.pack(|out| {
        column.slots().try_for_each(|slot| {
            let written = column.value(slot).map_or(Ok(()), |value| out.component(value));
            written.map_err(|error| error.of_entity(context.schema.name, context.slots().entity(slot)))
        })
    })
}
