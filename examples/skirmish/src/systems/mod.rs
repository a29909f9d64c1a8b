//! The rules, and the order in which they run.
#![expect(clippy::type_complexity, reason = "the type of a query says what a system reads and writes")]

mod combat;
mod factories;
mod movement;
mod squads;
mod transports;

use ferritas::prelude::*;
use ferritas::stage::Stage;
use ferritas::{Packing, Relation};

pub use factories::deploy;
pub use transports::has_free_seat;

use crate::components::*;
use crate::{World, script};

/// The entities that packing may move in one frame.
const PACKING_MOVES: usize = 64;

pub fn all(World { game, .. }: &mut World) -> Feature<World> {
    // Turrets are on the side of what they are mounted on, from the moment that it has one.
    let sided = game.group(Matcher::all_of::<Side>());
    game.on(On::Added(sided), |game, event, edits| {
        let side = *game.entity(event.entity()).side();
        ChildOf::sources(game, event.entity()).for_each(|child| edits.replace(child, side));
    });

    // All up to `capture` run side by side.
    let battle = Stage::<World>::new("battle")
        .with(movement::steer)
        .with(movement::turn)
        .with(combat::aim)
        .with(combat::fire)
        .with(combat::burst)
        .with(factories::capture)
        .with(movement::advance)
        .with(combat::wound)
        .on(game, Matcher::all_of::<Health>().updated(), combat::die);

    let under_fire = Matcher::all_of::<(Transport, Health)>().updated().if_alive();
    Feature::new("skirmish")
        .with(Packing::<Game>::new(PACKING_MOVES))
        .with(pass_time)
        .with(command_red)
        .with(squads::obey)
        .with(factories::produce)
        .with(transports::board)
        .with(battle)
        .with(Reactive::new(game, under_fire, transports::bail_out))
        .with(Reactive::new(game, MemberOf::sources_changed().if_alive(), squads::disband))
        .with(movement::carry_turrets)
}

/// Ends the timers that are due. The others cost nothing.
fn pass_time(World { game, frame, .. }: &mut World) {
    frame.0 += 1;
    while let Some(due) = game.entities_by_timer(..=frame.0).least() {
        game.remove::<Timer>(due);
    }
}

fn command_red(world: &mut World) {
    let orders = script::orders(world, Side::Red);
    world.orders.extend(orders);
}
