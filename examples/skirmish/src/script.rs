//! A commander without a player. It leads Red, and Blue too where there is no window.

use ferritas::Relation;
use ferritas::prelude::*;

use crate::World;
use crate::components::*;
use crate::geometry::{formation, length};
use crate::messages::{Order, Task};
use crate::systems::has_free_seat;

/// It thinks about each squad once in this many frames.
const PATIENCE: u64 = 60;
/// Infantry rides to what is further away than this.
const LONG_WAY: i32 = 2_500;

/// The orders for this frame. They depend on nothing but the world.
pub fn orders(world: &World, side: Side) -> Vec<Order> {
    let squads = world.game.read::<(Entity<Game>, &Side)>().with::<Squad>();
    squads.filter(|&(_, &owner)| owner == side).filter_map(|(squad, _)| order(world, squad, side)).collect()
}

/// Sends a squad to the nearest factory that its side does not have.
fn order(World { game, frame, field, places, .. }: &World, squad: Entity<Game>, side: Side) -> Option<Order> {
    let number = game.creation_index(squad)?;
    if !(frame.0 + number).is_multiple_of(PATIENCE) {
        return None;
    }
    let from = MemberOf::sources(game, squad).find_map(|member| game.get::<Position>(member))?.0;
    let is_wanted = |site| game.has::<Factory>(site) && game.get(site) != Some(&side);
    let site = places.structures.within(game, from, field.x).filter(is_wanted).nearest()?;
    let to = game.entity(site).position().0 + formation(1 + (number % 8) as usize, 500);

    let members = || MemberOf::sources(game, squad);
    let is_idle_on_foot = |unit| game.has_all::<(Infantry, Position)>(unit) && !game.has::<Target>(unit);
    let can_ride = members().any(|unit| has_free_seat(game, unit)) && members().any(is_idle_on_foot);
    let task = match length(to - from) > LONG_WAY {
        true if can_ride => Task::Board,
        false if members().any(|unit| game.has::<Aboard>(unit)) => Task::Dismount,
        _ => Task::Attack(to),
    };
    Some(Order { squad, task })
}
