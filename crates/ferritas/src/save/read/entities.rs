//! Reading the entities of one context, and the slots that they are in.

use super::components::{Components, Values};
use crate::context::ContextState;
use crate::save::document::Node;
use crate::save::{Error, ErrorKind, Format, INDEX_SPAN};
use crate::schema::Schema;
use crate::schema::{Entity, RawEntity};
use crate::storage::Slot;
use crate::storage::slots::layout::{ALLOCATOR, Draft, MAX_SLOTS, ShapeLayout};
use crate::util::prelude::*;

/// How far a handle may reach past the listed generations. Slots take memory, so the file must pay for them.
const UNLISTED_SLOTS: usize = 4096;

/// What a save says of one entity.
struct Record<'a> {
    node: Node<'a>,
    handle: Option<RawEntity>,
    index: Option<u64>,
    name: Option<String>,
    components: Option<Node<'a>>,
}

pub(super) struct Entities<'a, C> {
    state: &'a mut ContextState,
    components: &'a Components,
    draft: Draft,
    schema: core::marker::PhantomData<C>,
    slot_limit: usize,
    start_index: u64,
    /// The next creation index, less the first.
    created: u64,
    indices: HashSet<u64>,
    /// In the order listed, the slot and the creation index of each entity that has been placed.
    placed: Vec<(usize, Option<u64>)>,
    /// Those without a handle, which get one when all others have theirs.
    newcomers: Vec<Node<'a>>,
    /// The shapes that renamed and skipped components have changed: from as saved to as now.
    reshaped: HashMap<u64, u64>,
}

