//! The rows whose baseline is ferritas itself, or plain memory.

use std::hint::black_box;

use ferritas::Snapshot;
use ferritas::prelude::*;
use ferritas_bench_peers::{
    BASELINE, Entrants, Library, Run, Scale, Spec, Vec3, Way, Workload, heap_growth, values, workloads,
};

use crate::world::*;
use crate::{plain, whole_state};

const UNRELATED_COLLECTORS: usize = 100;

pub struct Row(pub Spec, pub fn(Scale) -> [Way; 2]);

impl Workload for Row {
    fn spec(&self) -> Spec {
        self.0
    }

    fn entrants(&self, scale: Scale, _: &[Box<dyn Library>]) -> Entrants {
        Entrants { units: scale.entities, ways: ["ferritas", BASELINE].into_iter().zip(self.1(scale)).collect() }
    }
}

pub fn all() -> [Box<dyn Workload>; 5] {
    [
        Row(Spec::new("wide_context", "entity", 10_000, 10, 0.8), wide_context),
        Row(Spec::new("parallel", "move", 1_000_000, 2, 1.7), parallel),
        Row(Spec::new("snapshot", "entity", 100_000, 10, 0.75), snapshot),
        Row(Spec::new("checksum", "entity", 100_000, 10, 0.15), whole_state::checksum),
        Row(Spec::new("save_load", "entity", 10_000, 4, 0.33), whole_state::save_load),
    ]
    .map(|row| Box::new(row) as Box<dyn Workload>)
}

/// One step of `add_remove` and one of `spawn_despawn`.
fn wide_context(scale: Scale) -> [Way; 2] {
    fn churn<C: Bench>(count: usize) -> impl FnMut(&mut Stage<C>, Step<C>) -> u64 {
        let mut spawn_despawn = plain::spawn_despawn(count as u32, plain::spawn);
        move |stage, Step { index, picks, entities }| {
            plain::add_remove(stage, Step { index, picks, entities })
                + spawn_despawn(stage, Step { index, picks, entities })
        }
    }
    let job = workloads::add_remove(scale);
    let wide = job.way_with(
        "800 types",
        || Stage(Context::<Wide>::new()),
        move |Stage(wide), _| {
            let fillers = Wide::components().iter().filter(|info| info.name().starts_with("Filler"));
            let triggers =
                fillers.step_by(7).map(|info| Matcher::from_indices(&[info.index()], &[], &[]).added_or_removed());
            let collectors: Vec<_> =
                triggers.take(UNRELATED_COLLECTORS).map(|trigger| Collector::new(wide, trigger)).collect();
            let mut churn = churn(scale.entities);
            move |stage: &mut Stage<Wide>, step: Step<Wide>| {
                black_box(&collectors);
                churn(stage, step)
            }
        },
    );
    [wide, job.way("plain", || Stage(Context::<Game>::new()), churn(scale.entities))]
}

fn populated(count: usize) -> Context<Game> {
    let mut game = Context::new();
    game.spawn_batch(
        (0..count as u32)
            .map(|slot| (Position(values::position(slot)), Velocity(values::velocity(slot)), Health(values::HEALTH))),
    );
    game
}

fn digest(game: &Context<Game>) -> u64 {
    game.read::<&Position>().map(|position| position.0.digest()).sum()
}

fn orbit((position, velocity): (&mut Position, &Velocity)) {
    ferritas_bench_peers::frames::orbit(&mut position.0, velocity.0);
}

struct Orbits {
    game: Context<Game>,
    pool: Option<rayon::ThreadPool>,
}

impl Run for Orbits {
    fn step(&mut self) {
        match &self.pool {
            Some(pool) => pool.install(|| self.game.query::<(&mut Position, &Velocity)>().par_for_each(orbit)),
            None => self.game.query::<(&mut Position, &Velocity)>().for_each(orbit),
        }
    }

    fn checksum(&mut self) -> u64 {
        digest(&self.game)
    }
}

fn parallel(scale: Scale) -> [Way; 2] {
    let pool = || rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads can be started");
    [
        Way::new("two threads", move || Orbits { game: populated(scale.entities), pool: Some(pool()) }),
        Way::new("one thread", move || Orbits { game: populated(scale.entities), pool: None }),
    ]
}

struct Rewinding(Context<Game>, Snapshot<Context<Game>>);

impl Run for Rewinding {
    fn step(&mut self) {
        self.0.snapshot_into(&mut self.1);
        self.0.restore(&self.1);
    }

    fn checksum(&mut self) -> u64 {
        digest(&self.0)
    }
}

/// Copies as many bytes as the context has on the heap, there and back. They start with its positions.
struct Copying {
    live: Vec<u32>,
    saved: Vec<u32>,
    entities: usize,
}

impl Copying {
    fn new(entities: usize) -> Self {
        let (game, bytes) = heap_growth(|| populated(entities));
        let axes = |&Position(Vec3 { x, y, z })| [x, y, z].map(f32::to_bits);
        let mut live: Vec<u32> = game.read::<&Position>().flat_map(axes).collect();
        live.resize(bytes as usize / size_of::<u32>(), 1);
        Self { saved: live.clone(), live, entities }
    }
}

impl Run for Copying {
    fn step(&mut self) {
        black_box(&mut self.saved).copy_from_slice(&self.live);
        black_box(&mut self.live).copy_from_slice(&self.saved);
    }

    fn checksum(&mut self) -> u64 {
        self.live.chunks(3).take(self.entities).map(|axes| u64::from(axes[0] ^ axes[1] ^ axes[2])).sum()
    }
}

fn snapshot(scale: Scale) -> [Way; 2] {
    let rewinding = move || {
        let game = populated(scale.entities);
        let snapshot = game.snapshot();
        Rewinding(game, snapshot)
    };
    [Way::new("snapshot and restore", rewinding), Way::new("copy", move || Copying::new(scale.entities))]
}
