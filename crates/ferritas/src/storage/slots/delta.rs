//! Some slots and the allocator's books on them, as they are at another moment.

use core::mem::swap;

use super::block::Occupant;
use super::shapes::Shape;
use super::{Block, Slots};
#[cfg(feature = "persist")]
use crate::schema::{RawEntity, VACANT};
use crate::storage::slot::Slot;
use crate::util::Marks;
use crate::util::prelude::*;

struct Entry {
    index: u32,
    /// The position of its first occupant.
    first: u32,
    covered: u64,
    block: Block,
}

/// Slots that have traded are both covered, so the covered slots have the same numbers between them on either side.
#[derive(Default)]
pub(in crate::storage) struct SlotsDelta {
    blocks: Vec<Entry>,
    /// One for each covered slot, in that order.
    slots: Vec<Occupant>,
    block_count: usize,
    len: usize,
    next_index: u64,
    start_index: u64,
    pack_start: usize,
    /// Whether the two lists below count. Most frames change no shape.
    has_shapes: bool,
    shapes: Vec<Shape>,
    spare_shapes: Vec<u32>,
}

impl SlotsDelta {
    pub(in crate::storage) fn covered(&self) -> impl Iterator<Item = (usize, u64)> + Clone {
        self.blocks.iter().map(|entry| (entry.index as usize, entry.covered))
    }

    pub(in crate::storage) fn bytes(&self) -> usize {
        fn bytes<T>(list: &Vec<T>) -> usize {
            list.capacity() * size_of::<T>()
        }
        bytes(&self.blocks) + bytes(&self.slots) + bytes(&self.shapes) + bytes(&self.spare_shapes)
    }

    /// Becomes what `target` needs to equal `source`, from which it differs only in marked slots and their blocks.
    pub(in crate::storage) fn capture(&mut self, source: &Slots, target: &Slots, marks: &Marks) {
        self.blocks.clear();
        self.slots.clear();
        for (index, mask) in marks.iter() {
            let block = source.roster.block(index).copied().unwrap_or(Block::EMPTY);
            self.blocks.push(Entry { index: index as u32, first: self.slots.len() as u32, covered: mask, block });
            self.slots.extend(Slot::each(index, mask).map(|slot| source.roster.occupant(slot)));
        }
        (self.block_count, self.len, self.pack_start) = (source.blocks(), source.len, source.pack_start);
        (self.start_index, self.next_index) = (source.start_index, source.next_index);
        let (own, theirs) = (&source.shapes, &target.shapes);
        self.has_shapes = !marks.is_empty() && (own.list != theirs.list || own.spare != theirs.spare);
        if self.has_shapes {
            self.shapes.clone_from(&own.list);
            self.spare_shapes.clone_from(&own.spare);
        }
    }

    /// Trades with `target`. Doing it again undoes it.
    pub(in crate::storage) fn swap(&mut self, target: &mut Slots) {
        let block_count = core::mem::replace(&mut self.block_count, target.blocks());
        self.list_by_creation_index(target, false);
        for Entry { index, first, covered, block } in &mut self.blocks {
            let (index, occupants) = (*index as usize, &mut self.slots[*first as usize..]);
            let page = target.roster.wake(index);
            target.set_empty(index, block.is_available() && index < block_count);
            swap(block, &mut target.roster.books[page]);
            for (slot, occupant) in Slot::each(index, *covered).zip(occupants) {
                let theirs = target.roster.occupant(slot);
                target.roster.set_occupant(slot, core::mem::replace(occupant, theirs));
            }
        }
        self.list_by_creation_index(target, true);
        target.roster.set_block_count(block_count);
        swap(&mut self.len, &mut target.len);
        swap(&mut self.start_index, &mut target.start_index);
        swap(&mut self.next_index, &mut target.next_index);
        swap(&mut self.pack_start, &mut target.pack_start);
        if self.has_shapes {
            swap(&mut self.shapes, &mut target.shapes.list);
            swap(&mut self.spare_shapes, &mut target.shapes.spare);
            target.shapes.rebuild();
        }
    }

    /// Adds the covered entities of `target` to its map by creation index, if it has one, or removes them.
    fn list_by_creation_index(&self, target: &mut Slots, listed: bool) {
        let (Some(map), roster) = (target.by_creation_index.get_mut(), &target.roster) else { return };
        let live = |(index, mask)| Slot::each(index, mask & roster.block(index).map_or(0, |block| block.live));
        for occupant in self.covered().flat_map(live).map(|slot| roster.occupant(slot)) {
            match listed {
                true => map.insert(occupant.creation_index, occupant.number),
                false => map.remove(&occupant.creation_index),
            };
        }
    }
}

#[cfg(feature = "persist")]
impl SlotsDelta {
    /// The handle number that goes with `slot`, and the entity there. Its block is the `nth` of those
    /// [covered](Self::covered).
    pub(in crate::storage) fn occupant(&self, nth: usize, slot: Slot) -> Option<(usize, Option<RawEntity>)> {
        let Entry { first, covered, .. } = self.blocks[nth];
        let position = first + (covered & (slot.bit() - 1)).count_ones();
        let &Occupant { number, generation, .. } =
            self.slots.get(position as usize).filter(|_| covered & slot.bit() != 0)?;
        Some((number as usize, (generation & VACANT == 0).then(|| RawEntity::new(number as usize, generation))))
    }

    /// The covered slots, by the handle numbers that go with them.
    pub(in crate::storage) fn slots_by_number(&self) -> HashMap<usize, Slot> {
        let slots = self.covered().flat_map(|(block, mask)| Slot::each(block, mask));
        self.slots.iter().map(|occupant| occupant.number as usize).zip(slots).collect()
    }
}
