//! Times frames of the swarm example beside the same simulation in hecs. Run it without `--release`.

mod with_hecs;

use std::process::ExitCode;
use std::time::Instant;

const ENTITIES: usize = 1_000_000;
const ROUNDS: usize = 15;
const SEED: u64 = 1;

fn milliseconds(frame: impl FnOnce()) -> f64 {
    let start = Instant::now();
    frame();
    start.elapsed().as_secs_f64() * 1e3
}

fn main() -> ExitCode {
    let mut ours = swarm::World::new(ENTITIES, SEED);
    let mut systems = swarm::systems(&mut ours);
    let mut theirs = with_hecs::Swarm::new(ENTITIES, SEED);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..=ROUNDS {
        times[0].push(milliseconds(|| systems.tick(&mut ours)));
        times[1].push(milliseconds(|| theirs.frame()));
    }
    if ours.arena.deaths != theirs.deaths {
        eprintln!("the two did not do the same work: {} deaths against {}", ours.arena.deaths, theirs.deaths);
        return ExitCode::FAILURE;
    }
    let [ours, theirs] = times.map(|mut times| {
        // The first frame warms up, and in ferritas spawns the entities.
        times[1..].sort_by(f64::total_cmp);
        times[1 + ROUNDS / 2]
    });
    println!(
        "median frame of {ENTITIES} entities: ferritas {ours:.1} ms, hecs {theirs:.1} ms, speed-up {:.2}",
        theirs / ours
    );
    ExitCode::SUCCESS
}
