//! Runs the swarm without a screen, and reports how long its frames took.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use ferritas::prelude::*;
use ferritas_inspector::Inspector;
use swarm::{World, systems};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const INSPECTED_FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// Entities in two contexts that move, take damage, die and respawn.
#[derive(Parser)]
struct Options {
    /// The number of entities, in both contexts together.
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(..=200_000_000))]
    entities: u32,
    /// The number of frames to run.
    #[arg(long, default_value_t = 600)]
    frames: u32,
    /// The seed of the random numbers.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Run at 60 frames a second until stopped, and print the URL of the inspector.
    #[arg(long, conflicts_with = "frames")]
    inspect: bool,
}

/// Returns how long each frame took.
fn run_frames(frames: u32, mut frame: impl FnMut()) -> Vec<Duration> {
    let (on_terminal, mut shown) = (io::stderr().is_terminal(), None::<Instant>);
    let mut timed = |number| {
        if on_terminal && shown.is_none_or(|shown| shown.elapsed() >= PROGRESS_INTERVAL) {
            eprint!("\rframe {number} of {frames}");
            shown = Some(Instant::now());
        }
        let start = Instant::now();
        frame();
        start.elapsed()
    };
    let times = (1..=frames).map(&mut timed).collect();
    if on_terminal {
        eprint!("\r\x1b[K");
    }
    times
}

fn run(options: &Options, out: &mut impl Write) -> io::Result<()> {
    let milliseconds = |time: Duration| format!("{:.3} ms", time.as_secs_f64() * 1e3);
    let mut world = World::new(options.entities as usize, options.seed);
    let mut systems = systems(&mut world);

    let start = Instant::now();
    systems.initialize(&mut world);
    let (drones, hornets) = (world.drones.len(), world.hornets.len());
    writeln!(out, "spawned {drones} drones and {hornets} hornets in {}", milliseconds(start.elapsed()))?;

    let mut times = run_frames(options.frames, || systems.tick(&mut world));
    systems.tear_down(&mut world);
    writeln!(out, "ran {} frames, in which {} entities died and respawned", times.len(), world.arena.deaths)?;
    times.sort_unstable();
    if let Some(last) = times.len().checked_sub(1) {
        let [median, slow, worst] = [50, 99, 100].map(|percent| milliseconds(times[last * percent / 100]));
        writeln!(out, "frame time: median {median}, 99th percentile {slow}, worst {worst}")?;
    }
    writeln!(out, "checksum: {:016x}", world.arena.checksum)
}

fn run_inspected(options: &Options, mut inspector: Inspector) -> ! {
    let mut world = World::new(options.entities as usize, options.seed);
    let mut systems = systems(&mut world);
    loop {
        let start = Instant::now();
        if inspector.poll(&mut systems, &mut world) {
            systems.tick(&mut world);
        }
        std::thread::sleep(INSPECTED_FRAME.saturating_sub(start.elapsed()));
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    if options.inspect {
        let Err(error) = Inspector::start().map(|inspector| run_inspected(&options, inspector));
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    match run(&options, &mut io::stdout()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("cannot write the report: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
