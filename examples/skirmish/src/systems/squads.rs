//! Orders, and the end of a squad.

use ferritas::Relation;
use ferritas::prelude::*;
use glam::IVec2;

use super::transports;
use crate::World;
use crate::components::*;
use crate::geometry::formation;
use crate::messages::{Order, Task};

pub fn obey(World { game, orders, field, .. }: &mut World) {
    for &Order { squad, task } in orders.read("obey") {
        let members: Vec<_> = MemberOf::sources(game, squad).collect();
        match task {
            Task::Attack(to) | Task::Move(to) => {
                let (to, spacing) = (to.max(IVec2::ZERO).min(*field), spacing(game, &members));
                let stops_to_fight = matches!(task, Task::Attack(_));
                for (place, &unit) in members.iter().enumerate() {
                    game.replace(unit, Goal { at: to + formation(place, spacing), stops_to_fight });
                    _ = game.try_remove::<Boarding>(unit);
                }
            }
            Task::Board => transports::call_aboard(game, &members),
            Task::Dismount => members.iter().for_each(|&unit| transports::unload(game, unit)),
        }
    }
}

/// How far apart `members` stand, so that the largest have room.
pub fn spacing(game: &Context<Game>, members: &[Entity<Game>]) -> i32 {
    game.read_each::<&Body>(members).map(|body| i32::from(body.radius) * 2 + 100).max().unwrap_or(0)
}

pub fn disband(game: &mut Context<Game>, changed: Batch<Game>) {
    changed.walk(game, |game, squad| {
        if MemberOf::sources(game, squad).len() == 0 {
            game.destroy(squad);
        }
    });
}
