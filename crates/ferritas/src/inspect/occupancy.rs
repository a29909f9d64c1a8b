//! How full the blocks of a context are.

use super::Inspect;
use crate::matching::Matcher;
use crate::schema::Schema;
use crate::util::bits::BLOCK;

/// How some entities are spread over blocks of 64 slots. Queries are fastest where those are full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    entities: usize,
    blocks: usize,
}

impl Occupancy {
    /// The number of entities.
    pub fn entities(self) -> usize {
        self.entities
    }

    /// The number of blocks that have at least one of them.
    pub fn blocks(self) -> usize {
        self.blocks
    }

    /// The share of the slots of those blocks that they fill, from 1/64 to 1. Without entities it is 1.
    pub fn fullness(self) -> f32 {
        if self.blocks == 0 { 1.0 } else { self.entities as f32 / (self.blocks * BLOCK) as f32 }
    }
}

impl<C: Schema> Inspect<'_, C> {
    /// That of all entities. It is cheap enough for every frame.
    pub fn occupancy(&self) -> Occupancy {
        let slots = &self.0.core().storage().slots;
        Occupancy { entities: slots.len(), blocks: slots.occupied_count() }
    }

    /// That of the members of `matcher`, which tells how a query of them fares. It costs as much as counting them.
    pub fn occupancy_of(&self, matcher: &Matcher<C>) -> Occupancy {
        let mut occupancy = Occupancy { entities: 0, blocks: 0 };
        for (_, mask) in matcher.pattern.blocks(self.0.core().storage()) {
            occupancy.entities += mask.count_ones() as usize;
            occupancy.blocks += 1;
        }
        occupancy
    }
}
