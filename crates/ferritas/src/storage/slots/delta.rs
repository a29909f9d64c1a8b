//! Some slots and the allocator's books on them, as they are at another moment.

use core::mem::swap;

use super::{Block, NO_CURSORS, Shape, Slots};
use crate::schema::VACANT;
use crate::util::Marks;
use crate::util::bits::{BLOCK, ones};
use crate::util::prelude::*;

#[derive(Clone, Copy)]
struct SlotState {
    generation: u32,
    birth: u32,
    creation_index: u64,
}

#[derive(Default)]
pub(in crate::storage) struct SlotsDelta {
    /// Each with its index and the slots that are covered.
    blocks: Vec<(usize, u64, Block)>,
    /// One for each covered slot, in that order.
    slots: Vec<SlotState>,
    block_count: usize,
    len: usize,
    next_index: u64,
    start_index: u64,
    /// Whether the two lists below count. Most frames change no shape.
    has_shapes: bool,
    shapes: Vec<Shape>,
    spare_shapes: Vec<u32>,
}

impl SlotsDelta {
    pub(in crate::storage) fn covered(&self) -> impl Iterator<Item = (usize, u64)> + Clone {
        self.blocks.iter().map(|&(index, mask, _)| (index, mask))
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
            self.blocks.push((index, mask, source.blocks.get(index).copied().unwrap_or(Block::EMPTY)));
            self.slots.extend(ones(index, mask).map(|slot| SlotState {
                generation: source.generations.get(slot).copied().unwrap_or(VACANT),
                birth: source.birth(slot),
                creation_index: source.creation_indices.get(slot).copied().unwrap_or(0),
            }));
        }
        (self.block_count, self.len) = (source.blocks.len(), source.len);
        (self.start_index, self.next_index) = (source.start_index, source.next_index);
        self.has_shapes =
            !marks.is_empty() && (source.shapes != target.shapes || source.spare_shapes != target.spare_shapes);
        if self.has_shapes {
            self.shapes.clone_from(&source.shapes);
            self.spare_shapes.clone_from(&source.spare_shapes);
        }
    }

    /// Trades with `target`. Doing it again undoes it.
    pub(in crate::storage) fn swap(&mut self, target: &mut Slots) {
        let block_count = core::mem::replace(&mut self.block_count, target.blocks.len());
        let reach = self.blocks.iter().fold(block_count, |reach, entry| reach.max(entry.0 + 1));
        target.set_block_count(reach.max(target.blocks.len()));
        self.list_by_creation_index(target, false);
        let mut states = self.slots.iter_mut();
        for (index, mask, block) in &mut self.blocks {
            swap(block, &mut target.blocks[*index]);
            for (slot, state) in ones(*index, *mask).zip(&mut states) {
                swap(&mut state.generation, &mut target.generations[slot]);
                swap(&mut state.creation_index, &mut target.creation_indices[slot]);
                state.birth = target.replace_birth(slot, state.birth);
            }
            let is_empty = target.blocks[*index].count == 0 && target.blocks[*index].taken != u64::MAX;
            if is_empty && *index < block_count {
                target.empty.insert(*index);
                target.first_empty = target.first_empty.min(*index / BLOCK);
            } else {
                target.empty.remove(*index);
            }
        }
        self.list_by_creation_index(target, true);
        target.set_block_count(block_count);
        swap(&mut self.len, &mut target.len);
        swap(&mut self.start_index, &mut target.start_index);
        swap(&mut self.next_index, &mut target.next_index);
        if self.has_shapes {
            swap(&mut self.shapes, &mut target.shapes);
            swap(&mut self.spare_shapes, &mut target.spare_shapes);
            target.cursors = NO_CURSORS;
            target.shape_by_key.clear();
            let used = target.shapes.iter().zip(0..).filter(|(shape, _)| shape.blocks != 0);
            target.shape_by_key.extend(used.map(|(shape, number)| (shape.key, number)));
        }
    }

    /// Adds the covered entities of `target` to its map by creation index, if it has one, or removes them.
    fn list_by_creation_index(&self, target: &mut Slots, listed: bool) {
        let Some(map) = target.by_creation_index.get_mut() else { return };
        for slot in self.covered().flat_map(|(index, mask)| ones(index, mask & target.blocks[index].live)) {
            match listed {
                true => map.insert(target.creation_indices[slot], slot as u32),
                false => map.remove(&target.creation_indices[slot]),
            };
        }
    }
}

impl Slots {
    fn set_block_count(&mut self, blocks: usize) {
        self.generations.resize(blocks * BLOCK, VACANT);
        self.creation_indices.resize(blocks * BLOCK, 0);
        self.blocks.resize(blocks, Block::EMPTY);
    }

    fn replace_birth(&mut self, slot: usize, birth: u32) -> u32 {
        if slot >= self.births.len() && birth != 0 {
            self.births.resize(self.generations.len(), 0);
        }
        self.births.get_mut(slot).map_or(0, |place| core::mem::replace(place, birth))
    }
}
