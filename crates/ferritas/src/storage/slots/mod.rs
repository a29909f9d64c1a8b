//! Hands out slots, and leads from a handle to its slot.
//!
//! `roster` says who is in each slot, `shapes` chooses the block for a new entity, and `moves` lets entities trade
//! slots. Nothing that can be seen from outside depends on capacity, addresses or hash seeds.

mod block;
pub(super) mod delta;
mod dormant;
#[cfg(feature = "persist")]
pub(crate) mod layout;
mod moves;
mod paging;
mod rewind;
mod roster;
mod shapes;

use block::Block;
pub(crate) use roster::Handles;
use roster::Roster;
use shapes::Shapes;

use super::slot::Slot;
use crate::schema::{RawEntity, ShapeKey, VACANT};
use crate::util::bits::{self, BLOCK, BitSet, ones};
use crate::util::hints::rarely;
use crate::util::platform::OnceLock;
use crate::util::prelude::*;
use crate::util::{InstanceId, Marks};

const NONE: u32 = u32::MAX;
/// A number that reaches it is retired with its slot, so that no handle is ever issued twice.
const LAST_GENERATION: u32 = VACANT - 1;
const MAX_BLOCKS: usize = 1 << 25;

/// While that of a block, or of all, stays the same, the entities that were alive there still are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    epoch: u32,
    releases: u64,
}

pub struct Slots {
    roster: Roster,
    shapes: Shapes,
    len: usize,
    start_index: u64,
    next_index: u64,
    /// The blocks that have no entity, and a slot that is not retired.
    empty: BitSet,
    /// No word of `empty` before this one has a bit.
    first_empty: usize,
    /// The block at which the next pack with a budget starts to look.
    pub(super) pack_start: usize,
    /// Counts restores. Two entities with one handle differ in the epoch they were born in.
    epoch: u32,
    releases: u64,
    instance: InstanceId,
    /// Gives the numbers of handles. Built on first use, since few programs look entities up this way.
    by_creation_index: OnceLock<HashMap<u64, u32>>,
    /// Kept only for a timeline.
    refiled: Option<Marks>,
}

