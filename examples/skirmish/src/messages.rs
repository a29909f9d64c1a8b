//! What the players tell the systems, and the systems each other and the view.

use ferritas::Entity;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::components::{Game, Side};

/// The only input of the game, and so all that a replay holds of a frame. One for a squad that is gone does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub squad: Entity<Game>,
    pub task: Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Go there, and stop for every foe in range.
    Attack(IVec2),
    /// Go there without stopping.
    Move(IVec2),
    /// The infantry gets into the squad's transport.
    Board,
    Dismount,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hit {
    pub victim: Entity<Game>,
    pub damage: u16,
}

/// Something to show. No system reads it.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub enum Effect {
    Tracer { from: IVec2, to: IVec2, side: Side },
    Blast { at: IVec2, radius: u16 },
    Death { at: IVec2, radius: u16, side: Side },
}
