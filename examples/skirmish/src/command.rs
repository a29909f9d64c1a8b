//! The command line.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use ferritas::prelude::*;
use ferritas::sync_test::SyncTest;
use ferritas_inspector::Inspector;
use skirmish::components::{Factory, Side, Speed, Squad};
use skirmish::{Battle, Data, Error, FRAMES_PER_SECOND, UNITS_PER_MAP, script};

use crate::window;

const DEFAULT_FRAMES: u64 = 600;

/// A real-time strategy game that can be rewound.
#[derive(Parser)]
struct Options {
    /// Open no window: a script plays both sides, and the last line is the checksum.
    #[arg(long)]
    headless: bool,
    /// The frames to play, of 30 a second. Implies --headless. [default: 600, or all of a replay]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// The seed of the armies and their luck.
    #[arg(long, default_value_t = 1, conflicts_with_all = ["load", "replay"])]
    seed: u64,
    /// The units that both sides start with together. The field grows with them.
    #[arg(long, value_name = "N", default_value_t = UNITS_PER_MAP, conflicts_with_all = ["load", "replay"])]
    #[arg(value_parser = value_parser!(u32).range(..=1_000_000))]
    units: u32,
    /// Take the unit types and the map from the .json5 files in this folder.
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Play each frame twice, and name the first system that differs. Implies --headless.
    #[arg(long, conflicts_with_all = ["replay", "inspect"])]
    synctest: bool,
    /// Write a replay at the end.
    #[arg(long, value_name = "FILE", conflicts_with = "inspect")]
    record: Option<PathBuf>,
    /// Play a replay, and check each frame against its checksum.
    #[arg(long, value_name = "FILE", conflicts_with = "load")]
    replay: Option<PathBuf>,
    /// Save the game at the end: as JSON, if the name ends in .json.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a save.
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// The number of threads. [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Print the URL of the inspector. Without a window, play in real time: until stopped, or for --frames.
    #[arg(long)]
    inspect: bool,
}

impl Options {
    fn open_battle(&self) -> Result<Battle, Error> {
        let data = self.data.as_deref().map_or_else(|| Ok(Data::built_in()), Data::load)?;
        match (&self.load, &self.replay) {
            (Some(path), _) => with_file(path, |save| Battle::from_save(&data, &save)),
            (_, Some(path)) => with_file(path, |replay| Battle::from_replay(&data, replay, self.frames)),
            _ => Ok(Battle::new(&data, self.seed, self.units)),
        }
    }

    fn play_headless(&self, battle: &mut Battle, mut may_step: impl FnMut(&mut Battle) -> bool) -> Result<(), Error> {
        let frames = match self.frames {
            None if self.inspect => u64::MAX,
            _ if self.replay.is_some() => 0,
            frames => frames.unwrap_or(DEFAULT_FRAMES),
        };
        let end = battle.timeline.frame().saturating_add(frames);
        let pace = if self.inspect { Duration::from_secs(1) / FRAMES_PER_SECOND } else { Duration::ZERO };
        let mut test = self.synctest.then(|| SyncTest::new(&mut battle.world));
        while battle.timeline.frame() < end {
            let start = Instant::now();
            if may_step(battle) {
                let orders = script::orders(&battle.world, Side::Blue);
                match &mut test {
                    Some(test) => battle.step_twice(&orders, test)?,
                    None => battle.step(&orders),
                }
            }
            std::thread::sleep(pace.saturating_sub(start.elapsed()));
        }
        Ok(())
    }

    /// Writes the files that were asked for, and says how the battle stands.
    fn finish(&self, battle: &Battle) -> Result<(), Error> {
        if let Some(path) = &self.record {
            fs::write(path, battle.to_replay()?)
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        }
        if let Some(path) = &self.save {
            battle.world.save(path)?;
        }
        match report(battle, &mut io::stdout()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn run(self) -> Result<(), Error> {
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build_global()?;
        let mut battle = self.open_battle()?;
        let has_window = !(self.headless || self.synctest || self.frames.is_some());
        if has_window && cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none() {
            return Err("cannot open a window, since DISPLAY is not set. Use --headless to play without one.".into());
        }
        let mut inspector = self.inspect.then(Inspector::start).transpose()?;
        if let Some(inspector) = &mut inspector {
            inspector.set_prefabs(&battle.world.prefabs);
        }
        let may_step = move |Battle { systems, world, timeline, .. }: &mut Battle| {
            inspector.as_mut().is_none_or(|inspector| inspector.poll_with_timeline(systems, world, timeline))
        };
        if has_window {
            // On some systems the call never returns, so the program ends within it.
            window::open(battle, may_step, move |battle| exit(self.finish(battle)));
            return Ok(());
        }
        self.play_headless(&mut battle, may_step)?;
        self.finish(&battle)
    }
}

fn with_file(path: &Path, open: impl FnOnce(Vec<u8>) -> Result<Battle, Error>) -> Result<Battle, Error> {
    let bytes = fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    open(bytes).map_err(|error| format!("{}: {error}", path.display()).into())
}

fn report(battle @ Battle { world, .. }: &Battle, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "frame: {}\nentities: {}", world.frame.0, world.game.len())?;
    for side in [Side::Blue, Side::Red] {
        let (units, squads, factories) =
            (world.count::<Speed>(side), world.count::<Squad>(side), world.count::<Factory>(side));
        writeln!(out, "{side:?}: units {units}, squads {squads}, factories {factories}")?;
    }
    if let Some(side) = world.winner() {
        writeln!(out, "{side:?} has won")?;
    }
    writeln!(out, "checksum: {:016x}", battle.checksum())
}

fn exit(outcome: Result<(), Error>) -> ! {
    std::process::exit(outcome.inspect_err(|error| eprintln!("error: {error}")).is_err().into())
}

pub fn main() {
    exit(Options::parse().run())
}
