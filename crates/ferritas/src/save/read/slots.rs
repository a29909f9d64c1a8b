//! Reading what decides the handles and creation indices to come.

use crate::save::document::Node;
use crate::save::format::INDEX_SPAN;
use crate::save::saved::{SavedContext, SavedEntity};
use crate::save::{Error, Options};
use crate::storage::slots::layout::{ALLOCATOR, Draft, ShapeLayout};
use crate::util::prelude::*;

/// The creation indices of a context. They wrap around, so they are compared by their distance from the first.
pub(super) struct Counters {
    start: u64,
    /// The next, less the first.
    created: u64,
    taken: HashSet<u64>,
}

impl Counters {
    pub(super) fn read(saved: &SavedContext<'_>) -> Result<Self, Error> {
        let start = saved.start_index.map_or(Ok(0), Node::parse)?;
        let created = saved.next_index.map_or(Ok(0), |next| count_from(start, next.parse()?, next, INDEX_SPAN))?;
        Ok(Self { start, created, taken: HashSet::with_capacity_and_hasher(saved.entities.len(), <_>::default()) })
    }

    pub(super) fn claim(&mut self, &SavedEntity { node, index, .. }: &SavedEntity<'_>) -> Result<(), Error> {
        let Some(index) = index else { return Ok(()) };
        self.created = self.created.max(count_from(self.start, index, node, INDEX_SPAN - 1)? + 1);
        if self.taken.insert(index) {
            return Ok(());
        }
        Err(node.malformed(format_args!("another entity has the index {index}. Leave out `index` to get a new one.")))
    }

    /// Call it once all entities have claimed theirs.
    pub(super) fn index_of(&mut self, entity: &SavedEntity<'_>) -> u64 {
        entity.index.unwrap_or_else(|| {
            self.created += 1;
            self.start.wrapping_add(self.created - 1)
        })
    }

    pub(super) fn start_and_next(&self) -> (u64, u64) {
        (self.start, self.start.wrapping_add(self.created))
    }
}

fn count_from(start: u64, index: u64, node: Node<'_>, most: u64) -> Result<u64, Error> {
    match index.wrapping_sub(start) {
        count if count <= most => Ok(count),
        _ => Err(node.malformed(format_args!("the index {index} is not within 2^63 after `start_index`, {start}"))),
    }
}

pub(super) fn read_generations(list: Node<'_>, draft: &mut Draft, options: &Options) -> Result<(), Error> {
    list.each_item(|item| {
        let (count, generation): (u32, u32) = if item.is_array() { item.parse()? } else { (1, item.parse()?) };
        options.check_slots(draft.listed() as u64 + u64::from(count))?;
        match draft.push_generations(count as usize, generation) {
            true => Ok(()),
            false => Err(item.malformed("slots and generations are below 2^31")),
        }
    })
}

const LAYOUT_KEYS: [&str; 4] = ["allocator", "shapes", "moved", "pack_start"];

/// The values of `LAYOUT_KEYS`, unless the layout is that of another allocator.
fn layout_fields(node: Node<'_>) -> Result<Option<[Option<Node<'_>>; 4]>, Error> {
    let is_known = node.require(node.field("allocator")?, "allocator")?.parse::<u64>()? == ALLOCATOR;
    is_known.then(|| node.fields(LAYOUT_KEYS)).transpose()
}

/// Reads what packs have left in a layout.
pub(super) fn read_moves(node: Node<'_>, draft: &mut Draft) -> Result<(), Error> {
    let Some([_, _, moved, pack_start]) = layout_fields(node)? else { return Ok(()) };
    draft.set_pack_start(pack_start.map_or(Ok(0), Node::parse)?);
    let Some(moved) = moved else { return Ok(()) };
    moved.each_item(|item| {
        let (number, slot): (u32, u32) = item.parse()?;
        match draft.place_number(number as usize, slot as usize) {
            true => Ok(()),
            false => Err(item.malformed("`generations` does not go that far. Remove this from `moved`.")),
        }
    })
}

/// `reshaped` has the shapes that have changed with their components: from as saved to as now.
pub(super) fn read_layout(node: Node<'_>, reshaped: &HashMap<u64, u64>) -> Result<Vec<ShapeLayout>, Error> {
    let mut layout = Vec::new();
    let Some([_, shapes, ..]) = layout_fields(node)? else { return Ok(layout) };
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
