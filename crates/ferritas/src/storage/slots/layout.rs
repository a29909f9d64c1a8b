//! The state of the allocator as saves and checksums see it.
//!
//! A block's place follows from its entities, so a save holds only what does not: the shape of each
//! block, the current block of each shape, and the order of its others. Whatever a save says, the
//! slots built here are consistent.

use super::block::{Occupant, Place};
use super::{LAST_GENERATION, MAX_BLOCKS, NONE, Slots};
use crate::schema::{RawEntity, ShapeKey, VACANT};
use crate::storage::slot::Slot;
use crate::util::bits::BLOCK;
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
        (self.start_index, self.next_creation_index())
    }

    pub(crate) fn set_counters(&mut self, start: u64, next: u64) {
        (self.start_index, self.next_index) = (start, next);
    }

    /// The block at which the next pack with a budget starts to look.
    pub(crate) fn pack_start(&self) -> usize {
        self.pack_start
    }

    /// The number that goes with any slot, the generation of its entity or that of its last with `VACANT` set, and the
    /// creation index of its entity.
    #[inline(always)]
    pub(crate) fn occupant(&self, slot: Slot) -> (usize, u32, u64) {
        let Occupant { number, generation, creation_index, .. } = self.roster.occupant(slot);
        (number as usize, generation, creation_index)
    }

    /// The creation index of the entity in a slot that has one.
    #[inline]
    pub(crate) fn creation_index_at(&self, slot: Slot) -> u64 {
        self.roster.occupant(slot).creation_index
    }

    /// Those of a block that has entities, by offset.
    pub(crate) fn creation_indices(&self, block: usize) -> &[u64; BLOCK] {
        &self.roster.creation_indices.as_chunks().0[self.roster.expect_page(block)]
    }

    /// The slots of `block` that have no entity, not even one that is being destroyed.
    pub(crate) fn vacant(&self, block: usize) -> u64 {
        let Some(page) = self.roster.page(block) else { return u64::MAX };
        let is_vacant = |slot: &Slot| self.roster.generations[page * BLOCK + slot.offset()] & VACANT != 0;
        Slot::each(block, !self.live(block)).filter(is_vacant).fold(0, |mask, slot| mask | slot.bit())
    }

    pub(crate) fn set_creation_index(&mut self, slot: Slot, creation_index: u64) {
        let occupant = Occupant { creation_index, ..self.roster.occupant(slot) };
        self.roster.set_occupant(slot, occupant);
    }

    /// If it is known at once that the slots of `block` are vacant and have their own numbers, the one generation
    /// that all of those have.
    #[inline]
    pub(crate) fn level(&self, block: usize) -> Option<u32> {
        self.roster.level(block)
    }

    /// The wrapping sum of `term` over all blocks. It must depend only on their [occupants](Self::occupant), and be zero
    /// for a block that was never used: its sum over the dormant blocks is remembered.
    pub(crate) fn sum_of_blocks(&self, term: &dyn Fn(usize) -> u64) -> u64 {
        let dormant = (self.roster.near..self.blocks()).filter(|&block| self.roster.page(block).is_none());
        let sum = *self.roster.dormant.checksum.get_or_init(|| dormant.map(term).fold(0, u64::wrapping_add));
        self.roster.paged_blocks().map(term).fold(sum, u64::wrapping_add)
    }

    /// The generations of the present or last entities of all numbers, zero where there was none, as runs: how many
    /// numbers, and their generation. Adjacent runs may be alike.
    pub(crate) fn last_generations(&self) -> impl Iterator<Item = (usize, u32)> {
        (0..self.blocks()).flat_map(move |block| {
            let run = if self.level(block).is_some() { BLOCK } else { 1 };
            let numbers = (block * BLOCK..(block + 1) * BLOCK).step_by(run);
            numbers.map(move |number| (run, self.generation_of(number) & !VACANT))
        })
    }

    /// The shapes that have blocks, by ascending key.
    pub(crate) fn layout(&self) -> Vec<ShapeLayout> {
        let listed = |block: u32| (block != NONE).then_some(block);
        let next = |&block: &u32| listed(self.roster.block(block as usize)?.next);
        let list = |head: u32| core::iter::successors(listed(head), next);
        let mut shapes: Vec<_> = (self.shapes.list.iter())
            .map(|shape| ShapeLayout {
                key: shape.key,
                current: listed(shape.current),
                others: shape.open.into_iter().rev().flat_map(list).collect(),
            })
            .collect();
        for (index, _) in self.live_blocks() {
            if let Some(block) = self.roster.block(index).filter(|block| block.place == Place::Full) {
                shapes[block.shape as usize].others.push(index as u32);
            }
        }
        shapes.retain(|shape| shape.current.is_some() || !shape.others.is_empty());
        shapes.sort_unstable_by_key(|shape| shape.key);
        shapes
    }

    /// Allocates for an entity that a save lists without a handle.
    pub(crate) fn allocate_loaded(&mut self, key: ShapeKey, creation_index: u64) -> RawEntity {
        let next = core::mem::replace(&mut self.next_index, creation_index);
        let (entity, _) = self.allocate(key, |_| ());
        self.next_index = next;
        entity
    }

    /// Gives a block to the shape `key`, if it has entities and no shape yet.
    fn adopt(&mut self, index: usize, key: u64, current: bool) {
        if !self.roster.block(index).is_some_and(|block| block.count != 0 && block.place == Place::Empty) {
            return;
        }
        self.claim(index, key);
        if current && self.shapes.list[self.roster.block_mut(index).shape as usize].current == NONE {
            self.make_current(index);
        } else {
            self.refile(index);
        }
    }
}

