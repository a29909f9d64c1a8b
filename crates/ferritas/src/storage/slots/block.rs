//! The allocator's books on 64 slots, and on each of them.

use super::NONE;

/// All that goes with one slot.
#[derive(Clone, Copy)]
pub(super) struct Occupant {
    pub(super) number: u32,
    /// That of its entity, or that of its last with `VACANT` set.
    pub(super) generation: u32,
    /// The epoch in which its entity was born.
    pub(super) birth: u32,
    pub(super) creation_index: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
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
pub(super) struct Block {
    pub(super) live: u64,
    /// The live slots and the retired ones.
    pub(super) taken: u64,
    /// Rises whenever an entity leaves one of its slots.
    pub(super) releases: u64,
    pub(super) shape: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
    pub(super) count: u8,
    /// The block changes its place when `count` falls below this.
    pub(super) floor: u8,
    pub(super) place: Place,
}

impl Block {
    pub(super) const EMPTY: Self = Self {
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

    /// Whether any shape may take it.
    pub(super) fn is_available(&self) -> bool {
        self.count == 0 && self.taken != u64::MAX
    }
}
