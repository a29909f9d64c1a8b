//! The timeline, beside whole snapshots. A step plays some frames, records and sums each, and goes back to the start.

use ferritas::Snapshot;
use ferritas::prelude::*;
use ferritas::timeline::Timeline;
use ferritas_bench_peers::{Run, Scale, Spec, Way, Workload};
use serde::{Deserialize, Serialize};

use crate::baselines::Row;

const FRAMES: usize = 8;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Position([f32; 3]);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Velocity([f32; 3]);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Health(i32);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Id(#[component(primary_index)] u64);

#[derive(Component)]
struct Moving;

context!(Game: Position, Velocity, Health, Id, Moving);

/// What one frame does, each as one entity in so many; zero for none.
#[derive(Clone, Copy)]
struct Script {
    moving: usize,
    written: usize,
    replaced: usize,
}

pub fn all() -> [Box<dyn Workload>; 3] {
    [
        Row(Spec::new("rewind_sparse", "entity", 1_000_000, 1, 50.0), |scale| {
            ways(scale, Script { moving: 0, written: 1_000, replaced: 10_000 })
        }),
        Row(Spec::new("rewind_mixed", "entity", 100_000, 2, 4.0), |scale| {
            ways(scale, Script { moving: 10, written: 100, replaced: 0 })
        }),
        Row(Spec::new("rewind_dense", "entity", 100_000, 2, 0.8), |scale| {
            ways(scale, Script { moving: 1, written: 0, replaced: 0 })
        }),
    ]
    .map(|row| Box::new(row) as Box<dyn Workload>)
}

fn ways(scale: Scale, script: Script) -> [Way; 2] {
    let timeline = move || {
        let mut play = Play::new(scale.entities, script);
        WithTimeline(Timeline::new(&mut play.game).with_checksums(), play)
    };
    let snapshots = move || {
        let play = Play::new(scale.entities, script);
        WithSnapshots([(); FRAMES + 1].map(|()| play.game.snapshot()), play)
    };
    [Way::new("timeline", timeline), Way::new("snapshots", snapshots)]
}

struct Play {
    game: Context<Game>,
    script: Script,
    entities: Vec<Entity<Game>>,
    random: fastrand::Rng,
    next_id: u64,
    /// Of the checksums of all frames so far.
    sum: u64,
}

fn unit(id: u64) -> (Position, Velocity, Health, Id) {
    (Position([id as f32, 0.0, 1.0]), Velocity([1.0, 0.5, -0.25]), Health(100), Id(id))
}

impl Play {
    fn new(count: usize, script: Script) -> Self {
        let mut game = Context::new();
        let moving = count.checked_div(script.moving).unwrap_or(0) as u64;
        let mut entities = game.spawn_batch((0..moving).map(|id| (unit(id), Moving)));
        entities.extend(game.spawn_batch((moving..count as u64).map(unit)));
        Self { game, script, entities, random: fastrand::Rng::with_seed(1), next_id: count as u64, sum: 0 }
    }

    fn frame(&mut self) {
        let Self { game, entities, random, .. } = self;
        game.query::<(&mut Position, &Velocity)>().with::<Moving>().for_each(|(position, velocity)| {
            position.0 = std::array::from_fn(|axis| position.0[axis] + velocity.0[axis]);
        });
        let share = |one_in: usize| entities.len().checked_div(one_in).unwrap_or(0);
        // A pick may have been destroyed in an earlier frame of the step.
        for _ in 0..share(self.script.written) {
            _ = game.try_replace(entities[random.usize(..entities.len())], Health(random.i32(..100)));
        }
        for _ in 0..share(self.script.replaced) {
            _ = game.try_destroy(entities[random.usize(..entities.len())]);
            game.spawn(unit(self.next_id));
            self.next_id += 1;
        }
    }

    fn count(&mut self, checksum: u64) {
        self.sum = self.sum.rotate_left(1) ^ checksum;
    }
}

struct WithTimeline(Timeline<Context<Game>>, Play);

impl Run for WithTimeline {
    fn step(&mut self) {
        let Self(timeline, play) = self;
        for _ in 0..FRAMES {
            play.frame();
            let frame = timeline.commit(&mut play.game);
            play.count(timeline.checksum(frame).expect("the latest frame is held"));
        }
        timeline.seek(&mut play.game, 0);
    }

    fn checksum(&mut self) -> u64 {
        self.1.sum
    }
}

struct WithSnapshots([Snapshot<Context<Game>>; FRAMES + 1], Play);

impl Run for WithSnapshots {
    fn step(&mut self) {
        let Self([start, frames @ ..], play) = self;
        for snapshot in frames {
            play.frame();
            play.game.snapshot_into(snapshot);
            play.count(play.game.checksum());
        }
        play.game.restore(start);
    }

    fn checksum(&mut self) -> u64 {
        self.1.sum
    }
}
