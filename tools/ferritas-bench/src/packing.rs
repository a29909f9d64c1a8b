//! The steps that pack.

use ferritas::Packing;
use ferritas::prelude::*;
use ferritas_bench_peers::{Task, values};

use crate::plain::move_all;
use crate::world::*;

/// Enough for the entities that change in a step of `frame_shifting`, at any size up to a million.
const MOVES: usize = 2_000;

/// Packs the world once, before `step` is timed.
pub fn packed<S>(Stage(game): &mut Stage<Game>, step: S) -> S {
    ferritas::pack(game);
    step
}

pub fn shifting() -> impl FnMut(&mut Stage<Game>, Step) -> u64 {
    let mut packing = Packing::<Game>::new(MOVES);
    move |Stage(game), step| {
        let (gain, lose) = step.halves();
        gain.iter().for_each(|&entity| game.add(entity, Velocity(values::velocity(step.index as u32))));
        lose.iter().for_each(|&entity| game.remove::<Velocity>(entity));
        packing.execute(game);
        (0..Task::SHIFTING_MOVES).for_each(|_| move_all(game));
        0
    }
}
