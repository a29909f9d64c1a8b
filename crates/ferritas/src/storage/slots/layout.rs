//! The state of the allocator as saves hold it.
//!
//! A block's place follows from its entities, so a save holds only what does not: the shape of each
//! block, the current block of each shape, and the order of its others. Whatever a save says, the
//! slots built here are consistent.

use super::{LAST_GENERATION, MAX_BLOCKS, NONE, Place, Slots};
use crate::schema::{RawEntity, VACANT};
use crate::storage::slot::Slot;
use crate::util::bits::{BLOCK, locate};
use crate::util::prelude::*;

/// Names this way of allocating. A save whose layout has another number loads without its layout.
pub(crate) const ALLOCATOR: u64 = 1;

pub(crate) const MAX_SLOTS: usize = MAX_BLOCKS * BLOCK;

/// The blocks of one shape.
pub(crate) struct ShapeLayout {
    pub(crate) key: u64,
    pub(crate) current: Option<u32>,
    /// The open ones in the order they will be filled, then the full ones.
    pub(crate) others: Vec<u32>,
}

impl Slots {
    /// The creation index that a reset goes back to, and that of the next entity.
    pub(crate) fn counters(&self) -> (u64, u64) {
        (self.start_index, self.next_index)
    }

    /// For each slot, the generation of its present or last entity: zero if it has had none.
    pub(crate) fn last_generations(&self) -> impl ExactSizeIterator<Item = u32> {
        self.generations.iter().map(|generation| generation & !VACANT)
    }

    /// The creation index of the entity in a slot that has one.
    pub(crate) fn creation_index_at(&self, slot: Slot) -> u64 {
        self.creation_indices[slot.index()]
    }

    /// The shapes that have blocks, by ascending key.
    pub(crate) fn layout(&self) -> Vec<ShapeLayout> {
        let listed = |block: u32| (block != NONE).then_some(block);
        let list = |head: u32| core::iter::successors(listed(head), |&block| listed(self.blocks[block as usize].next));
        let mut shapes: Vec<_> = (self.shapes.iter())
            .map(|shape| ShapeLayout {
                key: shape.key,
                current: listed(shape.current),
                others: shape.open.into_iter().rev().flat_map(list).collect(),
            })
            .collect();
        for (index, block) in self.blocks.iter().enumerate().filter(|(_, block)| block.place == Place::Full) {
            shapes[block.shape as usize].others.push(index as u32);
        }
        shapes.retain(|shape| shape.current.is_some() || !shape.others.is_empty());
        shapes.sort_unstable_by_key(|shape| shape.key);
        shapes
    }

    /// Allocates for an entity that a save lists without a handle.
    pub(crate) fn allocate_loaded(&mut self, key: u64, creation_index: u64) -> RawEntity {
        let next = core::mem::replace(&mut self.next_index, creation_index);
        let (entity, _) = self.allocate(key, |_| ());
        self.next_index = next;
        entity
    }

    pub(crate) fn set_counters(&mut self, start: u64, next: u64) {
        (self.start_index, self.next_index) = (start, next);
    }

    pub(crate) fn set_creation_index(&mut self, slot: usize, creation_index: u64) {
        self.creation_indices[slot] = creation_index;
    }
}

/// Slots that have their entities, and whose blocks have no places yet.
pub(crate) struct Draft {
    slots: Slots,
    /// For each block with entities, the shape that it gets if the layout does not list it.
    keys: Vec<u64>,
}

impl Draft {
    pub(crate) fn new() -> Self {
        Self { slots: Slots::new(0), keys: Vec::new() }
    }

    fn cover(&mut self, slot: usize) {
        while self.slots.generations.len() <= slot {
            let block = self.slots.take_empty() as usize;
            // Saves do not say what the creation indices of the dead were.
            self.slots.creation_indices[block * BLOCK..].fill(u64::MAX);
            self.keys.push(0);
        }
    }

    /// Sets the last generation of a vacant slot below `MAX_SLOTS`. Returns false if no handle has it.
    pub(crate) fn set_generation(&mut self, slot: usize, generation: u32) -> bool {
        if generation > LAST_GENERATION {
            return false;
        }
        self.cover(slot);
        self.slots.generations[slot] = generation | VACANT;
        let (block, bit) = locate(slot);
        self.slots.blocks[block].taken |= if generation == LAST_GENERATION { bit } else { 0 };
        true
    }

    /// The generation of the present or last entity of `slot`, and whether it is present.
    pub(crate) fn occupant(&self, slot: usize) -> (u32, bool) {
        let generation = self.slots.generations.get(slot).copied().unwrap_or(VACANT);
        (generation & !VACANT, generation & VACANT == 0)
    }

    /// Puts `entity`, which has the components of the shape `key`, in its vacant slot below `MAX_SLOTS`.
    pub(crate) fn occupy(&mut self, entity: RawEntity, key: u64) {
        self.cover(entity.number());
        let (index, bit) = locate(entity.number());
        let block = &mut self.slots.blocks[index];
        if block.count == 0 {
            self.keys[index] = key;
        }
        (block.live, block.taken, block.count) = (block.live | bit, block.taken | bit, block.count + 1);
        self.slots.generations[entity.number()] = entity.generation.get();
        self.slots.len += 1;
    }

    /// Gives every block its place. Of a layout that does not fit the entities, it takes what does.
    pub(crate) fn finish(self, layout: &[ShapeLayout]) -> Slots {
        let Self { mut slots, keys } = self;
        for shape in layout {
            shape.current.into_iter().for_each(|block| slots.adopt(block as usize, shape.key, true));
            // A block joins its list at the head.
            shape.others.iter().rev().for_each(|&block| slots.adopt(block as usize, shape.key, false));
        }
        for (index, key) in keys.into_iter().enumerate().rev() {
            slots.adopt(index, key, false);
            if slots.blocks[index].count == 0 && slots.blocks[index].taken != u64::MAX {
                slots.empty.insert(index);
            }
        }
        slots.first_empty = 0;
        slots
    }
}

impl Slots {
    /// Gives a block to the shape `key`, if it has entities and no shape yet.
    fn adopt(&mut self, index: usize, key: u64, current: bool) {
        if !self.blocks.get(index).is_some_and(|block| block.count != 0 && block.place == Place::Empty) {
            return;
        }
        let number = self.shape(key);
        let (block, shape) = (&mut self.blocks[index], &mut self.shapes[number as usize]);
        block.shape = number;
        shape.blocks += 1;
        if current && shape.current == NONE {
            (block.place, block.floor, shape.current) = (Place::Current, 1, index as u32);
        } else {
            self.refile(index);
        }
    }
}
