//! The game, through its library and its command line.

mod command_line;
mod data;
mod history;
mod rules;

use skirmish::components::Side;
use skirmish::{Battle, script};

/// Lets the script lead Blue, as the command line does.
fn play(battle: &mut Battle, frames: u32) {
    for _ in 0..frames {
        battle.step(&script::orders(&battle.world, Side::Blue));
    }
}
