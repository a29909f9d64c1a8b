//! The game's data. Every number is an integer, so that every machine computes the same.

use ferritas::prelude::*;
use serde::{Deserialize, Serialize};

use crate::stage::View;

context!(pub Game: Kind, Position, Velocity, Owner, Hull, Reloading, Dead, Score, View);

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(event)]
pub enum Kind {
    Ship,
    Bullet,
    Invader,
}

/// A cell of the field, counted from the top left.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key, event)]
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
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Owner(pub usize);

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
#[component(unique, event)]
pub struct Score(pub [u32; 2]);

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
