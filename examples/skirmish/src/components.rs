//! What entities are made of. The files in `data/` spell these.

use ferritas::prelude::*;
use glam::{I16Vec2, IVec2};
use serde::{Deserialize, Serialize};

context!(pub Game:
    Shape, Side, Position, Velocity, Heading, Body, Speed, Goal, Mount, Health, Gun, Shell, Timer,
    Infantry, Transport, Squad, Factory, Outpost, Map,
    ChildOf, Target, MemberOf, Boarding, Aboard, RaisedBy, InScene,
);

/// How it is drawn. No rule depends on it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Shape {
    Rock,
    Outpost,
    Base,
    Soldier,
    Grenadier,
    Tank,
    Artillery,
    Carrier,
    Cannon,
    Howitzer,
    MachineGun,
    Shell,
}

/// The player has Blue.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    Blue,
    Red,
}

/// A passenger has none, so nothing finds, moves or draws it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(pub IVec2);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Velocity(pub IVec2);

/// The direction that it faces.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading(pub IVec2);

/// Units keep out of it.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub radius: u16,
}

/// How far it moves in a frame. What has a speed is a *unit*.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Speed(pub u16);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub at: IVec2,
    pub stops_to_fight: bool,
}

/// Where a child sits, from the centre of its parent.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Mount(pub I16Vec2);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub now: u16,
    pub max: u16,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Gun {
    pub range: u16,
    /// The frames between two shots.
    pub reload: u16,
    pub damage: u16,
    /// Without one, it hits at once.
    pub shell: Option<Ballistics>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ballistics {
    pub speed: u16,
    pub blast: u16,
}

/// It flies until its timer ends, and then hurts every foe that its blast touches.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Shell {
    pub damage: u16,
    pub blast: u16,
}

/// The frame until which it waits: a gun to fire, a shell to burst, a factory to raise a squad.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Timer(#[component(ordered_index)] pub u64);

/// It can ride in a transport.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Infantry;

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Transport {
    pub seats: u8,
}

/// It takes orders for its members, and ends with the last of them.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Squad;

/// Raises a squad `every` so many frames, while fewer than `limit` of its own are in the field.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Factory {
    pub every: u16,
    pub limit: u16,
    /// The kinds to choose from, each as the prefabs of its members.
    pub squads: Vec<Vec<String>>,
}

/// It goes over to a side whose units are the only ones in range.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outpost {
    pub range: u16,
}

/// On the root of the scene.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Map {
    pub width: u16,
    pub height: u16,
}

/// From a turret to what it is mounted on.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(acyclic, on_target_destroyed = destroy))]
pub struct ChildOf(pub Entity<Game>);

/// From a gun to the foe that it aims at.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
pub struct Target(pub Entity<Game>);

/// From a unit to its squad. The order of a squad's members is that of its formation.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
pub struct MemberOf(pub Entity<Game>);

/// From a soldier to the transport that it is walking to.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
pub struct Boarding(pub Entity<Game>);

/// From a passenger to its transport.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = destroy))]
pub struct Aboard(pub Entity<Game>);

/// From a squad to its factory.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = unlink))]
pub struct RaisedBy(pub Entity<Game>);

/// From what the map has placed to the root of that copy.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(relation(on_target_destroyed = destroy))]
pub struct InScene(pub Entity<Game>);
