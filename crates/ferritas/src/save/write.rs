//! Turning the simulated state into a document.

use super::document::{Style, Writer};
use super::value::{Value, require_fields, simulated};
use super::{Error, ErrorKind, Format, INDEX_SPAN, VERSION};
use crate::context::Label;
use crate::context::{Context, Contexts, Includes, StateField, Visitor};
use crate::observe::{CollectorEntry, Kept};
use crate::schema::Entity;
use crate::schema::{ComponentRef, Schema};
use crate::storage::slots::layout::ALLOCATOR;
use crate::storage::{Slot, Slots};
use crate::util::prelude::*;

const LINES: Style = Style::Lines(1);

pub(super) fn write<W: Contexts>(world: &W, format: Format) -> Result<Vec<u8>, Error> {
    require_fields::<W>();
    let mut out = Writer::new(format);
    out.object(LINES, |out| {
        if format == Format::Json {
            out.key("ferritas").plain(VERSION);
        }
        [Section::State, Section::Contexts].into_iter().try_for_each(|section| {
            out.key(if section == Section::State { "state" } else { "contexts" }).object(LINES, |out| {
                let mut parts = Parts { world, out, section, names: Vec::new(), outcome: Ok(()) };
                W::visit(&mut parts);
                parts.outcome
            })
        })
    })?;
    Ok(out.finish())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    State,
    Contexts,
}

struct Parts<'a, W> {
    world: &'a W,
    out: &'a mut Writer,
    section: Section,
    /// Of the contexts so far.
    names: Vec<&'static str>,
    outcome: Result<(), Error>,
}

impl<W> Visitor<W> for Parts<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        if self.section != Section::Contexts || self.outcome.is_err() {
            return;
        }
        self.outcome = if self.names.contains(&C::NAME) {
            let reason = format!("two kinds of context are called {}, and a save goes by name. Rename one.", C::NAME);
            Err(Error::new(ErrorKind::Unsavable, reason))
        } else {
            self.out.key(C::NAME).object(LINES, |out| write_context(self.world.part(), out))
        };
        self.names.push(C::NAME);
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        if self.section == Section::State && self.outcome.is_ok() {
            let written = self.out.key(field.name).value(Value::of_field(&field, self.world));
            self.outcome = written.map_err(|error| error.within(format_args!("state field `{}`", field.name)));
        }
    }
}

fn write_context<C: Schema>(context: &Context<C>, out: &mut Writer) -> Result<(), Error> {
    if context.core().is_destroying() {
        let reason = format!("a {} entity is half destroyed. Queue the save with `edits.run`.", C::NAME);
        return Err(Error::new(ErrorKind::Unsettled, reason));
    }
    let slots = &context.core().storage().slots;
    write_entities(context, out)?;
    out.key("collectors").array(LINES, |out| {
        context
            .core()
            .collectors()
            .simulated()
            .into_iter()
            .try_for_each(|(id, entry)| write_collector(context, id, entry, out))
    })?;
    let unsettled =
        context.core().unreported().iter().map(|&index| &C::components()[index]).filter(|info| !info.is_transient());
    let unsettled: Vec<_> = unsettled.map(|info| info.name()).collect();
    if !unsettled.is_empty() {
        out.key("unsettled").plain(unsettled);
    }
    let (start, next) = slots.counters();
    if next.wrapping_sub(start) > INDEX_SPAN {
        let reason = format!("the next creation index of {} is more than 2^63 after its first.", C::NAME);
        return Err(Error::new(ErrorKind::TooLarge, reason));
    }
    out.key("start_index").plain(start);
    out.key("next_index").plain(next);
    out.key("generations").array(Style::Lines(32), |out| slots.last_generations().for_each(|last| out.plain(last)));
    out.key("layout").object(LINES, |out| write_layout(slots, out));
    Ok(())
}

fn write_entities<C: Schema>(context: &Context<C>, out: &mut Writer) -> Result<(), Error> {
    let storage = context.core().storage();
    // The binary format names each component once, and then goes by its position in that list.
    let used = simulated::<C>().filter(|info| storage.column(info.index()).blocks().next().is_some());
    let mut positions = vec![None; C::components().len()];
    used.clone().enumerate().for_each(|(position, info)| positions[info.index()] = Some(position));
    if out.format == Format::Binary {
        out.key("components").plain(used.map(|info| info.name()).collect::<Vec<_>>());
    }
    let slots = (0..storage.slots.blocks()).flat_map(|block| Slot::each(block, storage.slots.live(block)));
    out.key("entities").array(LINES, |out| {
        slots.map(|slot| storage.slots.entity(slot).typed()).try_for_each(|entity: Entity<C>| {
            let written = write_entity(context, entity, &positions, out);
            written.map_err(|error| error.within(format_args!("{} entity {entity}", C::NAME)))
        })
    })
}

