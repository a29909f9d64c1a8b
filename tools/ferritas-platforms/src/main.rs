//! One link of a pipeline through several platforms: `x86 </dev/null | arm | wasm | x86`.
//!
//! It plays two games, and writes a record of them to standard output. Given another platform's record on standard
//! input, it first compares that with its own, plays its replay and goes on from its saves.

mod battle;
mod orbits;
mod streams;

use ferritas::Contexts;
use ferritas::save::{Format, Options};
use serde::{Deserialize, Serialize};

/// How many frames are played on from a save.
const SEQUEL: usize = 20;

#[derive(Serialize, Deserialize)]
struct Record {
    replay: Vec<u8>,
    battle: Played,
    orbits: Played,
}

#[derive(Serialize, Deserialize)]
struct Played {
    /// Those of each frame, to the end of the sequel.
    checksums: Vec<u64>,
    /// The frame before the sequel, in each format.
    saves: [Vec<u8>; 2],
}

impl Played {
    /// `sequel` loads a save, and returns the checksums of the frames that follow.
    fn check(&self, game: &str, own: &Self, sequel: fn(&[u8]) -> Vec<u64>) {
        assert_eq!(self.checksums.len(), own.checksums.len());
        let first_difference = self.checksums.iter().zip(&own.checksums).position(|(theirs, ours)| theirs != ours);
        assert_eq!(first_difference, None, "{game} differs from this frame on");
        for save in &self.saves {
            assert_eq!(sequel(save), own.checksums[own.checksums.len() - SEQUEL..], "{game} differs after a load");
        }
    }
}

fn saves(world: &impl Contexts) -> [Vec<u8>; 2] {
    [Format::Json, Format::Binary].map(|format| Options::new().format(format).to_bytes(world).expect("it can be saved"))
}

fn main() {
    let ((battle, replay), orbits) = (battle::play(), orbits::play());
    let input = streams::read();
    if !input.is_empty() {
        let other: Record = rmp_serde::from_slice(&input).expect("the input is a record");
        other.battle.check("the battle", &battle, battle::sequel);
        other.orbits.check("the game with floats", &orbits, orbits::sequel);
        battle::verify(other.replay);
    }
    let last = |played: &Played| played.checksums[played.checksums.len() - 1];
    streams::report(&format!(
        "{}: battle {:016x}, floats {:016x}",
        std::env::consts::ARCH,
        last(&battle),
        last(&orbits)
    ));
    streams::write(&rmp_serde::to_vec(&Record { replay, battle, orbits }).expect("a record is plain data"));
}