/// Slots on their way out of a save. They get their generations, then their numbers, then their entities.
pub(crate) struct Draft {
    slots: Slots,
    /// How many numbers have been given a generation.
    listed: usize,
    /// For each block with entities, the shape that it gets if the layout does not list it.
    keys: HashMap<usize, u64>,
}

impl Draft {
    pub(crate) fn new() -> Self {
        Self { slots: Slots::new(0), listed: 0, keys: HashMap::default() }
    }

    pub(crate) fn listed(&self) -> usize {
        self.listed
    }

    /// Sets the last generation of the next `count` numbers. Returns false if no handle has it, or one of them.
    pub(crate) fn push_generations(&mut self, count: usize, generation: u32) -> bool {
        if generation > LAST_GENERATION || count > MAX_SLOTS - self.listed {
            return false;
        }
        let (roster, end) = (&mut self.slots.roster, self.listed + count);
        while self.listed < end {
            let slot = Slot::at(self.listed);
            if slot.offset() == 0 && end - self.listed >= BLOCK && generation != LAST_GENERATION {
                roster.push_level(generation);
                self.listed += BLOCK;
            } else {
                let page = roster.wake(slot.block());
                roster.generations[page * BLOCK + slot.offset()] = generation | VACANT;
                self.listed += 1;
            }
        }
        true
    }

    /// Gives `slot` the number `number`, in trade for its own. Returns false unless both are listed.
    pub(crate) fn place_number(&mut self, number: usize, slot: usize) -> bool {
        let listed = number.max(slot) < self.listed;
        if listed {
            self.slots.swap(self.slots.roster.slot_of(number), Slot::at(slot));
        }
        listed
    }

    pub(crate) fn set_pack_start(&mut self, block: u32) {
        self.slots.pack_start = block as usize;
    }

    /// The generation of the present or last entity of `number`, and whether it is present.
    pub(crate) fn occupant(&self, number: usize) -> (u32, bool) {
        let generation = self.slots.generation_of(number);
        (generation & !VACANT, generation & VACANT == 0)
    }

    /// Adds `entity`, which has the components of the shape `key`, and a vacant number below `MAX_SLOTS`.
    pub(crate) fn occupy(&mut self, entity: RawEntity, key: u64) {
        let slot = self.slots.slot_of(entity);
        let page = self.slots.roster.wake(slot.block());
        let block = &mut self.slots.roster.books[page];
        if block.count == 0 {
            self.keys.insert(slot.block(), key);
        }
        (block.live, block.count) = (block.live | slot.bit(), block.count + 1);
        self.slots.roster.generations[page * BLOCK + slot.offset()] = entity.generation.get();
        self.slots.roster.tell_home(page * BLOCK + slot.offset(), entity.generation.get());
        self.slots.len += 1;
    }

    /// Gives every block its place. Of a layout that does not fit the entities, it takes what does.
    pub(crate) fn finish(self, layout: &[ShapeLayout]) -> Slots {
        let Self { mut slots, keys, .. } = self;
        for (block, generations) in slots.roster.books.iter_mut().zip(slots.roster.generations.chunks(BLOCK)) {
            let retired = |mask: u64, &generation: &u32| mask << 1 | u64::from(generation == VACANT | LAST_GENERATION);
            block.taken = block.live | generations.iter().rfold(0, retired);
        }
        for shape in layout {
            shape.current.into_iter().for_each(|block| slots.adopt(block as usize, shape.key, true));
            // A block joins its list at the head.
            shape.others.iter().rev().for_each(|&block| slots.adopt(block as usize, shape.key, false));
        }
        for index in (0..slots.blocks()).rev() {
            let available = slots.roster.block(index).is_none_or(|block| block.is_available());
            slots.set_empty(index, available);
            if let Some(&key) = (!available).then(|| keys.get(&index)).flatten() {
                slots.adopt(index, key, false);
            }
        }
        if slots.roster.near != slots.blocks() || keys.len() * 2 < slots.blocks() {
            slots.shrink_to_fit();
        }
        slots
    }
}
