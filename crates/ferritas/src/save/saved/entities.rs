//! What a save says of entities: a list of objects in JSON, and rows (format 1) or columns in a binary save.

use super::{ComponentId, SavedContext, SavedValue};
use crate::save::document::Node;
use crate::save::{Error, Format};
use crate::schema::{Entity, RawEntity};
use crate::util::const_text::stable_hash;
use crate::util::prelude::*;

pub(in crate::save) struct SavedEntity<'a> {
    pub(in crate::save) node: Node<'a>,
    pub(in crate::save) handle: Option<RawEntity>,
    pub(in crate::save) index: Option<u64>,
    pub(in crate::save) name: Option<Box<str>>,
    pub(in crate::save) components: Vec<(ComponentId, SavedValue<'a>)>,
    /// That of its components under the names that they were saved with.
    pub(in crate::save) shape: u64,
}

/// The values of one component, one after the other.
pub(in crate::save) struct PackedColumn<'a> {
    pub(in crate::save) component: ComponentId,
    /// Whose they are, as ascending positions in the list of entities.
    pub(in crate::save) holders: Vec<usize>,
    pub(in crate::save) values: Node<'a>,
}

impl<'a> SavedEntity<'a> {
    fn new(node: Node<'a>, handle: Option<RawEntity>, index: Option<u64>) -> Self {
        Self { node, handle, index, name: None, components: Vec::new(), shape: 0 }
    }

    /// How an error names it.
    pub(in crate::save) fn place(&self, context: &str) -> String {
        place(context, self.handle)
    }
}

fn place(context: &str, handle: Option<RawEntity>) -> String {
    match handle {
        Some(handle) => format!("{context} entity {}", handle.typed::<()>()),
        None => format!("an entity of {context}"),
    }
}

fn handle(node: Node<'_>, number: u64, generation: u64) -> Result<RawEntity, Error> {
    let bits = (number >> 32 == 0 && generation >> 32 == 0).then_some(generation << 32 | number);
    let entity = bits.and_then(Entity::<()>::from_bits);
    Ok(entity.ok_or_else(|| node.malformed(format_args!("{number}v{generation} is not an entity handle")))?.raw)
}

impl<'a> SavedContext<'a> {
    pub(super) fn parse_entities(
        &mut self,
        entities: Node<'a>,
        components: Option<Node<'a>>,
        names: Option<Node<'a>>,
    ) -> Result<(), Error> {
        match (entities.format, entities.version, components.or(names)) {
            (Format::Json, _, Some(stray)) => Err(stray.malformed("this belongs in an entity")),
            (Format::Json, _, None) => entities.each_item(|entity| self.parse_object(entity)),
            (Format::Binary, 1, _) => self.parse_rows(entities, components),
            (Format::Binary, ..) => self.parse_columns(entities, components, names),
        }
    }

    fn parse_object(&mut self, node: Node<'a>) -> Result<(), Error> {
        let mut handle = None;
        let mut parse = || {
            let [id, index, components, name] = node.fields(["id", "index", "components", "name"])?;
            handle = id.map(Node::parse::<Entity<()>>).transpose()?.map(|entity| entity.raw);
            self.add(node, handle, [index, components, name], |saved, key| saved.components.read(key))
        };
        parse().map_err(|error| error.within(place(&self.name.text, handle)))
    }

    fn add(
        &mut self,
        node: Node<'a>,
        handle: Option<RawEntity>,
        [index, components, name]: [Option<Node<'a>>; 3],
        mut component: impl FnMut(&mut Self, Node<'a>) -> Result<ComponentId, Error>,
    ) -> Result<(), Error> {
        let mut entity = SavedEntity::new(node, handle, index.map(Node::parse).transpose()?);
        entity.name = name.map_or(Ok(None), Node::parse)?;
        if let Some(components) = components {
            components.each_entry(|key, value| {
                let id = component(self, key)?;
                entity.shape = entity.shape.wrapping_add(stable_hash(&self.components.list[id].text));
                entity.components.push((id, SavedValue::InFile(value)));
                Ok(())
            })?;
        }
        self.entities.push(entity);
        Ok(())
    }

    /// Format 1 has an array for each entity, with components by their position in `table`.
    fn parse_rows(&mut self, entities: Node<'a>, table: Option<Node<'a>>) -> Result<(), Error> {
        let mut ids = Vec::new();
        table.map_or(Ok(()), |table| table.each_item(|name| self.components.read(name).map(|id| ids.push(id))))?;
        let generations: Vec<u32> = self.generations.map_or(Ok(Vec::new()), Node::parse)?;
        entities.each_item(|node| {
            let [number, rest @ ..] = node.items::<4>()?;
            let number: u32 = node.require(number, "slot")?.parse()?;
            let generation = generations.get(number as usize).copied().unwrap_or(0);
            self.add(node, Some(handle(node, number.into(), generation.into())?), rest, |_, key| {
                let id = ids.get(key.parse::<usize>()?).copied();
                id.ok_or_else(|| key.malformed("the list of components has none with this number"))
            })
        })
    }

    fn parse_columns(
        &mut self,
        entities: Node<'a>,
        columns: Option<Node<'a>>,
        names: Option<Node<'a>>,
    ) -> Result<(), Error> {
        let mut rest = entities.packed()?;
        while !rest.is_empty() {
            let node = rest;
            let (number, generation, index) = (rest.take_number()?, rest.take_number()?, rest.take_number()?);
            self.entities.push(SavedEntity::new(node, Some(handle(node, number, generation)?), Some(index)));
        }
        columns.map_or(Ok(()), |columns| columns.each_entry(|name, column| self.parse_column(name, column)))?;
        let Some(names) = names else { return Ok(()) };
        names.each_entry(|position, name| {
            let entity = self.entities.get_mut(position.parse::<usize>()?);
            entity.ok_or_else(|| position.malformed(NO_ENTITY))?.name = Some(name.parse()?);
            Ok(())
        })
    }

    fn parse_column(&mut self, name: Node<'a>, column: Node<'a>) -> Result<(), Error> {
        let component = self.components.read(name)?;
        let shape = stable_hash(&self.components.list[component].text);
        let [gaps, values] = column.items()?;
        let (mut gaps, values) =
            (column.require(gaps, "holders")?.packed()?, column.require(values, "values")?.packed()?);
        let (mut holders, mut next) = (Vec::new(), 0usize);
        while !gaps.is_empty() {
            let position = next.saturating_add(gaps.take_number()?.try_into().unwrap_or(usize::MAX));
            let entity = self.entities.get_mut(position).ok_or_else(|| gaps.malformed(NO_ENTITY))?;
            entity.shape = entity.shape.wrapping_add(shape);
            holders.push(position);
            next = position + 1;
        }
        self.columns.push(PackedColumn { component, holders, values });
        Ok(())
    }

    /// Gives each entity its components, for a migration.
    pub(in crate::save) fn unpack_columns(&mut self) -> Result<(), Error> {
        for PackedColumn { component, holders, mut values } in core::mem::take(&mut self.columns) {
            for holder in holders {
                self.entities[holder].components.push((component, SavedValue::InFile(values.take_node()?)));
            }
            values.expect_end()?;
        }
        Ok(())
    }
}

const NO_ENTITY: &str = "the list of entities has none at this position";
