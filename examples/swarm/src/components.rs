use ferritas::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Velocity {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Health(pub i32);

/// The entity's place in the arena's list of its side, which its successor inherits.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Seat(pub u32);

#[derive(Component, Debug)]
#[component(cleanup = destroy)]
pub struct Dead;

component_set!(pub Insect: Position, Velocity, Health, Seat, Dead);
context!(pub Drones: ..Insect);
context!(pub Hornets: ..Insect);

/// Lets one system serve both contexts.
pub trait Side: Has<Position> + Has<Velocity> + Has<Health> + Has<Seat> + Has<Dead> {}

impl Side for Drones {}
impl Side for Hornets {}
