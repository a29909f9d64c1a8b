//! All of the game's data, in three contexts.

use ferritas::prelude::*;
use serde::{Deserialize, Serialize};

context!(pub Game: Position, Piece, Cleared, Refused);

/// A cell of the board, counted from the top left. No two pieces can share one.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(primary_index, event)]
pub struct Position {
    pub x: i8,
    pub y: i8,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(event)]
pub enum Piece {
    Red,
    Yellow,
    Green,
    Blue,
    Purple,
    /// Neither swaps nor matches, and breaks when a line clears beside it.
    Blocker,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(cleanup = destroy)]
pub struct Cleared;

/// The player has just tried to swap this piece, in vain.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(event, cleanup = remove)]
pub struct Refused;

context!(pub Input: Swap, Restart);

#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(cleanup = destroy)]
pub struct Swap {
    pub from: Position,
    pub to: Position,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(unique, cleanup = destroy)]
pub struct Restart;

context!(pub State: Score, Moves, Combo, Busy, Stuck);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(unique, event)]
pub struct Score(pub u64);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(unique, event)]
pub struct Moves(pub u64);

/// How many times in a row the last move has cleared lines. It multiplies the points.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(unique, event)]
pub struct Combo(pub u64);

/// The board changed in this frame, so more may follow.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(unique)]
pub struct Busy;

/// The board has no legal move.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(unique, event, cleanup = destroy)]
pub struct Stuck;
