//! What an ordered or a spatial index cannot be made on.

use ferritas::prelude::*;
use ferritas::spatial::SpatialIndex;

#[derive(Component, Clone)]
struct Speed(#[component(ordered_index)] f32);

#[derive(Clone)]
struct Colour;

#[derive(Component, Clone)]
struct Paint(#[component(ordered_index)] Colour);

#[derive(Component, Clone)]
#[component(no_accessors)]
struct Hidden(#[component(ordered_index)] u8);

#[derive(Component)]
struct Position([usize; 2]);

context!(Game: Position);

fn main() {
    SpatialIndex::new(&mut Context::<Game>::new(), |position: &Position| position.0);
}
