//! Counting how often the predictions were wrong.

use ferritas::prelude::*;

use crate::components::*;

/// More frames than a rollback can go back.
const MEMORY: usize = 64;

pub struct Tally {
    /// By how many the replays of a frame differed from its run before, summed. Wrong guesses that cancel
    /// out within a frame are missed.
    pub mispredicted_spawns: usize,
    pub mispredicted_deaths: usize,
    spawned: Collector<Game>,
    died: Collector<Game>,
    /// A frame, its spawns and its deaths.
    recent: [Option<(i32, usize, usize)>; MEMORY],
}

impl Tally {
    pub(crate) fn new(game: &mut Context<Game>) -> Self {
        let spawned = Collector::new(game, Matcher::all_of::<Kind>().entered());
        let died = Collector::new(game, Matcher::all_of::<Kind>().left());
        Self { mispredicted_spawns: 0, mispredicted_deaths: 0, spawned, died, recent: [None; MEMORY] }
    }

    pub(crate) fn count(&mut self, game: &mut Context<Game>, frame: i32) {
        let (spawns, deaths) = (self.spawned.drain(game).len(), self.died.drain(game).len());
        let before = self.recent[frame as usize % MEMORY].replace((frame, spawns, deaths));
        if let Some((_, spawns_before, deaths_before)) = before.filter(|before| before.0 == frame) {
            self.mispredicted_spawns += spawns.abs_diff(spawns_before);
            self.mispredicted_deaths += deaths.abs_diff(deaths_before);
        }
    }
}
