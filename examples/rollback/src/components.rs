//! The game's data. Every number is an integer, so that every machine computes the same.

use ferritas::prelude::*;
use serde::{Deserialize, Serialize};

context!(pub Game: Kind, Position, Velocity, Owner, Born, Hull, Reloading, Dead, Score);

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Ship,
    Bullet,
    Invader,
}

/// A cell of the field, counted from the top left.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key)]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

/// One row up or down, once in `period` frames.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Velocity {
    pub y: i32,
    pub period: i32,
}

/// The player whose ship or bullet it is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner(pub usize);

/// The frame that it was spawned in.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Born(pub i32);

/// It can be hit: in its own cell, and in those to its left and right.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Hull;

/// The ship cannot fire before this frame.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Reloading(pub i32);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(cleanup = destroy)]
pub struct Dead;

/// Of each player, in this round.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(unique)]
pub struct Score(pub [u32; 2]);

/// The message that an invader was hit here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Explosion(pub Position);

context!(pub Input: Owner, Buttons);

/// What a player holds down in one frame. It is all that crosses the network.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(cleanup = destroy)]
pub struct Buttons {
    pub left: bool,
    pub right: bool,
    pub fire: bool,
    pub restart: bool,
}
