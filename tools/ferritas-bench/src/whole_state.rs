//! The rows that handle the state as a whole: checksums and saves.

use std::hint::black_box;

use ferritas::prelude::*;
use ferritas::save::Options;
use ferritas_bench_peers::{Run, Scale, Way, values};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Position(Vec3);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Velocity(Vec3);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Health(i32);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Id(u64);

context!(Saved: Position, Velocity, Health, Id);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Unit {
    position: Position,
    velocity: Velocity,
    health: Health,
    id: Id,
}

fn units(count: usize) -> impl Iterator<Item = Unit> {
    let own = |ferritas_bench_peers::Vec3 { x, y, z }| Vec3 { x, y, z };
    (0..count as u32).map(move |slot| Unit {
        position: Position(own(values::position(slot))),
        velocity: Velocity(own(values::velocity(slot))),
        health: Health(values::HEALTH),
        id: Id(slot.into()),
    })
}

fn sum<'a>(positions: impl IntoIterator<Item = &'a Position>) -> u64 {
    positions.into_iter().map(|position| u64::from(position.0.x.to_bits())).sum()
}

struct Summing(Context<Saved>);

impl Run for Summing {
    fn step(&mut self) {
        black_box(black_box(&self.0).checksum());
    }

    fn checksum(&mut self) -> u64 {
        sum(self.0.read::<&Position>())
    }
}

/// Copies the bytes of the components from the first list to the second.
struct Copying([Vec<(Position, Velocity, Health)>; 2]);

impl Run for Copying {
    fn step(&mut self) {
        let [from, to] = black_box(&mut self.0);
        to.copy_from_slice(from);
    }

    fn checksum(&mut self) -> u64 {
        sum(self.0[1].iter().map(|row| &row.0))
    }
}

pub fn checksum(scale: Scale) -> [Way; 2] {
    let rows = move || units(scale.entities).map(|unit| (unit.position, unit.velocity, unit.health));
    let summing = move || {
        let mut game = Context::new();
        game.spawn_batch(rows());
        Summing(game)
    };
    [Way::new("checksum", summing), Way::new("copy", move || Copying([rows().collect(), rows().collect()]))]
}

/// Saves the first and loads that into the second.
struct Saving([Context<Saved>; 2]);

impl Run for Saving {
    fn step(&mut self) {
        let bytes = Options::new().to_bytes(&self.0[0]).expect("plain values can be saved");
        Options::new().load_bytes(&mut self.0[1], &bytes).expect("a save loads");
    }

    fn checksum(&mut self) -> u64 {
        sum(self.0[1].read::<&Position>())
    }
}

struct Serializing([Vec<Unit>; 2]);

impl Run for Serializing {
    fn step(&mut self) {
        let bytes = rmp_serde::to_vec_named(&self.0[0]).expect("plain values can be written");
        self.0[1] = rmp_serde::from_slice(&bytes).expect("what was written can be read");
    }

    fn checksum(&mut self) -> u64 {
        sum(self.0[1].iter().map(|unit| &unit.position))
    }
}

pub fn save_load(scale: Scale) -> [Way; 2] {
    let saving = move || {
        let mut game = Context::new();
        game.spawn_batch(units(scale.entities).map(|unit| (unit.position, unit.velocity, unit.health, unit.id)));
        Saving([game, Context::new()])
    };
    let serializing = move || Serializing([units(scale.entities).collect(), Vec::new()]);
    [Way::new("save and load", saving), Way::new("rmp-serde", serializing)]
}
