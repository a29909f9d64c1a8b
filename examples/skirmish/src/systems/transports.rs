//! Getting into a transport, and out again.

use ferritas::Relation;
use ferritas::prelude::*;

use crate::components::*;
use crate::geometry::{formation, length};

/// Soldiers get in and out this far from the centre of their transport.
const DOOR: i32 = 300;

pub fn has_free_seat(game: &Context<Game>, unit: Entity<Game>) -> bool {
    game.get::<Transport>(unit).is_some_and(|transport| Aboard::sources(game, unit).len() < transport.seats.into())
}

/// The first of `members` with a free seat stops, and the infantry among them walks to it.
pub fn call_aboard(game: &mut Context<Game>, members: &[Entity<Game>]) {
    let Some(&transport) = members.iter().find(|&&unit| has_free_seat(game, unit)) else { return };
    _ = game.try_remove::<Goal>(transport);
    for &unit in members {
        if unit != transport && game.has_all::<(Infantry, Position)>(unit) {
            game.replace(unit, Boarding(transport));
        }
    }
}

pub fn board(game: &mut Context<Game>) {
    game.walk(&Matcher::all_of::<(Boarding, Position)>(), |game, soldier| {
        let (transport, at) = (game.entity(soldier).boarding().0, game.entity(soldier).position().0);
        match game.get::<Position>(transport).filter(|_| has_free_seat(game, transport)) {
            Some(&Position(to)) if length(to - at) > DOOR => {
                game.replace(soldier, Goal { at: to, stops_to_fight: false })
            }
            Some(_) => {
                _ = game.try_remove::<Goal>(soldier);
                game.entity_mut(soldier).remove_boarding().remove_position().replace_aboard(transport);
            }
            None => game.remove::<Boarding>(soldier),
        }
    });
}

pub fn unload(game: &mut Context<Game>, transport: Entity<Game>) {
    let Some(&Position(at)) = game.get(transport) else { return };
    let passengers: Vec<_> = Aboard::sources(game, transport).collect();
    for (seat, passenger) in passengers.into_iter().enumerate() {
        game.entity_mut(passenger).remove_aboard().replace_position(at + formation(1 + seat, DOOR));
    }
}

/// Passengers leave a transport that has been hit.
pub fn bail_out(game: &mut Context<Game>, hit: Batch<Game>) {
    hit.walk(game, unload);
}