impl Slots {
    pub(super) fn new(start_index: u64) -> Self {
        Self {
            roster: Roster::default(),
            shapes: Shapes::default(),
            len: 0,
            start_index,
            next_index: start_index,
            empty: BitSet::default(),
            first_empty: 0,
            pack_start: 0,
            epoch: 0,
            releases: 0,
            instance: InstanceId::fresh(),
            by_creation_index: OnceLock::new(),
            refiled: None,
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// How many blocks there are, and 64 times as many slots and numbers.
    #[inline(always)]
    pub(crate) fn blocks(&self) -> usize {
        self.roster.block_count()
    }

    /// The blocks of one summary word that may have entities.
    #[inline(always)]
    pub(crate) fn occupied(&self, word: usize) -> u64 {
        bits::below(self.blocks(), word) & !self.empty.word(word)
    }

    /// How many blocks have entities.
    pub(crate) fn occupied_count(&self) -> usize {
        self.shapes.blocks()
    }

    /// The blocks that have entities, with their masks, in ascending order.
    pub(crate) fn live_blocks(&self) -> impl DoubleEndedIterator<Item = (usize, u64)> + Clone {
        let words = (0..self.blocks().div_ceil(BLOCK)).filter(|&word| self.occupied(word) != 0);
        let blocks = words.flat_map(|word| word * BLOCK..(word + 1) * BLOCK);
        blocks.map(|block| (block, self.live(block))).filter(|&(_, live)| live != 0)
    }

    /// No block from this one on has an entity.
    pub(crate) fn extent(&self) -> usize {
        self.live_blocks().next_back().map_or(0, |(block, _)| block + 1)
    }

    /// The slots that exist and can take a new entity.
    pub(crate) fn reusable(&self) -> usize {
        self.blocks() * BLOCK - self.roster.books.iter().map(|block| block.taken.count_ones() as usize).sum::<usize>()
    }

    #[inline(always)]
    pub(crate) fn live(&self, block: usize) -> u64 {
        self.roster.block(block).map_or(0, |block| block.live)
    }

    #[inline(always)]
    pub(crate) fn contains(&self, entity: RawEntity) -> bool {
        self.find(entity).is_some()
    }

    /// The slot of `entity`, if it is alive.
    #[inline(always)]
    pub(crate) fn find(&self, entity: RawEntity) -> Option<Slot> {
        self.roster.find(entity)
    }

    /// The slot that goes with the number of `entity`. If that is dead, the slot may hold another, or not exist.
    #[inline(always)]
    pub(crate) fn slot_of(&self, entity: RawEntity) -> Slot {
        self.roster.slot_of(entity.number())
    }

    /// The slot that goes with a handle's number.
    #[inline(always)]
    pub(super) fn slot_numbered(&self, number: usize) -> Slot {
        self.roster.slot_of(number)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: Slot) {
        self.roster.prefetch(slot);
    }

    /// The entity in a slot that has one.
    #[inline(always)]
    pub(crate) fn entity(&self, slot: Slot) -> RawEntity {
        debug_assert!(self.roster.occupant(slot).generation & VACANT == 0, "a vacant slot has no entity");
        self.roster.entity(slot)
    }

    /// The live entity whose handle has this number.
    #[inline(always)]
    pub(crate) fn entity_numbered(&self, number: usize) -> Option<RawEntity> {
        let generation = self.generation_of(number);
        (generation & VACANT == 0).then_some(RawEntity::new(number, generation))
    }

    /// The generation of the entity with this number, or that of the last with `VACANT` set.
    #[inline(always)]
    pub(crate) fn generation_of(&self, number: usize) -> u32 {
        self.roster.generation_of(number)
    }

    /// The handles of a block that has entities.
    #[inline(always)]
    pub(crate) fn handles(&self, block: usize) -> Handles<'_> {
        self.roster.handles(block)
    }

    /// Lists the entities of a full block.
    #[inline(always)]
    pub(crate) fn entities_of_block(&self, block: usize, entities: &mut [RawEntity; BLOCK]) {
        let handles = self.handles(block);
        // Copies cannot alias `entities`, so the loop is vectorised.
        let (numbers, generations) = (*handles.numbers, *handles.generations);
        let handles = Handles { numbers: &numbers, generations: &generations, ..handles };
        for (offset, entity) in entities.iter_mut().enumerate() {
            *entity = handles.at(offset);
        }
    }

    #[inline(always)]
    pub(crate) fn stamp(&self, block: usize) -> Stamp {
        Stamp { epoch: self.epoch, releases: self.roster.block(block).map_or(0, |block| block.releases) }
    }

    /// The stamp of all blocks, unless a pack has parted numbers from slots.
    #[inline]
    pub(crate) fn stamp_of_unmoved(&self) -> Option<(InstanceId, Stamp)> {
        (!self.roster.moved).then_some((self.instance, Stamp { epoch: self.epoch, releases: self.releases }))
    }

    /// Known until the number is used again. A load or a shrink may forget it for the dead.
    pub(crate) fn creation_index(&self, entity: RawEntity) -> Option<u64> {
        let occupant = self.roster.occupant(self.slot_of(entity));
        let known = occupant.creation_index != u64::MAX || occupant.generation & VACANT == 0;
        (known && occupant.generation & !VACANT == entity.generation.get()).then_some(occupant.creation_index)
    }

    pub(crate) fn find_by_creation_index(&self, creation_index: u64) -> Option<RawEntity> {
        let map = self.by_creation_index.get_or_init(|| self.creation_entries().collect());
        self.entity_numbered(*map.get(&creation_index)? as usize)
    }

    fn creation_entries(&self) -> impl Iterator<Item = (u64, u32)> {
        let slots = self.live_blocks().flat_map(|(block, live)| Slot::each(block, live));
        slots.map(|slot| self.roster.occupant(slot)).map(|occupant| (occupant.creation_index, occupant.number))
    }

    /// That of the next entity.
    pub(crate) fn next_creation_index(&self) -> u64 {
        self.next_index
    }

    pub(crate) fn restart_creation_index(&mut self) {
        self.next_index = self.start_index;
    }

    /// Calls `opened` with the block if that may have had no entity before.
    #[inline(always)]
    pub(super) fn allocate(&mut self, key: ShapeKey, opened: impl FnOnce(usize)) -> (RawEntity, Slot) {
        let remembered = self.shapes.remembered(key.all);
        if self.roster.books.get(remembered).is_some_and(|block| block.taken != u64::MAX) {
            return self.allocate_in(remembered, remembered);
        }
        rarely();
        let slot = self.allocate_in_next_block(key, opened);
        (self.entity(slot), slot)
    }

    #[inline(always)]
    fn allocate_in(&mut self, block: usize, page: usize) -> (RawEntity, Slot) {
        let creation_index = self.next_index;
        (self.next_index, self.len) = (creation_index.wrapping_add(1), self.len + 1);
        let (entity, slot) = self.roster.enter(block, page, creation_index);
        if self.epoch != 0 || self.by_creation_index.get_mut().is_some() {
            self.record_birth(entity, page * BLOCK + slot.offset());
        }
        (entity, slot)
    }

    #[inline(never)]
    fn record_birth(&mut self, entity: RawEntity, position: usize) {
        self.roster.set_birth(position, self.epoch);
        if let Some(map) = self.by_creation_index.get_mut() {
            map.insert(self.roster.creation_indices[position], entity.number);
        }
    }

    #[inline(never)]
    fn allocate_in_next_block(&mut self, key: ShapeKey, opened: impl FnOnce(usize)) -> Slot {
        let block = self.block_for(self.admitted(key));
        opened(block);
        let page = self.roster.wake(block);
        self.allocate_in(block, page).1
    }

    /// The lowest block that has no entities, which may be a new one.
    pub(super) fn lowest_empty(&mut self) -> usize {
        let words = self.empty.words();
        self.first_empty += words.iter().skip(self.first_empty).take_while(|&&word| word == 0).count();
        ones(self.first_empty, bits::word(words, self.first_empty)).next().unwrap_or(self.blocks())
    }

    /// Says whether a block is one of those that any shape may take.
    fn set_empty(&mut self, index: usize, empty: bool) {
        // Touched in any case, so that emptying the block later does not allocate.
        self.empty.insert(index);
        match empty {
            true => self.first_empty = self.first_empty.min(index / BLOCK),
            false => _ = self.empty.remove(index),
        }
    }

    /// Takes an entity that is being destroyed out of the listings, while its handle still works.
    pub(crate) fn hide(&mut self, slot: Slot) {
        self.roster.block_mut(slot.block()).live &= !slot.bit();
    }

    /// Frees a slot that has an entity. Returns whether its block is now without any.
    #[inline(always)]
    pub(super) fn release(&mut self, slot: Slot) -> bool {
        (self.len, self.releases) = (self.len - 1, self.releases + 1);
        if self.by_creation_index.get_mut().is_some() {
            self.forget_creation(slot);
        }
        let block = self.roster.leave(slot);
        block.count < block.floor && self.refile(slot.block())
    }

    #[inline(never)]
    fn forget_creation(&mut self, slot: Slot) {
        if let Some(map) = self.by_creation_index.get_mut() {
            map.remove(&self.roster.occupant(slot).creation_index);
        }
    }

    /// Makes room for `additional` more entities. They will be in the blocks below the one returned.
    pub(super) fn reserve(&mut self, additional: usize) -> usize {
        let empty: u32 = self.empty.words().iter().map(|word| word.count_ones()).sum();
        let (blocks, has_dormant) = (additional.div_ceil(BLOCK), self.roster.books.len() < self.blocks());
        let pages = blocks.saturating_sub(if has_dormant { 0 } else { empty as usize });
        self.roster.reserve(pages);
        self.empty.word_mut((self.blocks() + pages) / BLOCK);
        self.extent() + blocks
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.roster.shrink_to_fit();
        self.shapes.forget_cursors();
        self.by_creation_index.take();
    }
}

#[cfg(test)]
mod tests;
