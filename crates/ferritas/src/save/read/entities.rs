//! Giving the entities of one context their slots, and then their components.

use core::any::Any;

use super::components::{Components, read_value};
use super::links;
use super::slots::{Counters, read_generations, read_layout, read_moves};
use crate::context::ContextState;
use crate::save::saved::{PackedColumn, SavedContext, SavedEntity, SavedValue};
use crate::save::{Error, ErrorKind, Options};
use crate::schema::{ComponentInfo, RawEntity, RawSchema, ShapeKey};
use crate::storage::slots::layout::{Draft, MAX_SLOTS};
use crate::storage::{Slot, Slots, StorageCopy};
use crate::util::prelude::*;

/// How far a handle may reach past the listed generations. Slots take memory, and only those are limited.
const UNLISTED_SLOTS: usize = 4096;

pub(super) fn read(
    saved: &SavedContext<'_>,
    components: &Components<'_>,
    schema: &RawSchema,
    state: &mut ContextState,
    options: &Options,
) -> Result<(), Error> {
    let (slots, handles) = place_all(saved, components, options)?;
    for (entity, &handle) in saved.entities.iter().zip(&handles) {
        for (id, value) in &entity.components {
            let Some(info) = components.get(*id)? else { continue };
            let stored = read_value(info, value)
                .and_then(|value| put(&mut state.storage, info, slots.slot_of(handle), value, entity));
            stored.map_err(|error| error.within(entity.place(components.context)))?;
        }
        if let Some(name) = entity.name.as_deref().filter(|name| !name.is_empty()) {
            state.names.insert(handle, name.into());
        }
    }
    for PackedColumn { component, holders, values } in &saved.columns {
        let (Some(info), mut rest) = (components.get(*component)?, *values) else { continue };
        let ops = info.value_ops();
        for &holder in holders {
            let value = match ops {
                Some(ops) => rest.take_value(ops).map_err(|error| error.about(info.name())),
                None => rest.take_node().and_then(|flag| read_value(info, &SavedValue::InFile(flag))),
            };
            let (entity, slot) = (&saved.entities[holder], slots.slot_of(handles[holder]));
            let stored = value.and_then(|value| put(&mut state.storage, info, slot, value, entity));
            stored.map_err(|error| error.within(entity.place(components.context)))?;
        }
        rest.expect_end()?;
    }
    links::read(saved, components, schema, &mut state.storage, (&slots, &handles))?;
    state.storage.complete(slots);
    Ok(())
}

fn put(
    storage: &mut StorageCopy,
    info: &ComponentInfo,
    slot: Slot,
    value: Box<dyn Any>,
    entity: &SavedEntity<'_>,
) -> Result<(), Error> {
    let column = storage.column(info.index());
    if column.has(slot) {
        return Err(entity.node.malformed("the entity has it twice, under two names").about(info.name()));
    }
    if let Some(holder) = info.is_unique().then(|| column.unique_slot()).flatten() {
        let reason = format!("it is unique, and the entity in slot {} has it too. Remove one.", holder.index());
        return Err(entity.node.error(ErrorKind::DuplicateUnique, reason).about(info.name()));
    }
    storage.put(info.index(), slot, value);
    Ok(())
}

/// For each entity, the shape of the components that it will have.
fn shapes(saved: &SavedContext<'_>, components: &Components<'_>) -> Result<Vec<ShapeKey>, Error> {
    let share = |id, entity: &SavedEntity<'_>| match components.get(id) {
        Ok(info) => Ok(info.map_or(ShapeKey::EMPTY, ShapeKey::of)),
        Err(error) => Err(error.within(entity.place(components.context))),
    };
    let mut shapes = vec![ShapeKey::EMPTY; saved.entities.len()];
    for (entity, shape) in saved.entities.iter().zip(&mut shapes) {
        for &(id, _) in &entity.components {
            *shape = shape.with(share(id, entity)?);
        }
    }
    for column in &saved.columns {
        let Some(&first) = column.holders.first() else { continue };
        let share = share(column.component, &saved.entities[first])?;
        column.holders.iter().for_each(|&holder| shapes[holder] = shapes[holder].with(share));
    }
    Ok(shapes)
}

/// Returns the slots, and the handle of each entity.
fn place_all(
    saved: &SavedContext<'_>,
    components: &Components<'_>,
    options: &Options,
) -> Result<(Slots, Vec<RawEntity>), Error> {
    let (shapes, mut counters, mut draft) = (shapes(saved, components)?, Counters::read(saved)?, Draft::new());
    let in_layout = |error: Error| error.within(format_args!("the layout of {}", components.context));
    saved.generations.map_or(Ok(()), |list| read_generations(list, &mut draft, options))?;
    saved.layout.map_or(Ok(()), |layout| read_moves(layout, &mut draft)).map_err(in_layout)?;
    let (limit, mut reshaped) = ((draft.listed() + UNLISTED_SLOTS).min(MAX_SLOTS), HashMap::default());
    for (entity, shape) in saved.entities.iter().zip(shapes.iter().map(|shape| shape.all)) {
        let placed = counters.claim(entity).and_then(|()| occupy(&mut draft, entity, shape, limit));
        placed.map_err(|error| error.within(entity.place(components.context)))?;
        if entity.shape != shape {
            reshaped.entry(entity.shape).or_insert(shape);
        }
    }
    let layout = saved.layout.map_or(Ok(Vec::new()), |layout| read_layout(layout, &reshaped));
    let mut slots = draft.finish(&layout.map_err(in_layout)?);
    for (entity, handle) in saved.entities.iter().filter_map(|entity| Some((entity, entity.handle?))) {
        slots.set_creation_index(slots.slot_of(handle), counters.index_of(entity));
    }
    // Those without a handle get one when all others have theirs.
    let handles = saved.entities.iter().zip(shapes);
    let handles = handles.map(|(entity, shape)| {
        entity.handle.unwrap_or_else(|| slots.allocate_loaded(shape, counters.index_of(entity)))
    });
    let (handles, (start, next)) = (handles.collect(), counters.start_and_next());
    slots.set_counters(start, next);
    Ok((slots, handles))
}

fn occupy(draft: &mut Draft, entity: &SavedEntity<'_>, shape: u64, limit: usize) -> Result<(), Error> {
    let Some(handle) = entity.handle else { return Ok(()) };
    let slot = handle.number();
    let fault = match draft.occupant(slot) {
        _ if slot >= limit => format!("slot {slot} is far beyond those in `generations`"),
        (generation, true) => format!("the entity {slot}v{generation} has that slot already"),
        (last, _) if handle.generation.get() < last => format!("that slot has got to {slot}v{last}"),
        _ => {
            draft.occupy(handle, shape);
            return Ok(());
        }
    };
    Err(entity.node.malformed(format_args!("{fault}. Leave out `id` to get a new handle.")))
}
