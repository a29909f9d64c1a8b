//! What a player can do: move, restart, undo and load.

use std::collections::VecDeque;
use std::error::Error;
use std::path::Path;

use ferritas::Snapshot;
use ferritas::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::components::*;
use crate::systems::systems;
use crate::view::View;
use crate::{Random, World, board};

const UNDO_LIMIT: usize = 1000;

pub struct Session {
    pub world: World,
    pub systems: Feature<World>,
    history: VecDeque<Snapshot<World>>,
}

impl Session {
    pub fn new(seed: u64) -> Self {
        let mut world = World {
            game: Context::new(),
            input: Context::new(),
            state: Context::new(),
            random: Random::seed_from_u64(seed),
            view: View::default(),
        };
        let systems = systems(&mut world);
        let mut session = Self { world, systems, history: VecDeque::new() };
        session.settle();
        session
    }

    /// Goes on from a file that `world.save` wrote.
    pub fn load(path: &Path) -> Result<Self, Box<dyn Error>> {
        let mut session = Self::new(0);
        session.world.load(path)?;
        // The library has checked the file's form. What makes a game of tiles is for us to check.
        let World { game, state, random, .. } = &session.world;
        let flaw = if !(state.has_score() && state.has_moves() && state.has_combo()) {
            "it lacks one of Score, Moves and Combo"
        } else if game.read::<(&Position, &Piece)>().filter(|(cell, _)| cell.is_on_board()).count() != game.len() {
            "each entity of Game needs a Piece, and a Position on the board"
        } else if random.clone().random::<u128>() == 0 {
            "the state of its random numbers is zero, from which no board can be dealt"
        } else {
            return Ok(session);
        };
        Err(format!("cannot load {}: {flaw}.", path.display()).into())
    }

    pub fn tick(&mut self) {
        self.systems.tick(&mut self.world);
    }

    /// Runs frames until the board is at rest.
    pub fn settle(&mut self) {
        self.tick();
        while !self.is_at_rest() {
            self.tick();
        }
    }

    pub fn is_at_rest(&self) -> bool {
        !self.world.state.is_busy() && self.world.input.is_empty()
    }

    /// Asks for a swap in the next frame, unless the last one is still playing out.
    pub fn swap(&mut self, swap: Swap) {
        if self.is_at_rest() {
            if board::is_legal(&self.world.game, swap) {
                self.remember();
            }
            self.world.input.spawn(swap);
        }
    }

    /// Asks for a new game in the next frame.
    pub fn restart(&mut self) {
        if !self.world.input.is_restart() {
            self.remember();
            self.world.input.set_restart(true);
        }
    }

    /// Takes back the last move or restart. Returns whether there was one.
    pub fn undo(&mut self) -> bool {
        self.history.pop_back().map(|before| self.world.restore(&before)).is_some()
    }

    /// Lets the bot make one move, and plays it out.
    pub fn play_a_move(&mut self) {
        let swap = loop {
            self.settle();
            if let Some(swap) = board::find_move(&self.world.game) {
                break swap;
            }
        };
        self.swap(swap);
        self.settle();
    }

    fn remember(&mut self) {
        if self.history.len() == UNDO_LIMIT {
            self.history.pop_front();
        }
        self.history.push_back(self.world.snapshot());
    }
}
