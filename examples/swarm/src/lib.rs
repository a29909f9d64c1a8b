//! Drones and hornets that move, wound each other, die and respawn, through all five kinds of system.

pub mod components;
mod systems;

use ferritas::prelude::*;

use components::*;
pub use systems::systems;

#[derive(Contexts)]
pub struct World {
    pub drones: Context<Drones>,
    pub hornets: Context<Hornets>,
    #[contexts(skip)]
    pub arena: Arena,
}

/// What the systems share besides entities.
pub struct Arena {
    population: usize,
    rng: fastrand::Rng,
    /// Who is in each [`Seat`], so that a fight can pick its two sides at random.
    drones: Vec<Entity<Drones>>,
    hornets: Vec<Entity<Hornets>>,
    pub deaths: usize,
    /// Of the state at tear-down.
    pub checksum: u64,
}

impl World {
    /// An empty world that the first tick fills with `population` entities.
    pub fn new(population: usize, seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        let arena = Arena { population, rng, drones: Vec::new(), hornets: Vec::new(), deaths: 0, checksum: 0 };
        Self { drones: Context::new(), hornets: Context::new(), arena }
    }
}
