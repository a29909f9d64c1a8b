use ferritas::Messages;
use ferritas::prelude::*;
use ferritas::save::{Format, Options};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tag(pub u32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(event)]
pub struct Health(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shield;

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(cleanup = destroy)]
pub struct Dead;

context!(pub Game: Position, Tag, Health, Shield, Dead);

#[derive(Contexts, Default)]
pub struct World {
    pub game: Context<Game>,
    #[contexts(state)]
    pub hits: Messages<u32>,
    #[contexts(state)]
    pub log: Vec<u32>,
}

pub fn feature() -> Feature<World> {
    Feature::new("game")
}

pub fn saved(world: &impl Contexts, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    Options::new().format(format).write(world, &mut bytes).unwrap();
    bytes
}
