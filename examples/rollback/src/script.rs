//! Stands in for two people at their keyboards.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::components::Buttons;

/// A player changes buttons this often, which is when the other side's prediction fails.
const HOLD_FRAMES: i32 = 5;
/// Each player asks for a restart once in this many frames.
const RESTART_PERIODS: [i32; 2] = [410, 170];

pub fn buttons(player: usize, frame: i32) -> Buttons {
    let mut random = Xoshiro256PlusPlus::seed_from_u64((frame / HOLD_FRAMES) as u64 * 2 + player as u64);
    Buttons {
        left: random.random_ratio(1, 3),
        right: random.random_ratio(1, 3),
        fire: random.random_ratio(2, 3),
        restart: frame > 0 && frame % RESTART_PERIODS[player] == 0,
    }
}
