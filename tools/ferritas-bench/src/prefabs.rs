//! Spawning from a prefab, against spawning the same components in code.

use std::hint::black_box;

use ferritas::prefab::{Prefab, Prefabs};
use ferritas::prelude::*;
use ferritas_bench_peers::{BASELINE, Entrants, Library, Run, Scale, Spec, Way, Workload, values};

use crate::world::*;

struct PrefabSpawn;

pub fn all() -> [Box<dyn Workload>; 1] {
    [Box::new(PrefabSpawn)]
}

fn unit() -> (Position, Velocity, Health, D0, D1) {
    (Position(values::position(1)), Velocity(values::velocity(1)), Health(values::HEALTH), D0(1), D1(2))
}

/// Each step fills a world of its own, which has been full before: neither growing nor destroying is timed.
struct Spawning<F> {
    worlds: Vec<Context<Game>>,
    steps: usize,
    count: usize,
    spawn: F,
}

impl<F> Spawning<F> {
    fn new(scale: Scale, spawn: F) -> Self {
        let emptied = |_| {
            let mut game = Context::new();
            game.spawn_batch((0..scale.entities).map(|_| unit()));
            game.destroy_all();
            game
        };
        Self { worlds: (0..scale.steps).map(emptied).collect(), steps: 0, count: scale.entities, spawn }
    }
}

impl<F: Fn(&mut Context<Game>) -> Entity<Game>> Run for Spawning<F> {
    fn step(&mut self) {
        let game = &mut self.worlds[self.steps];
        for _ in 0..self.count {
            black_box((self.spawn)(game));
        }
        self.steps += 1;
    }

    fn checksum(&mut self) -> u64 {
        let units = self.worlds.iter().flat_map(|game| game.read::<(&Position, &Velocity, &Health, &D0, &D1)>());
        units.map(|(position, velocity, health, ..)| position.0.digest() + velocity.0.digest() + health.0 as u64).sum()
    }
}

impl Workload for PrefabSpawn {
    fn spec(&self) -> Spec {
        Spec::new("prefab_spawn", "entity", 10_000, 5, 0.6)
    }

    fn entrants(&self, scale: Scale, _: &[Box<dyn Library>]) -> Entrants {
        let by_name = Way::new("by name", move || {
            let mut prefabs = Prefabs::new();
            prefabs.insert("unit", Prefab::new().with(unit())).expect("the components are `Clone`");
            Spawning::new(scale, move |game: &mut Context<Game>| prefabs.spawn(game, "unit"))
        });
        let in_code = Way::new("spawn", move || {
            let unit = black_box(unit());
            Spawning::new(scale, move |game: &mut Context<Game>| game.spawn(unit))
        });
        Entrants { units: scale.entities, ways: vec![("ferritas", by_name), (BASELINE, in_code)] }
    }
}
