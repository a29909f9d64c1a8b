//! A game that calls ferritas `ecs` and takes components from another crate, under the strictest lints.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

use ecs::prelude::*;

/// The points so far.
#[derive(Component)]
#[component(unique)]
pub struct Score(pub u32);

/// A component whose derive reaches ferritas through the other crate.
#[derive(parts::engine::Component)]
#[component(crate = "parts::engine", cleanup = destroy)]
pub struct Spent;

context!(pub Game: Score, ..parts::sets::Physics, Spent);
context!(pub local Scene: parts::Position);

/// Both contexts, and a clock.
#[derive(Contexts, Default)]
pub struct World {
    /// The simulation.
    pub game: Context<Game>,
    /// What is shown.
    pub scene: Context<Scene>,
    /// The number of frames so far.
    #[contexts(state)]
    pub frame: u32,
}

/// A struct whose derive reaches ferritas through the other crate.
#[derive(Contexts, Default)]
#[contexts(crate = "parts::engine")]
pub struct Server(pub Context<Game>);

#[cfg(test)]
mod tests {
    use parts::*;

    use super::*;

    #[test]
    fn a_nested_set_from_another_crate_brings_its_components_in_order() {
        let names: Vec<_> = Game::components().iter().map(|info| info.name()).collect();
        assert_eq!(names, ["Score", "Position", "Velocity", "Anchored", "Spent"]);
    }

    #[test]
    fn accessors_lookups_listeners_and_generic_systems_come_with_another_crates_components() {
        let mut world = World::default();
        world.game.set_score(0).listen::<Position>().added(|world: &mut World, _, position| {
            world.game.modify_score(|score| score.0 += 1);
            world.scene.spawn(position.clone());
        });
        let moving = world.game.build().with_position(1).with_velocity(2).spawn();
        world.game.build().with_position(1).with_velocity(2).with_anchored().spawn();
        Feature::new("world").with(movement::<Game>).tick(&mut world);
        assert_eq!(world.game.entities_with_position_x(&3).single(), Some(moving));
        assert_eq!((world.game.score().0, world.scene.entities_with_position_x(&1).len()), (2, 1));
    }

    #[test]
    fn both_derives_work_through_a_crate_that_re_exports_ferritas() {
        let mut server = Server::default();
        let spent = server.0.build().with_spent().spawn();
        server.run_cleanups();
        assert!(!server.0.contains(spent));
    }
}
