//! A library of components, which calls ferritas `engine`.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

pub use engine;
use engine::prelude::*;

/// Where an entity is.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(event)]
pub struct Position {
    /// Along the one axis.
    #[component(index)]
    pub x: i32,
}

/// How far an entity moves in a frame.
#[derive(Component)]
pub struct Velocity(pub i32);

/// Stops an entity.
#[derive(Component)]
pub struct Anchored;

/// Sets that are not at the crate's root.
pub mod sets {
    engine::component_set!(pub Motion: super::Position, super::Velocity);
    engine::component_set!(pub Physics: ..Motion, super::Anchored);
}

/// Moves the entities of any context that has [`sets::Physics`].
pub fn movement<C: Has<Position> + Has<Velocity> + Has<Anchored>>(context: &mut Context<C>) {
    context.walk(&Matcher::all_of::<(Position, Velocity)>().none_of::<Anchored>(), |context, entity| {
        let mut entity = context.entity_mut(entity);
        entity.replace_position(entity.position().x + entity.velocity().0);
    });
}
