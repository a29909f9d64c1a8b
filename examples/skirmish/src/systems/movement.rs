//! Where units go, and which way they face.

use ferritas::Relation;
use ferritas::prelude::*;
use ferritas::stage::{Commands, Query};
use glam::IVec2;

use crate::components::*;
use crate::geometry::{dot, length, with_length};
use crate::world::Places;

/// A unit that is blocked gives up a goal this near.
const NEAR_ENOUGH: i32 = 550;
pub const HEADING_LENGTH: i32 = 100;

type Bodies<'a> = Query<'a, Game, (&'static Position, &'static Body)>;

/// Each unit heads for its goal, gives way to the bodies that it touches, and steps around those that block it.
pub fn steer(
    mut units: Query<Game, (Entity<Game>, Tracked<Velocity>, &Position, &Speed, Option<&Goal>)>,
    bodies: Bodies,
    places: &Places,
    mut commands: Commands<Game>,
) {
    let is_fighting = |unit| ChildOf::sources(&bodies, unit).chain([unit]).any(|gun| bodies.has::<Target>(gun));
    units.par_for_each_queued(&mut commands, |(unit, mut velocity, at, speed, goal), edits| {
        let push = push_on(unit, &bodies, places);
        let mut wanted = push;
        if let Some(goal) = goal.filter(|goal| !(goal.stops_to_fight && is_fighting(unit))) {
            let (way, speed) = (goal.at - at.0, i32::from(speed.0));
            let is_blocked = dot(push, way) < 0;
            wanted += with_length(way, speed.min(length(way)));
            if is_blocked {
                wanted += if dot(push.perp(), way) < 0 { -push.perp() } else { push.perp() };
            }
            if length(way) <= if is_blocked && length(push) > speed / 2 { NEAR_ENOUGH } else { speed } {
                edits.remove::<Goal>(unit);
            }
        }
        // What is not written costs the timeline and the indices nothing.
        if velocity.0 != wanted {
            velocity.0 = wanted;
        }
    });
}

/// Of two bodies that overlap, the smaller is pushed further.
fn push_on(unit: Entity<Game>, bodies: &Bodies, places: &Places) -> IVec2 {
    let Some((at, body)) = bodies.get(unit) else { return IVec2::ZERO };
    let near = places.reaching(body.radius).map(|(index, reach)| index.within(bodies, at.0, reach).entities());
    let push = |other| {
        let (other_at, other_body) = bodies.get(other).filter(|_| other != unit)?;
        let (away, touching) = (at.0 - other_at.0, i32::from(body.radius) + i32::from(other_body.radius));
        let overlap = Some(touching - length(away)).filter(|&overlap| overlap > 0)?;
        let away = if away == IVec2::ZERO { IVec2::X * unit.cmp(&other) as i32 } else { away };
        Some(with_length(away, overlap / 2 * i32::from(other_body.radius) / touching))
    };
    near.into_iter().flatten().filter_map(push).sum()
}

/// Guns swing towards their targets, and the others towards their goals.
pub fn turn(
    mut turners: Query<Game, (Tracked<Heading>, &Position, Option<&Target>, Option<&Goal>)>,
    positions: Query<Game, &Position>,
) {
    turners.for_each(|(mut heading, at, target, goal)| {
        let foe = target.and_then(|target| positions.get(target.0)).map(|foe| foe.0);
        if let Some(towards) = foe.or(goal.map(|goal| goal.at)) {
            let wanted = with_length(towards - at.0, HEADING_LENGTH);
            let turned = heading.0 + (wanted - heading.0) / 4;
            if heading.0 != turned {
                heading.0 = turned;
            }
        }
    });
}

pub fn advance(mut movers: Query<Game, (Tracked<Position>, &Velocity)>) {
    movers.for_each(|(mut at, velocity)| {
        if velocity.0 != IVec2::ZERO {
            at.0 += velocity.0;
        }
    });
}

pub fn carry_turrets(game: &mut Context<Game>) {
    ChildOf::propagate::<Position, &Mount>(game, |parent, at, mount| {
        if let Some(parent) = parent {
            at.0 = parent.0 + mount.0.as_ivec2();
        }
    });
}
