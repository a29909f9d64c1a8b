//! Chooses blocks, so that entities with the same components share them.
//!
//! Each block with entities belongs to a shape. A shape fills one block at a time, then the fullest of its other open
//! blocks, then the lowest empty block. A world that has thinned out therefore fills its holes as it churns.
//!
//! A shape with a single block may waste most of it, so there is a limit to those. Beyond it, an entity goes with those
//! that differ from it only in flags, and failing that, to blocks that all rare shapes share.

use super::block::Place;
use super::{MAX_BLOCKS, NONE, Slots};
use crate::schema::ShapeKey;
use crate::util::bits::BLOCK;
use crate::util::const_text::stable_hash;
use crate::util::prelude::*;

/// Open blocks are listed by fullness, in steps of this many entities.
const CLASS_STEP: u8 = 16;
const CLASSES: usize = BLOCK / CLASS_STEP as usize;
const CURSORS: usize = 32;

/// The limit on shapes with a single block starts here, and rises by one for every `ENTITIES_PER_LONE` entities. Each
/// new place goes to the next shape that asks, so a common shape that comes late soon has one.
const LONE_SHAPES: core::ops::RangeInclusive<usize> = 64..=256;
const ENTITIES_PER_LONE: usize = 512;
const SHARED: u64 = stable_hash("\0rare");

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub(super) key: u64,
    pub(super) current: u32,
    pub(super) open: [u32; CLASSES],
    blocks: u32,
}

/// Remembers the current block of a shape, if that is its own page.
#[derive(Clone, Copy)]
struct Cursor {
    key: u64,
    block: u32,
}

impl Default for Cursor {
    fn default() -> Self {
        Self { key: 0, block: NONE }
    }
}

#[derive(Default)]
pub(super) struct Shapes {
    pub(super) list: Vec<Shape>,
    /// The positions in `list` that have no blocks.
    pub(super) spare: Vec<u32>,
    by_key: HashMap<u64, u32>,
    /// How many have a single block.
    lone: usize,
    cursors: [Cursor; CURSORS],
}

impl Shapes {
    /// The block that the shape is filling, or else a number that is no page.
    #[inline(always)]
    pub(super) fn remembered(&self, key: u64) -> usize {
        let cursor = self.cursors[key as usize % CURSORS];
        if cursor.key == key { cursor.block as usize } else { NONE as usize }
    }

    /// How many blocks all have between them.
    pub(super) fn blocks(&self) -> usize {
        self.list.iter().map(|shape| shape.blocks as usize).sum()
    }

    pub(super) fn forget_cursors(&mut self) {
        self.cursors = Default::default();
    }

    /// Works out all else, after `list` has been replaced.
    pub(super) fn rebuild(&mut self) {
        self.forget_cursors();
        self.by_key.clear();
        let used = self.list.iter().zip(0..).filter(|(shape, _)| shape.blocks != 0);
        self.by_key.extend(used.map(|(shape, position)| (shape.key, position)));
        self.lone = self.list.iter().filter(|shape| shape.blocks == 1).count();
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.list.clone_from(&other.list);
        self.spare.clone_from(&other.spare);
        self.rebuild();
    }

    /// Counts one more block for the shape `key`, and returns its position.
    fn join(&mut self, key: u64) -> u32 {
        let position = *self.by_key.entry(key).or_insert_with(|| {
            let new = Shape { key, current: NONE, open: [NONE; CLASSES], blocks: 0 };
            let position = self.spare.pop().unwrap_or_else(|| {
                self.list.push(new);
                self.spare.reserve(self.list.len());
                self.list.len() as u32 - 1
            });
            self.list[position as usize] = new;
            position
        });
        let blocks = &mut self.list[position as usize].blocks;
        *blocks += 1;
        self.lone = self.lone + usize::from(*blocks == 1) - usize::from(*blocks == 2);
        position
    }

    fn leave(&mut self, position: u32) {
        let shape = &mut self.list[position as usize];
        shape.blocks -= 1;
        self.lone = self.lone + usize::from(shape.blocks == 1) - usize::from(shape.blocks == 0);
        if shape.blocks == 0 {
            self.by_key.remove(&shape.key);
            self.spare.push(position);
        }
    }
}

impl Slots {
    /// The shape whose blocks an entity with the components of `key` belongs in.
    #[inline]
    pub(in crate::storage) fn admitted(&self, key: ShapeKey) -> u64 {
        let limit = (LONE_SHAPES.start() + self.len / ENTITIES_PER_LONE).min(*LONE_SHAPES.end());
        let admits = |key: u64, limit: usize| self.shapes.lone < limit || self.shapes.by_key.contains_key(&key);
        if admits(key.all, limit) {
            key.all
        } else if admits(key.values, 2 * limit) {
            key.values
        } else {
            SHARED
        }
    }

