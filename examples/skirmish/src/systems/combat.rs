//! From finding a foe to its death.

use ferritas::prelude::*;
use ferritas::stage::{Commands, Query, Sender};
use ferritas::{Messages, With, Without};
use rand::RngExt;

use crate::components::*;
use crate::geometry::length;
use crate::messages::{Effect, Hit};
use crate::world::{Frame, Places, Random};

/// The frames from choosing a target to the first shot, and from finding none to the next look.
const REACTION: u16 = 10;

type Victims<'a> = Query<'a, Game, With<(&'static Position, &'static Body, &'static Side), Health>>;
type Guns = (Entity<Game>, &'static Gun, &'static Position, &'static Side);

/// A gun without a target takes the nearest foe in range, and a unit rather than a structure.
pub fn aim(
    mut guns: Query<Game, Without<Guns, (Timer, Target)>>,
    victims: Victims,
    places: &Places,
    frame: &Frame,
    mut commands: Commands<Game>,
) {
    guns.par_for_each_queued(&mut commands, |(shooter, gun, at, side), edits| {
        let is_foe = |other| victims.component::<Side>(other).is_some_and(|other| other != side);
        let mut indices = [places.units, places.structures].into_iter();
        if let Some(foe) = indices.find_map(|it| it.within(&victims, at.0, gun.range.into()).filter(is_foe).nearest()) {
            edits.add(shooter, Target(foe));
        }
        edits.add(shooter, frame.timer(REACTION));
    });
}

pub fn fire(
    guns: Query<Game, Without<(Guns, &Target), Timer>>,
    victims: Victims,
    frame: &Frame,
    mut hits: Sender<Hit>,
    mut effects: Sender<Effect>,
    mut commands: Commands<Game>,
) {
    for ((shooter, gun, &Position(from), &side), &Target(victim)) in &guns {
        let in_range = victims.component::<Position>(victim).filter(|to| length(to.0 - from) <= gun.range.into());
        let Some(&Position(to)) = in_range else {
            commands.remove::<Target>(shooter);
            continue;
        };
        if let Some(Ballistics { speed, blast }) = gun.shell {
            let frames = (length(to - from) / i32::from(speed.max(1))).max(1);
            let flight =
                (Position(from), Velocity((to - from) / frames), Heading(to - from), frame.timer(frames as u16));
            commands.spawn((Shell { damage: gun.damage, blast }, Shape::Shell, side, flight));
        } else {
            hits.send(Hit { victim, damage: gun.damage });
            effects.send(Effect::Tracer { from, to, side });
        }
        commands.add(shooter, frame.timer(gun.reload));
    }
}

pub fn burst(
    shells: Query<Game, Without<(Entity<Game>, &Shell, &Position, &Side), Timer>>,
    victims: Victims,
    places: &Places,
    mut hits: Sender<Hit>,
    mut effects: Sender<Effect>,
    mut commands: Commands<Game>,
) {
    for (shell, &Shell { damage, blast }, &Position(at), side) in &shells {
        let is_hit = |(other_at, body, other_side): (&Position, &Body, &Side)| {
            other_side != side && length(other_at.0 - at) <= i32::from(blast) + i32::from(body.radius)
        };
        for (index, reach) in places.reaching(blast) {
            let found = index.within(&victims, at, reach).filter(|other| victims.get(other).is_some_and(is_hit));
            hits.extend(found.entities().into_iter().map(|victim| Hit { victim, damage }));
        }
        effects.send(Effect::Blast { at, radius: blast });
        commands.destroy(shell);
    }
}

/// A hit does from half of its damage to all of it.
pub fn wound(mut living: Query<Game, &mut Health>, hits: &mut Messages<Hit>, random: &mut Random) {
    for &Hit { victim, damage } in hits.read("wound") {
        if let Some(health) = living.get_mut(victim) {
            health.now = health.now.saturating_sub(random.random_range(damage / 2..=damage));
        }
    }
}

/// Relations see to the rest: turrets and passengers die too, and guns lose their target.
pub fn die(
    wounded: Batch<Game>,
    living: Query<Game, (&Health, &Position, &Body, &Side)>,
    mut effects: Sender<Effect>,
    mut commands: Commands<Game>,
) {
    for entity in wounded {
        if let Some((Health { now: 0, .. }, &Position(at), &Body { radius }, &side)) = living.get(entity) {
            effects.send(Effect::Death { at, radius, side });
            commands.destroy(entity);
        }
    }
}
