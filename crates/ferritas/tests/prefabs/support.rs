//! The components of a small strategy game.

use std::collections::BTreeMap;

use ferritas::prefab::{Error, Prefabs};
use ferritas::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! components {
    ($($item:item)*) => {$(
        #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

components! {
    pub struct Position { pub x: i32, pub y: i32 }
    #[component(alias = "Life")]
    pub struct Health { pub now: u32, pub max: u32 }
    pub struct Speed(pub f32);
    pub struct Label(pub String);
    pub struct Frozen;
    #[component(unique)]
    pub struct Leader;
    pub struct Badge(#[component(primary_index)] pub u32);
    pub struct Seat(#[component(primary_index)] pub (Entity<Game>, u8));
    pub struct Armour { pub front: Plate, pub rear: Option<Plate>, pub against: BTreeMap<String, u8>, pub spares: Vec<u8> }
    pub enum Order { Wait, Move { x: i32, y: i32 }, Patrol { x: i32, #[serde(default)] y: i32 }, Follow(Entity<Game>) }
    #[serde(tag = "type")]
    pub enum Weapon {
        Gun { damage: u8, #[serde(default, skip_serializing_if = "Vec::is_empty")] shells: Vec<u8> },
        Homing { target: Entity<Game> },
    }
    #[serde(untagged)]
    pub enum Shape { Circle { radius: u8 }, Box { width: u8, height: u8 } }
    pub struct Aim { pub at: Entity<Game>, pub spread: u8 }
    pub struct Threats(pub BTreeMap<Entity<Game>, u8>);
    pub struct Button(pub Entity<Menu>);
    pub struct Odd { pub far: f64, pub maybe: Option<Option<u8>>, pub grid: BTreeMap<(u8, u8), i128>, pub slots: BTreeMap<u8, char> }
    #[component(relation(acyclic, on_target_destroyed = destroy))]
    pub struct ChildOf(pub Entity<Game>);
    #[component(relation(on_target_destroyed = unlink))]
    pub struct InScene(pub Entity<Game>);
    #[component(relation(on_target_destroyed = unlink))]
    pub struct Escorts(pub Vec<Entity<Game>>);
    #[component(relation(on_target_destroyed = leave))]
    pub struct Mount { pub on: Entity<Game>, pub height: u8 }
    #[component(transient)]
    pub struct Sprite(pub u32);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plate {
    pub thickness: u8,
    #[serde(default)]
    pub slope: u8,
}

/// Serializable, but not `Clone`.
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(transient)]
pub struct Script(pub String);

/// Neither serializable nor `Clone`.
#[derive(Component)]
#[component(transient)]
pub struct Socket(#[expect(dead_code, reason = "it is only ever refused")] pub u8);

context!(pub Game:
    Position, Health, Speed, Label, Frozen, Leader, Badge, Seat, Armour, Order, Weapon, Shape, Aim, Threats, Button,
    Odd, ChildOf, InScene, Escorts, Mount, Sprite, Script, Socket
);
context!(pub Menu: Label);

pub const UNITS: &str = include_str!("fixtures/units.json5");

pub fn empty() -> Prefabs<Game> {
    Prefabs::new().with_children(ChildOf).with_scenes(InScene)
}

pub fn try_loaded(text: &str) -> Result<Prefabs<Game>, Error> {
    let mut prefabs = empty();
    prefabs.load_bytes("test.json5", text).map(|()| prefabs)
}

#[track_caller]
pub fn loaded(text: &str) -> Prefabs<Game> {
    try_loaded(text).unwrap()
}

#[track_caller]
pub fn refusal(text: &str) -> Error {
    try_loaded(text).unwrap_err()
}

/// The `T` that the prefab `it` of `text` spawns with.
#[track_caller]
pub fn spawned<T: Component + Clone>(text: &str) -> T
where
    Game: Has<T>,
{
    let mut game = Context::<Game>::new();
    let entity = loaded(text).spawn(&mut game, "it");
    game.get::<T>(entity).unwrap().clone()
}

pub fn on_a_small_stack(work: fn()) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}
