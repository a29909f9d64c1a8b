//! Hands out slots, so that entities spawned with the same components share blocks.
//!
//! A *shape* is the sum of the hashes of a set of components. Each shape fills one block at a time,
//! then the fullest of its other open blocks, then the lowest empty block of any shape. A world that
//! has thinned out therefore packs itself again as it churns. Nothing here depends on capacity,
//! addresses or hash seeds.

pub(super) mod delta;
#[cfg(feature = "persist")]
pub(crate) mod layout;

use super::slot::Slot;
use crate::schema::{RawEntity, VACANT};
use crate::util::Marks;
use crate::util::bits::{self, BLOCK, BitSet, locate, ones};
use crate::util::hints::prefetch;
use crate::util::platform::OnceLock;
use crate::util::prelude::*;

const NONE: u32 = u32::MAX;
/// A slot that reaches it is retired, so that no handle is ever issued twice.
const LAST_GENERATION: u32 = VACANT - 1;
const MAX_BLOCKS: usize = 1 << 25;
/// Open blocks are listed by fullness, in steps of this many entities.
const CLASS_STEP: u8 = 16;
const CLASSES: usize = BLOCK / CLASS_STEP as usize;
const CURSORS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// No entities: any shape may take it.
    Empty,
    /// The block that its shape is filling.
    Current,
    /// In its shape's list of this class.
    Open(u8),
    /// No free slot.
    Full,
}

#[derive(Clone, Copy)]
struct Block {
    live: u64,
    /// The live slots and the retired ones.
    taken: u64,
    /// How often one of its entities has been destroyed.
    releases: u64,
    shape: u32,
    previous: u32,
    next: u32,
    count: u8,
    /// The block changes its place when `count` falls below this.
    floor: u8,
    place: Place,
}

impl Block {
    const EMPTY: Self = Self {
        live: 0,
        taken: 0,
        releases: 0,
        shape: NONE,
        previous: NONE,
        next: NONE,
        count: 0,
        floor: 0,
        place: Place::Empty,
    };
}

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    key: u64,
    current: u32,
    open: [u32; CLASSES],
    blocks: u32,
}

/// Remembers the current block of a shape.
#[derive(Clone, Copy)]
struct Cursor {
    key: u64,
    block: u32,
}

/// While that of a block stays the same, so do the handles of the slots that were live.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    epoch: u32,
    releases: u64,
}

const NO_CURSORS: [Cursor; CURSORS] = [Cursor { key: 0, block: NONE }; CURSORS];

pub(crate) struct Slots {
    /// For each slot: the generation of its entity, or that of its last with `VACANT` set.
    generations: Vec<u32>,
    creation_indices: Vec<u64>,
    blocks: Vec<Block>,
    cursors: [Cursor; CURSORS],
    len: usize,
    start_index: u64,
    next_index: u64,
    shapes: Vec<Shape>,
    spare_shapes: Vec<u32>,
    shape_by_key: HashMap<u64, u32>,
    empty: BitSet,
    /// No word of `empty` before this one has a bit.
    first_empty: usize,
    /// Counts restores. Two entities with one handle differ in the epoch they were born in.
    epoch: u32,
    /// For each slot, the epoch of its entity's birth; zero beyond the end.
    births: Vec<u32>,
    /// Built on first use, since few programs look entities up this way.
    by_creation_index: OnceLock<HashMap<u64, u32>>,
    /// Kept only for a timeline.
    refiled: Option<Marks>,
}