    /// The shape of a block that has entities.
    #[inline]
    pub(crate) fn shape_of(&self, block: usize) -> u64 {
        self.roster.block(block).map_or(0, |block| self.shapes.list[block.shape as usize].key)
    }

    /// A block of the shape `key` that has a free slot. It must get an entity next.
    pub(in crate::storage) fn block_for(&mut self, key: u64) -> usize {
        let position = self.shapes.by_key.get(&key);
        let index = match position.map(|&position| self.shapes.list[position as usize]) {
            Some(shape) if shape.current != NONE && self.free_slots(shape.current as usize) != 0 => {
                shape.current as usize
            }
            shape => self.open_block(key, shape),
        };
        if self.roster.is_near(index) {
            self.shapes.cursors[key as usize % CURSORS] = Cursor { key, block: index as u32 };
        }
        index
    }

    fn open_block(&mut self, key: u64, shape: Option<Shape>) -> usize {
        if let Some(full) = shape.map(|shape| shape.current).filter(|&current| current != NONE) {
            self.refile(full as usize);
        }
        let index = match shape.and_then(|shape| shape.open.into_iter().rfind(|&head| head != NONE)) {
            Some(head) => {
                self.unlink(head as usize);
                head as usize
            }
            None => {
                let index = self.lowest_empty();
                self.claim(index, key);
                index
            }
        };
        self.make_current(index);
        index
    }

    /// Gives the shape `key` a block that has none. It has yet to get its place.
    pub(super) fn claim(&mut self, index: usize, key: u64) {
        assert!(index < MAX_BLOCKS, "a context has at most 2^31 slots, and all are taken");
        let page = self.roster.wake(index);
        self.roster.books[page].shape = self.shapes.join(key);
        self.set_empty(index, false);
    }

    pub(super) fn make_current(&mut self, index: usize) {
        let block = self.roster.block_mut(index);
        (block.place, block.floor) = (Place::Current, 1);
        self.shapes.list[block.shape as usize].current = index as u32;
    }

    /// Gives a block that has entities to another shape.
    pub(in crate::storage) fn reshape(&mut self, index: usize, key: u64) {
        self.unlink(index);
        self.shapes.leave(self.roster.block_mut(index).shape);
        self.claim(index, key);
        self.file(index);
    }

    /// Moves a block to the place that its fullness calls for. Returns whether it has no entities.
    #[inline(never)]
    pub(super) fn refile(&mut self, index: usize) -> bool {
        self.unlink(index);
        self.file(index)
    }

    /// Whether a block that has gained an entity is in the wrong place.
    pub(super) fn has_outgrown(&mut self, index: usize) -> bool {
        let block = self.roster.block_mut(index);
        block.place != Place::Current
            && (block.taken == u64::MAX || block.place != Place::Open(block.count / CLASS_STEP))
    }

    fn file(&mut self, index: usize) -> bool {
        let block = self.roster.block_mut(index);
        if block.count == 0 {
            self.shapes.leave(block.shape);
            (block.shape, block.place, block.floor) = (NONE, Place::Empty, 0);
            let available = block.is_available();
            self.set_empty(index, available);
            return true;
        }
        if block.taken == u64::MAX {
            (block.place, block.floor) = (Place::Full, block.count);
            return false;
        }
        let class = block.count / CLASS_STEP;
        let head = &mut self.shapes.list[block.shape as usize].open[usize::from(class)];
        let next = core::mem::replace(head, index as u32);
        (block.place, block.floor) = (Place::Open(class), (class * CLASS_STEP).max(1));
        (block.previous, block.next) = (NONE, next);
        if next != NONE {
            self.roster.block_mut(next as usize).previous = index as u32;
            self.note(next);
        }
        false
    }

    fn unlink(&mut self, index: usize) {
        self.note(index as u32);
        let block = *self.roster.block_mut(index);
        let shape = &mut self.shapes.list[block.shape as usize];
        match block.place {
            Place::Current => {
                shape.current = NONE;
                self.shapes.cursors[shape.key as usize % CURSORS].block = NONE;
            }
            Place::Open(class) => {
                if block.previous == NONE {
                    shape.open[usize::from(class)] = block.next;
                } else {
                    self.roster.block_mut(block.previous as usize).next = block.next;
                    self.note(block.previous);
                }
                if block.next != NONE {
                    self.roster.block_mut(block.next as usize).previous = block.previous;
                    self.note(block.next);
                }
            }
            Place::Empty | Place::Full => {}
        }
    }
}
