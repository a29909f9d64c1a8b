//! The edits that build a world before it is timed.

use fastrand::Rng;

use super::World;
use crate::{Part, Shape};

pub(crate) const MIXED_SHAPES: [Shape; 4] = [Shape::PV, Shape::PHealth, Shape::PVExtra, Shape::P];

/// At 1% a frame, this many leave under 1% of the entities that were there before.
const CHURN_FRAMES: usize = 500;

#[derive(Clone, Copy)]
enum Edit {
    /// Takes the next slot.
    Spawn(Shape),
    Add(u32, Part),
    Destroy(u32),
}

pub(crate) struct History {
    pub random: Rng,
    edits: Vec<Edit>,
    living: Vec<u32>,
    /// By slot, whether the entity has a Velocity.
    moving: Vec<bool>,
}

impl History {
    pub fn new() -> Self {
        Self { random: Rng::with_seed(1), edits: Vec::new(), living: Vec::new(), moving: Vec::new() }
    }

    /// `count` entities that take the shapes in turn.
    pub fn of(count: usize, shapes: &[Shape]) -> Self {
        let mut history = Self::new();
        for &shape in shapes.iter().cycle().take(count) {
            history.spawn(shape);
        }
        history
    }

    /// `count` entities of the mixed shapes, after long churn.
    pub fn aged(count: usize) -> Self {
        Self::new().grown_to(count).churned()
    }

    pub fn spawn(&mut self, shape: Shape) -> u32 {
        let slot = self.moving.len() as u32;
        self.edits.push(Edit::Spawn(shape));
        self.living.push(slot);
        self.moving.push(matches!(shape, Shape::PV | Shape::PVExtra | Shape::Actor(..4)));
        slot
    }

    pub fn add(&mut self, slot: u32, part: Part) {
        self.edits.push(Edit::Add(slot, part));
        self.moving[slot as usize] |= part == Part::Velocity;
    }

    pub fn mixed_shape(&mut self) -> Shape {
        MIXED_SHAPES[self.random.usize(..MIXED_SHAPES.len())]
    }

    /// Spawns the mixed shapes at random until `population` are alive.
    pub fn grown_to(mut self, population: usize) -> Self {
        while self.living.len() < population {
            let shape = self.mixed_shape();
            self.spawn(shape);
        }
        self
    }

    /// Destroys a random share of the living.
    pub fn thinned(mut self, percent: usize) -> Self {
        for _ in 0..(self.living.len() * percent).div_ceil(100) {
            let slot = self.living.swap_remove(self.random.usize(..self.living.len()));
            self.edits.push(Edit::Destroy(slot));
        }
        self
    }

    /// Plays frames that each destroy a random 1% and spawn as many.
    pub fn churned(self) -> Self {
        let population = self.living.len();
        (0..CHURN_FRAMES).fold(self, |history, _| history.thinned(1).grown_to(population))
    }

    /// `count` distinct living slots, in random order.
    pub fn pick(&mut self, count: usize) -> Vec<u32> {
        draw(&mut self.random, &mut self.living, count)
    }

    pub fn living_in_order(&self) -> Vec<u32> {
        let mut living = self.living.clone();
        living.sort_unstable();
        living
    }

    /// How many living entities a move touches.
    pub fn movers(&self) -> usize {
        self.living.iter().filter(|&&slot| self.moving[slot as usize]).count()
    }

    pub fn has_flags(&self) -> bool {
        self.edits.iter().any(|edit| matches!(edit, Edit::Add(_, Part::Flag(_))))
    }

    /// Returns the handles, by slot.
    pub fn replay<W: World>(&self, world: &mut W) -> Vec<W::Entity> {
        let mut entities = Vec::with_capacity(self.moving.len());
        for &edit in &self.edits {
            match edit {
                Edit::Spawn(shape) => entities.push(world.spawn(shape, entities.len() as u32)),
                Edit::Add(slot, part) => world.add(entities[slot as usize], part, slot),
                Edit::Destroy(slot) => world.destroy(entities[slot as usize]),
            }
        }
        entities
    }
}

/// `count` distinct members of `pool`, in random order. Reorders the pool.
pub(crate) fn draw(random: &mut Rng, pool: &mut [u32], count: usize) -> Vec<u32> {
    for taken in 0..count {
        pool.swap(taken, random.usize(taken..pool.len()));
    }
    pool[..count].to_vec()
}