impl Slots {
    pub(super) fn new(start_index: u64) -> Self {
        Self {
            generations: Vec::new(),
            creation_indices: Vec::new(),
            blocks: Vec::new(),
            cursors: NO_CURSORS,
            len: 0,
            start_index,
            next_index: start_index,
            shapes: Vec::new(),
            spare_shapes: Vec::new(),
            shape_by_key: HashMap::default(),
            empty: BitSet::default(),
            first_empty: 0,
            epoch: 0,
            births: Vec::new(),
            by_creation_index: OnceLock::new(),
            refiled: None,
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// The slots that exist and can take a new entity.
    pub(crate) fn reusable(&self) -> usize {
        self.blocks.iter().map(|block| block.taken.count_zeros() as usize).sum()
    }

    #[inline(always)]
    pub(crate) fn live(&self, block: usize) -> u64 {
        if block < self.blocks.len() { self.blocks[block].live } else { 0 }
    }

    #[inline(always)]
    pub(crate) fn generations(&self) -> &[u32] {
        &self.generations
    }

    #[inline(always)]
    pub(crate) fn contains(&self, entity: RawEntity) -> bool {
        entity.number() < self.generations.len() && self.generations[entity.number()] == entity.generation.get()
    }

    /// The slot of `entity`, if it is alive.
    #[inline(always)]
    pub(crate) fn find(&self, entity: RawEntity) -> Option<Slot> {
        if self.contains(entity) { Some(self.slot_of(entity)) } else { None }
    }

    /// The slot that goes with the number of `entity`. If that is dead, the slot may hold another, or not exist.
    #[inline(always)]
    pub(crate) fn slot_of(&self, entity: RawEntity) -> Slot {
        Slot::at(entity.number())
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, entity: RawEntity) {
        prefetch(self.generations.as_ptr().wrapping_add(entity.number()));
    }

    /// The entity in a slot that has one.
    #[inline(always)]
    pub(crate) fn entity(&self, slot: Slot) -> RawEntity {
        debug_assert!(self.generations[slot.index()] & VACANT == 0, "a vacant slot has no entity");
        RawEntity::new(slot.index(), self.generations[slot.index()])
    }

    /// The number of the handles that go with `slot`, which may be vacant or not exist.
    #[cfg(feature = "persist")]
    #[inline(always)]
    pub(crate) fn number_at(&self, slot: Slot) -> usize {
        slot.index()
    }

    /// The live entity whose handle has this number.
    #[inline(always)]
    pub(crate) fn entity_numbered(&self, number: usize) -> Option<RawEntity> {
        let generation = *self.generations.get(number)?;
        (generation & VACANT == 0).then_some(RawEntity::new(number, generation))
    }

    /// Lists the entities of a full block.
    #[inline(always)]
    pub(crate) fn entities_of_block(&self, block: usize, entities: &mut [RawEntity; BLOCK]) {
        let first = block * BLOCK;
        let generations: [u32; BLOCK] = self.generations[first..].as_chunks().0[0];
        for offset in 0..BLOCK {
            entities[offset] = RawEntity::new(first + offset, generations[offset]);
        }
    }

    /// `block` exists.
    #[inline(always)]
    pub(crate) fn stamp(&self, block: usize) -> Stamp {
        Stamp { epoch: self.epoch, releases: self.blocks[block].releases }
    }

    /// Known until the slot is used again. A load does not know it for the dead, and says `u64::MAX`.
    pub(crate) fn creation_index(&self, entity: RawEntity) -> Option<u64> {
        let generation = self.generations.get(entity.number())? & !VACANT;
        let index = (generation == entity.generation.get()).then(|| self.creation_indices[entity.number()]);
        index.filter(|&index| index != u64::MAX || self.contains(entity))
    }

    pub(crate) fn find_by_creation_index(&self, creation_index: u64) -> Option<RawEntity> {
        let map = self.by_creation_index.get_or_init(|| self.creation_entries().collect());
        map.get(&creation_index).map(|&slot| self.entity(Slot::at(slot as usize)))
    }

    fn creation_entries(&self) -> impl Iterator<Item = (u64, u32)> {
        let slots = self.blocks.iter().enumerate().flat_map(|(index, block)| ones(index, block.live));
        slots.map(|slot| (self.creation_indices[slot], slot as u32))
    }

    pub(crate) fn restart_creation_index(&mut self) {
        self.next_index = self.start_index;
    }

    /// Calls `grown` with the number of blocks if that has risen.
    #[inline(always)]
    pub(super) fn allocate(&mut self, key: u64, grown: impl FnOnce(usize)) -> (RawEntity, Slot) {
        let cursor = self.cursors[key as usize % CURSORS];
        let mut index = cursor.block as usize;
        if cursor.key != key || self.blocks.get(index).is_none_or(|block| block.taken == u64::MAX) {
            index = self.next_block(key, grown);
        }
        let block = &mut self.blocks[index];
        let offset = block.taken.trailing_ones() as usize;
        block.taken |= 1 << offset;
        block.live |= 1 << offset;
        block.count += 1;
        let slot = index * BLOCK + offset;
        // Adding `VACANT` clears it.
        let generation = self.generations[slot].wrapping_add(VACANT + 1);
        self.generations[slot] = generation;
        self.creation_indices[slot] = self.next_index;
        self.next_index = self.next_index.wrapping_add(1);
        self.len += 1;
        if self.epoch != 0 || self.by_creation_index.get_mut().is_some() {
            self.record_birth(slot);
        }
        (RawEntity::new(slot, generation), Slot::at(slot))
    }

    #[inline(never)]
    fn record_birth(&mut self, slot: usize) {
        if self.epoch != 0 {
            if slot >= self.births.len() {
                self.births.resize(self.generations.len(), 0);
            }
            self.births[slot] = self.epoch;
        }
        if let Some(map) = self.by_creation_index.get_mut() {
            map.insert(self.creation_indices[slot], slot as u32);
        }
    }

    #[inline(never)]
    fn next_block(&mut self, key: u64, grown: impl FnOnce(usize)) -> usize {
        let before = self.blocks.len();
        let block = self.choose_block(key);
        self.cursors[key as usize % CURSORS] = Cursor { key, block };
        if self.blocks.len() > before {
            grown(self.blocks.len());
        }
        block as usize
    }

    fn choose_block(&mut self, key: u64) -> u32 {
        let shape = self.shape(key);
        let Shape { current, open, .. } = self.shapes[shape as usize];
        if current != NONE {
            if self.blocks[current as usize].taken != u64::MAX {
                return current;
            }
            self.refile(current as usize);
        }
        let index = match open.into_iter().rfind(|&head| head != NONE) {
            Some(head) => {
                self.unlink(head as usize);
                head
            }
            None => {
                self.shapes[shape as usize].blocks += 1;
                self.take_empty()
            }
        };
        let block = &mut self.blocks[index as usize];
        (block.shape, block.place, block.floor) = (shape, Place::Current, 1);
        self.shapes[shape as usize].current = index;
        index
    }

    fn shape(&mut self, key: u64) -> u32 {
        if let Some(&shape) = self.shape_by_key.get(&key) {
            return shape;
        }
        let new = Shape { key, current: NONE, open: [NONE; CLASSES], blocks: 0 };
        let shape = self.spare_shapes.pop().unwrap_or_else(|| {
            self.shapes.push(new);
            self.spare_shapes.reserve(self.shapes.len());
            self.shapes.len() as u32 - 1
        });
        self.shapes[shape as usize] = new;
        self.shape_by_key.insert(key, shape);
        shape
    }

    fn take_empty(&mut self) -> u32 {
        let words = self.empty.words();
        self.first_empty += words.iter().skip(self.first_empty).take_while(|&&word| word == 0).count();
        if let Some(index) = ones(self.first_empty, bits::word(words, self.first_empty)).next() {
            self.empty.remove(index);
            return index as u32;
        }
        let index = self.blocks.len();
        assert!(index < MAX_BLOCKS, "a context has at most 2^31 slots, and all are taken");
        self.generations.resize((index + 1) * BLOCK, VACANT);
        self.creation_indices.resize((index + 1) * BLOCK, 0);
        // Touched now, so that emptying the block later does not allocate.
        self.empty.word_mut(index / BLOCK);
        self.blocks.push(Block::EMPTY);
        index as u32
    }

    /// Takes an entity that is being destroyed out of the listings, while its handle still works.
    pub(crate) fn hide(&mut self, slot: Slot) {
        self.blocks[slot.block()].live &= !slot.bit();
    }

    /// Frees a slot that has an entity. Returns whether its block is now without any.
    #[inline(always)]
    pub(super) fn release(&mut self, slot: Slot) -> bool {
        let (index, bit, slot) = (slot.block(), slot.bit(), slot.index());
        let generation = self.generations[slot];
        self.generations[slot] = generation | VACANT;
        self.len -= 1;
        if let Some(map) = self.by_creation_index.get_mut() {
            forget_creation(map, self.creation_indices[slot]);
        }
        let block = &mut self.blocks[index];
        block.live &= !bit;
        if generation != LAST_GENERATION {
            block.taken &= !bit;
        }
        block.releases += 1;
        block.count -= 1;
        block.count < block.floor && self.refile(index)
    }

    /// Moves a block to the place that its fullness calls for. Returns whether it has no entities.
    #[inline(never)]
    fn refile(&mut self, index: usize) -> bool {
        self.unlink(index);
        let block = &mut self.blocks[index];
        let shape = &mut self.shapes[block.shape as usize];
        if block.count == 0 {
            shape.blocks -= 1;
            if shape.blocks == 0 {
                self.shape_by_key.remove(&shape.key);
                self.spare_shapes.push(block.shape);
            }
            (block.shape, block.place, block.floor) = (NONE, Place::Empty, 0);
            if block.taken != u64::MAX {
                self.empty.insert(index);
                self.first_empty = self.first_empty.min(index / BLOCK);
            }
            return true;
        }
        if block.taken == u64::MAX {
            (block.place, block.floor) = (Place::Full, block.count);
            return false;
        }
        let class = block.count / CLASS_STEP;
        let next = core::mem::replace(&mut shape.open[usize::from(class)], index as u32);
        (block.place, block.floor) = (Place::Open(class), (class * CLASS_STEP).max(1));
        (block.previous, block.next) = (NONE, next);
        if let Some(next) = self.blocks.get_mut(next as usize) {
            next.previous = index as u32;
        }
        self.note([next, NONE, NONE]);
        false
    }

    fn unlink(&mut self, index: usize) {
        let Block { shape, previous, next, place, .. } = self.blocks[index];
        self.note(if matches!(place, Place::Open(_)) {
            [index as u32, previous, next]
        } else {
            [index as u32, NONE, NONE]
        });
        let shape = &mut self.shapes[shape as usize];
        match place {
            Place::Current => {
                shape.current = NONE;
                self.cursors[shape.key as usize % CURSORS].block = NONE;
            }
            Place::Open(class) => {
                match self.blocks.get_mut(previous as usize) {
                    Some(previous) => previous.next = next,
                    None => shape.open[usize::from(class)] = next,
                }
                if let Some(next) = self.blocks.get_mut(next as usize) {
                    next.previous = previous;
                }
            }
            Place::Empty | Place::Full => {}
        }
    }

    /// Returns how many blocks `additional` more entities may add.
    pub(super) fn reserve(&mut self, additional: usize) -> usize {
        let empty: u32 = self.empty.words().iter().map(|word| word.count_ones()).sum();
        let blocks = additional.div_ceil(BLOCK).saturating_sub(empty as usize);
        self.generations.reserve(blocks * BLOCK);
        self.creation_indices.reserve(blocks * BLOCK);
        self.blocks.reserve(blocks);
        self.empty.word_mut((self.blocks.len() + blocks) / BLOCK);
        blocks
    }

    /// Slots themselves stay: their generations keep old handles dead.
    pub(super) fn shrink_to_fit(&mut self) {
        self.generations.shrink_to_fit();
        self.creation_indices.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.births.shrink_to_fit();
        self.by_creation_index.take();
    }

    /// Becomes a copy of `other`, but stays in its own epoch.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.generations.clone_from(&other.generations);
        self.creation_indices.clone_from(&other.creation_indices);
        self.blocks.clone_from(&other.blocks);
        self.cursors = other.cursors;
        (self.len, self.start_index, self.next_index) = (other.len, other.start_index, other.next_index);
        self.shapes.clone_from(&other.shapes);
        self.spare_shapes.clone_from(&other.spare_shapes);
        self.shape_by_key.clear();
        self.shape_by_key.extend(other.shape_by_key.iter().map(|(&key, &shape)| (key, shape)));
        self.empty.copy_from(&other.empty);
        self.first_empty = other.first_empty;
        self.births.clone_from(&other.births);
        if let Some(map) = self.by_creation_index.get_mut() {
            map.clear();
            map.extend(other.creation_entries());
        }
    }

    /// Starts a new epoch after a restore. Births that come from elsewhere mean nothing here, so
    /// then the entities of the `replaced` slots count as born now.
    pub(super) fn branch(&mut self, foreign: Option<(&Marks, Vec<u32>)>) {
        self.epoch = self.epoch.checked_add(2).unwrap_or(2);
        if let Some((replaced, mut births)) = foreign {
            births.resize(self.generations.len(), 0);
            for slot in replaced.iter().flat_map(|(block, mask)| ones(block, mask & self.live(block))) {
                births[slot] = self.epoch - 1;
            }
            self.births = births;
        }
    }

    pub(super) fn take_births(&mut self) -> Vec<u32> {
        core::mem::take(&mut self.births)
    }

    fn birth(&self, slot: usize) -> u32 {
        self.births.get(slot).copied().unwrap_or(0)
    }

    /// What tells the entity in `slot` from another that has its handle after a rollback.
    pub(crate) fn identity(&self, slot: Slot) -> (u64, u32) {
        (self.creation_indices[slot.index()], self.birth(slot.index()))
    }

    /// Those of `among` in `block` that hold the same entity here and in `other`. Births are compared only
    /// if both come from one context; else the shapes that they were spawned with must do.
    pub(crate) fn shared_with(&self, other: &Self, block: usize, among: u64, related: bool) -> u64 {
        let shape = |slots: &Self| slots.shapes[slots.blocks[block].shape as usize].key;
        let same = |&slot: &usize| {
            self.generations[slot] == other.generations[slot]
                && self.creation_indices[slot] == other.creation_indices[slot]
                && if related { self.birth(slot) == other.birth(slot) } else { shape(self) == shape(other) }
        };
        ones(block, among & self.live(block) & other.live(block))
            .filter(same)
            .fold(0, |mask, slot| mask | locate(slot).1)
    }

    /// Starts or stops noting the blocks whose books change although none of their slots does.
    pub(crate) fn note_refiled(&mut self, noting: bool) {
        self.refiled = self.refiled.take().or_else(|| Some(Marks::default())).filter(|_| noting);
    }

    /// Those blocks since this was last cleared, each with one slot marked.
    pub(crate) fn refiled(&mut self) -> Option<&mut Marks> {
        self.refiled.as_mut()
    }

    fn note(&mut self, blocks: [u32; 3]) {
        if let Some(refiled) = &mut self.refiled {
            refiled.extend(blocks.into_iter().filter(|&block| block != NONE).map(|block| (block as usize, 1)));
        }
    }
}

#[inline(never)]
fn forget_creation(map: &mut HashMap<u64, u32>, creation_index: u64) {
    map.remove(&creation_index);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spawn(slots: &mut Slots, shape: u64, count: usize) -> Vec<RawEntity> {
        (0..count).map(|_| slots.allocate(shape, |_| ()).0).collect()
    }

    #[test]
    fn shapes_do_not_share_a_block_even_if_they_share_a_cursor() {
        let mut slots = Slots::new(0);
        let blocks = [1, 1 + CURSORS as u64, 1].map(|shape| spawn(&mut slots, shape, 1)[0].number() / BLOCK);
        assert_eq!(blocks, [0, 1, 0]);
    }

    #[test]
    fn the_fullest_open_block_is_filled_first() {
        let mut slots = Slots::new(0);
        spawn(&mut slots, 1, 4 * BLOCK);
        for slot in (0..50).chain(64..67).chain(128..158) {
            slots.release(Slot::at(slot));
        }
        let blocks: Vec<_> = spawn(&mut slots, 1, 34).iter().map(|entity| entity.number() / BLOCK).collect();
        assert_eq!((blocks[2], blocks[3], blocks[32], blocks[33]), (1, 2, 2, 0));
    }

    #[test]
    fn any_shape_takes_an_emptied_block() {
        let mut slots = Slots::new(0);
        let entities = spawn(&mut slots, 1, 2 * BLOCK);
        entities[..BLOCK].iter().for_each(|entity| _ = slots.release(slots.slot_of(*entity)));
        assert_eq!(spawn(&mut slots, 2, 1)[0], RawEntity::new(0, 2));
    }

    #[test]
    fn a_slot_whose_generations_are_exhausted_is_never_used_again() {
        let mut slots = Slots::new(0);
        let first = spawn(&mut slots, 1, BLOCK);
        first.iter().for_each(|entity| _ = slots.release(slots.slot_of(*entity)));
        slots.generations.fill(VACANT | (LAST_GENERATION - 1));
        for slot in 0..BLOCK {
            let last = spawn(&mut slots, 1, 1)[0];
            assert_eq!(last, RawEntity::new(slot, LAST_GENERATION));
            slots.release(Slot::at(slot));
            assert!(!slots.contains(last));
        }
        assert_eq!(spawn(&mut slots, 1, 1)[0], RawEntity::new(BLOCK, 1));
        assert!(first.iter().all(|&entity| !slots.contains(entity)));
    }
}
