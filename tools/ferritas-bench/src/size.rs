//! The rows on what rare shapes and an index cost.

use ferritas::Snapshot;
use ferritas::prelude::*;
use ferritas_bench_peers::{Measure, Run, Scale, Spec, Way, Workload, values};

use crate::baselines::Row;
use crate::world::{Health, Key, Position, Velocity};

pub fn all() -> Vec<Box<dyn Workload>> {
    [
        Row(Spec { measure: Measure::Heap, ..Spec::new("memory_shapes", "entity", 100_000, 1, 0.7) }, memory_shapes),
        Row(Spec::new("restore_indexed", "entity", 100_000, 10, 0.2), restore_indexed),
    ]
    .map(|row| Box::new(row) as Box<dyn Workload>)
    .into()
}

#[derive(Component, Clone, Copy)]
#[expect(dead_code, reason = "it is only ever stored")]
struct Transform([f32; 13]);

#[derive(Component, Clone, Copy)]
#[expect(dead_code, reason = "it is only ever stored")]
struct PlainKey(u64);

macro_rules! varied {
    ($($flag:ident)*) => {
        $(
            #[derive(Component, Clone, Copy)]
            #[component(no_accessors)]
            struct $flag;
        )*
        context!(Varied: Position, Velocity, Transform, $($flag),*);

        /// An entity of 76 bytes, with the flags whose bits are set in `flags`.
        fn spawn_flagged(game: &mut Context<Varied>, slot: u32, flags: u64) {
            let mut has = (0..).map(|bit| flags >> bit & 1 != 0);
            let entity = game.build().with(Position(values::position(slot))).with(Velocity(values::velocity(slot)));
            let mut entity = entity.with(Transform([0.0; 13]));
            $(if has.next() == Some(true) {
                entity = entity.with($flag);
            })*
            entity.spawn();
        }
    };
}
varied!(G0 G1 G2 G3 G4 G5 G6 G7 G8 G9 G10 G11 G12 G13 G14 G15 G16 G17 G18 G19);

struct Shapes {
    game: Context<Varied>,
    entities: u32,
    with_flags: bool,
}

impl Run for Shapes {
    fn step(&mut self) {
        let mut random = fastrand::Rng::with_seed(1);
        for slot in 0..self.entities {
            spawn_flagged(&mut self.game, slot, if self.with_flags { random.u64(..) } else { 0 });
        }
    }

    fn checksum(&mut self) -> u64 {
        self.game.read::<&Position>().map(|position| position.0.digest()).sum()
    }
}

fn memory_shapes(scale: Scale) -> [Way; 2] {
    [("20 random flags", true), ("no flags", false)].map(|(name, with_flags)| {
        Way::new(name, move || Shapes { game: Context::new(), entities: scale.entities as u32, with_flags })
    })
}

context!(Keyed: Position, Velocity, Health, Key, PlainKey);

/// Two states that differ in the keys of 1% of the entities. Each step restores the other one.
struct Restoring {
    game: Context<Keyed>,
    states: [Snapshot<Context<Keyed>>; 2],
}

impl Restoring {
    fn new<K: Component>(entities: usize, key: fn(u64) -> K) -> Self
    where
        Keyed: Has<K>,
    {
        let mut game = Context::new();
        let mut all = game.spawn_batch((0..entities as u32).map(|slot| {
            (
                Position(values::position(slot)),
                Velocity(values::velocity(slot)),
                Health(values::HEALTH),
                key(slot.into()),
            )
        }));
        let before = game.snapshot();
        fastrand::Rng::with_seed(1).shuffle(&mut all);
        for (&entity, new) in all[..entities / 100].iter().zip(entities as u64..) {
            game.replace(entity, key(new));
            game.replace::<Health>(entity, Health(0));
        }
        Self { states: [before, game.snapshot()], game }
    }
}

impl Run for Restoring {
    fn step(&mut self) {
        self.game.restore(&self.states[0]);
        self.states.swap(0, 1);
    }

    fn checksum(&mut self) -> u64 {
        self.game.read::<&Health>().map(|health| health.0 as u64).sum()
    }
}

fn restore_indexed(scale: Scale) -> [Way; 2] {
    [
        Way::new("primary index", move || Restoring::new(scale.entities, Key)),
        Way::new("no index", move || Restoring::new(scale.entities, PlainKey)),
    ]
}
