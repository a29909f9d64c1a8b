//! All that a battle consists of.

use ferritas::Messages;
use ferritas::prefab::Prefabs;
use ferritas::prelude::*;
use ferritas::spatial::SpatialIndex;
use glam::IVec2;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::Data;
use crate::components::*;
use crate::messages::{Effect, Hit, Order};

pub type Random = Xoshiro256PlusPlus;

#[derive(Contexts)]
pub struct World {
    pub game: Context<Game>,
    #[contexts(state)]
    pub frame: Frame,
    #[contexts(state)]
    pub random: Random,
    /// The size of all copies of the map together.
    #[contexts(state)]
    pub field: IVec2,
    #[contexts(state)]
    pub orders: Messages<Order>,
    #[contexts(state)]
    pub hits: Messages<Hit>,
    #[contexts(state)]
    pub effects: Messages<Effect>,
    /// Prefabs are not state. With this, a save knows which ones it was made with.
    #[contexts(state)]
    pub data_checksum: u64,
    #[contexts(skip)]
    pub prefabs: Prefabs<Game>,
    #[contexts(skip)]
    pub places: Places,
}

/// The number of frames played.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Frame(pub u64);

impl Frame {
    /// A timer that ends so many frames after this one.
    pub fn timer(self, frames: u16) -> Timer {
        Timer(self.0 + u64::from(frames))
    }
}

/// Who is near? Structures are few and wide, so they have an index of their own.
#[derive(Clone, Copy)]
pub struct Places {
    pub units: SpatialIndex<Game, Position, i32>,
    pub structures: SpatialIndex<Game, Position, i32>,
}

impl Places {
    /// The indices hold points, so a search for bodies reaches this much further.
    pub const LARGEST_UNIT: u16 = 200;
    pub const LARGEST_STRUCTURE: u16 = 600;

    fn new(game: &mut Context<Game>) -> Self {
        let mut index = |members| SpatialIndex::of_members(game, members, |at: &Position| at.0.to_array());
        Self {
            units: index(Matcher::all_of::<(Body, Speed)>()),
            structures: index(Matcher::all_of::<Body>().none_of::<Speed>()),
        }
    }

    /// Each index, with the radius that finds every body which a circle of `radius` touches.
    pub fn reaching(self, radius: u16) -> [(SpatialIndex<Game, Position, i32>, i32); 2] {
        [(self.units, Self::LARGEST_UNIT), (self.structures, Self::LARGEST_STRUCTURE)]
            .map(|(index, largest)| (index, i32::from(radius) + i32::from(largest)))
    }
}

impl World {
    pub(crate) fn empty(data: &Data, seed: u64) -> Self {
        let mut game = Context::new();
        Self {
            places: Places::new(&mut game),
            game,
            frame: Frame(0),
            random: Random::seed_from_u64(seed),
            field: IVec2::ZERO,
            orders: Messages::new(),
            hits: Messages::new(),
            effects: Messages::new(),
            data_checksum: data.prefabs.checksum(),
            prefabs: data.prefabs.clone(),
        }
    }

    /// How many entities of `side` have a `T`.
    pub fn count<T: Component>(&self, side: Side) -> usize
    where
        Game: Has<T>,
    {
        self.game.read::<&Side>().with::<T>().filter(|&&owner| owner == side).count()
    }

    /// The only side that still has a base.
    pub fn winner(&self) -> Option<Side> {
        let mut owners = self.game.read::<&Side>().with::<(Factory, Health)>();
        owners.next().copied().filter(|first| owners.all(|owner| owner == first))
    }
}
