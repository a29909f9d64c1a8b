//! What a player can do: move, restart, undo, redo and load.

use std::error::Error;
use std::path::Path;

use ferritas::prelude::*;
use ferritas::timeline::Timeline;
use rand::{RngExt, SeedableRng};

use crate::components::*;
use crate::systems::systems;
use crate::view::View;
use crate::{Random, World, board};

const UNDO_LIMIT: u64 = 1000;

pub struct Session {
    pub world: World,
    pub systems: Feature<World>,
    /// A frame for each move or restart, as the board came to rest after it.
    history: Timeline<World>,
    /// Whether one is playing out.
    moving: bool,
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
        let mut session = Self { history: Timeline::new(&mut world), world, systems, moving: false };
        session.settle();
        session.forget_history();
        session
    }

    /// Goes on from a file that `world.save` wrote.
    pub fn load(path: &Path) -> Result<Self, Box<dyn Error>> {
        let mut session = Self::new(0);
        session.world.load(path)?;
        session.forget_history();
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
        if self.moving && self.is_at_rest() {
            self.history.commit(&mut self.world);
            self.moving = false;
        }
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
            self.moving |= board::is_legal(&self.world.game, swap);
            self.world.input.spawn(swap);
        }
    }

    /// Asks for a new game in the next frame.
    pub fn restart(&mut self) {
        if !self.world.input.is_restart() {
            self.moving = true;
            self.world.input.set_restart(true);
        }
    }

    /// Takes back the last move or restart. Returns whether there was one.
    pub fn undo(&mut self) -> bool {
        let steps = if std::mem::take(&mut self.moving) { 0 } else { 1 };
        self.history.frame().checked_sub(steps).is_some_and(|frame| self.go_to(frame))
    }

    /// Makes the move again that was taken back last. Returns whether there was one.
    pub fn redo(&mut self) -> bool {
        !self.moving && self.go_to(self.history.frame() + 1)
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

    fn go_to(&mut self, frame: u64) -> bool {
        self.history.try_seek(&mut self.world, frame).is_ok()
    }

    fn forget_history(&mut self) {
        self.history = Timeline::new(&mut self.world).with_frame_limit(UNDO_LIMIT);
    }
}