fn write_entity<C: Schema>(
    context: &Context<C>,
    entity: Entity<C>,
    positions: &[Option<usize>],
    out: &mut Writer,
) -> Result<(), Error> {
    let (storage, slot, name) =
        (context.core().storage(), context.core().storage().slots.slot_of(entity.raw), context.name_of(entity));
    let components = |out: &mut Writer| {
        let values = storage.components_of(slot).filter_map(|index| positions[index].zip(storage.value(index, slot)));
        values.into_iter().try_for_each(|(position, value)| match out.format {
            Format::Json => write_component(value, out.key(value.info().name())),
            Format::Binary => write_component(value, out.key(position)),
        })
    };
    match out.format {
        Format::Json => out.object(Style::Inline, |out| {
            out.key("id").plain(entity);
            out.key("index").plain(storage.slots.creation_index_at(slot));
            name.into_iter().for_each(|name| out.key("name").plain(name));
            out.key("components").object(Style::Inline, components)
        }),
        Format::Binary => out.array(Style::Inline, |out| {
            out.plain(entity.raw.number);
            out.plain(storage.slots.creation_index_at(slot));
            out.object(Style::Inline, components).map(|()| name.into_iter().for_each(|name| out.plain(name)))
        }),
    }
}

fn write_component(component: ComponentRef<'_>, out: &mut Writer) -> Result<(), Error> {
    match Value::of_component(component) {
        Some(value) => out.value(value).map_err(|error| error.about(component.info().name())),
        // As a struct without fields, so that a flag can gain fields that have defaults.
        None => out.object(Style::Inline, |_| Ok(())),
    }
}

fn write_collector<C: Schema>(
    context: &Context<C>,
    id: u32,
    entry: &CollectorEntry,
    out: &mut Writer,
) -> Result<(), Error> {
    let Label { name, trigger } = context.core().label(entry);
    let has_values = |kept: &&Kept| !kept.values.info().is_transient() && !kept.records.is_empty();
    let mut kept = entry.values.kept.iter().filter(has_values).peekable();
    let written = out.object(Style::Inline, |out| {
        out.key("name").plain(&name);
        out.key("trigger").plain(trigger);
        out.key("active").plain(entry.active);
        out.key("pending").plain(Entity::<C>::typed_slice(context.core().collectors().pending(id)));
        if kept.peek().is_none() {
            return Ok(());
        }
        out.key("kept").object(Style::Inline, |out| {
            kept.try_for_each(|kept| out.key(kept.values.info().name()).array(LINES, |out| write_kept(kept, out)))
        })
    });
    written.map_err(|error| error.within(format_args!("{} collector `{name}`", C::NAME)))
}

fn write_kept(kept: &Kept, out: &mut Writer) -> Result<(), Error> {
    let mut records: Vec<_> = kept.records.iter().map(|(entity, record)| (entity.typed::<()>(), record)).collect();
    records.sort_unstable_by_key(|&(entity, _)| entity);
    records.into_iter().try_for_each(|(entity, record)| {
        let written = out.object(Style::Inline, |out| {
            out.key("id").plain(entity);
            [("previous", record.previous), ("removed", record.removed)].into_iter().try_for_each(|(key, position)| {
                let value = position.and_then(|position| kept.values.get(position as usize));
                value.map_or(Ok(()), |value| write_component(value, out.key(key)))
            })
        });
        written.map_err(|error| error.within(format_args!("kept for entity {entity}")))
    })
}

fn write_layout(slots: &Slots, out: &mut Writer) {
    out.key("allocator").plain(ALLOCATOR);
    out.key("shapes").array(LINES, |out| {
        for shape in slots.layout() {
            out.object(Style::Inline, |out| {
                // Text, since tools that read JSON numbers as floats would round it.
                out.key("key").plain(format!("{:016x}", shape.key));
                shape.current.into_iter().for_each(|current| out.key("current").plain(current));
                out.key("others").plain(&shape.others);
            });
        }
    });
}