impl<'a, C: Schema> Entities<'a, C> {
    pub(super) fn new(
        state: &'a mut ContextState,
        components: &'a Components,
        [start, next]: [Option<Node<'_>>; 2],
        generations: Option<Node<'_>>,
    ) -> Result<Self, Error> {
        let start_index = start.map_or(Ok(0), Node::parse)?;
        let created = next.map_or(Ok(0), |next| count_from(start_index, next.parse()?, next, INDEX_SPAN))?;
        let (mut draft, mut listed) = (Draft::new(), 0);
        if let Some(generations) = generations {
            generations.each_item(|generation| {
                if listed == MAX_SLOTS || !draft.set_generation(listed, generation.parse()?) {
                    return Err(generation.malformed("slots and generations are below 2^31"));
                }
                listed += 1;
                Ok(())
            })?;
        }
        let slot_limit = (listed + UNLISTED_SLOTS).min(MAX_SLOTS);
        let (indices, placed, newcomers, reshaped) = Default::default();
        Ok(Self {
            state,
            components,
            draft,
            schema: core::marker::PhantomData,
            slot_limit,
            start_index,
            created,
            indices,
            placed,
            newcomers,
            reshaped,
        })
    }

    pub(super) fn read(&mut self, node: Node<'a>) -> Result<(), Error> {
        let record = self.record(node).map_err(|error| error.within(place::<C>(None)))?;
        let read = self.claim_index(&record).and_then(|()| match record.handle {
            Some(handle) => self.place(handle, &record),
            None => {
                self.newcomers.push(node);
                Ok(())
            }
        });
        read.map_err(|error| error.within(place::<C>(record.handle)))
    }

    fn record(&self, node: Node<'a>) -> Result<Record<'a>, Error> {
        let (handle, [index, components, name]) = if node.format == Format::Json {
            let [id, rest @ ..] = node.fields(["id", "index", "components", "name"])?;
            (id.map(Node::parse::<Entity<C>>).transpose()?.map(|entity| entity.raw), rest)
        } else {
            let (mut items, mut count) = ([None; 4], 0);
            node.each_item(|item| {
                *items.get_mut(count).ok_or_else(|| item.malformed("an entity has at most four items"))? = Some(item);
                count += 1;
                Ok(())
            })?;
            let [slot, rest @ ..] = items;
            let slot = node.require(slot, "slot")?.parse::<u32>()? as usize;
            match self.draft.occupant(slot) {
                (0, _) => return Err(node.malformed(format_args!("slot {slot} has no generation"))),
                (generation, _) => (Some(RawEntity::new(slot, generation)), rest),
            }
        };
        let (index, name) = (index.map(Node::parse).transpose()?, name.map_or(Ok(None), Node::parse)?);
        Ok(Record { node, handle, index, name, components })
    }

    fn claim_index(&mut self, &Record { node, index, .. }: &Record<'_>) -> Result<(), Error> {
        let Some(index) = index else { return Ok(()) };
        self.created = self.created.max(count_from(self.start_index, index, node, INDEX_SPAN - 1)? + 1);
        if self.indices.insert(index) {
            return Ok(());
        }
        Err(node.malformed(format_args!("another entity has the index {index}. Leave out `index` to get a new one.")))
    }

    fn place(&mut self, handle: RawEntity, record: &Record<'_>) -> Result<(), Error> {
        let slot = handle.number();
        let fault = match self.draft.occupant(slot) {
            _ if slot >= self.slot_limit => Some(format!("slot {slot} is far beyond those in `generations`")),
            (generation, true) => Some(format!("the entity {slot}v{generation} has that slot already")),
            (last, _) if handle.generation.get() < last => Some(format!("that slot has got to {slot}v{last}")),
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(record.node.malformed(format_args!("{fault}. Leave out `id` to get a new handle.")));
        }
        let values = self.values(record)?;
        self.draft.occupy(handle, values.shape);
        if values.saved_shape != values.shape {
            self.reshaped.entry(values.saved_shape).or_insert(values.shape);
        }
        self.placed.push((slot, record.index));
        self.fill(handle, record, values)
    }

    fn values(&self, record: &Record<'_>) -> Result<Values, Error> {
        record.components.map_or_else(|| Ok(Values::default()), |node| self.components.read_all(node))
    }

    fn fill(&mut self, handle: RawEntity, record: &Record<'_>, Values { values, .. }: Values) -> Result<(), Error> {
        for (info, value) in values {
            if let Some(holder) =
                self.state.storage.column(info.index()).unique_slot().map(Slot::index).filter(|_| info.is_unique())
            {
                let reason = format!("it is unique, and the entity in slot {holder} has it too. Remove one.");
                return Err(record.node.error(ErrorKind::DuplicateUnique, reason).about(info.name()));
            }
            self.state.storage.put(info.index(), Slot::at(handle.number()), value);
        }
        if let Some(name) = record.name.as_deref().filter(|name| !name.is_empty()) {
            self.state.names.insert(handle, name.into());
        }
        Ok(())
    }

    fn index_or_next(&mut self, index: Option<u64>) -> u64 {
        index.unwrap_or_else(|| {
            self.created += 1;
            self.start_index.wrapping_add(self.created - 1)
        })
    }

    pub(super) fn finish(mut self, layout: Option<Node<'_>>) -> Result<(), Error> {
        let layout = layout.map(|layout| read_layout(layout, &self.reshaped)).transpose();
        let layout = layout.map_err(|error| error.within(format_args!("the layout of {}", C::NAME)))?;
        let mut slots = core::mem::replace(&mut self.draft, Draft::new()).finish(&layout.unwrap_or_default());
        for (slot, index) in core::mem::take(&mut self.placed) {
            slots.set_creation_index(slot, self.index_or_next(index));
        }
        for node in core::mem::take(&mut self.newcomers) {
            let mut add = || {
                let record = self.record(node)?;
                let values = self.values(&record)?;
                let handle = slots.allocate_loaded(values.shape, self.index_or_next(record.index));
                self.fill(handle, &record, values)
            };
            add().map_err(|error| error.within(place::<C>(None)))?;
        }
        slots.set_counters(self.start_index, self.start_index.wrapping_add(self.created));
        self.state.storage.complete(slots);
        Ok(())
    }
}

fn place<C: Schema>(handle: Option<RawEntity>) -> String {
    match handle {
        Some(handle) => format!("{} entity {}", C::NAME, handle.typed::<C>()),
        None => format!("an entity of {}", C::NAME),
    }
}

/// Creation indices wrap around, so they are compared by their distance from the first.
fn count_from(start: u64, index: u64, node: Node<'_>, most: u64) -> Result<u64, Error> {
    match index.wrapping_sub(start) {
        count if count <= most => Ok(count),
        _ => Err(node.malformed(format_args!("the index {index} is not within 2^63 after `start_index`, {start}"))),
    }
}

fn read_layout(node: Node<'_>, reshaped: &HashMap<u64, u64>) -> Result<Vec<ShapeLayout>, Error> {
    let mut layout = Vec::new();
    if node.require(node.field("allocator")?, "allocator")?.parse::<u64>()? != ALLOCATOR {
        return Ok(layout);
    }
    let [_, shapes] = node.fields(["allocator", "shapes"])?;
    node.require(shapes, "shapes")?.each_item(|shape| {
        let [key, current, others] = shape.fields(["key", "current", "others"])?;
        let key = shape.require(key, "key")?;
        let key = u64::from_str_radix(&key.text()?, 16).map_err(|_| key.malformed("expected 16 hexadecimal digits"))?;
        layout.push(ShapeLayout {
            key: reshaped.get(&key).copied().unwrap_or(key),
            current: current.map(Node::parse).transpose()?,
            others: others.map_or(Ok(Vec::new()), Node::parse)?,
        });
        Ok(())
    })?;
    Ok(layout)
}
