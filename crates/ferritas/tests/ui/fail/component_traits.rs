//! Options that need a trait which the component lacks.

use ferritas::prelude::*;

#[derive(Component)]
#[component(event)]
struct EventWithoutClone(u8);

#[derive(Component)]
#[component(key)]
struct KeyWithoutClone(u8);

#[derive(Component)]
struct IndexWithoutClone(#[component(index)] u8);

#[derive(Component, Clone)]
#[component(primary_index)]
struct IndexWithoutHash(u8);

context!(Game: EventWithoutClone, KeyWithoutClone, IndexWithoutClone, IndexWithoutHash);

fn main() {}
