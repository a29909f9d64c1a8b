//! Where squads come from: the armies that a battle starts with, and their reinforcements.

use ferritas::Relation;
use ferritas::prelude::*;
use ferritas::stage::{Commands, Query};
use glam::IVec2;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{movement, squads};
use crate::components::*;
use crate::data::MAP;
use crate::geometry::{formation, with_length};
use crate::world::{Frame, Places};
use crate::{UNITS_PER_MAP, World};

/// Outposts look around once in this many frames.
const CAPTURE_PERIOD: u64 = 15;
/// A new squad appears this far from the centre of its factory.
const GATE: i32 = 900;

/// Lays out the field, and shares `units` out among the bases.
pub fn deploy(world: &mut World, units: u32) {
    let mut bases = Vec::new();
    for _ in 0..units.div_ceil(UNITS_PER_MAP).max(1) {
        let World { game, prefabs, field, .. } = world;
        let root = prefabs.spawn(game, MAP);
        let placed: Vec<_> = InScene::sources(game, root).collect();
        game.modify_each::<&mut Position>(&placed, |at| at.0.y += field.y);

        let (Map { width, height }, top) = (*game.entity(root).map(), field.y);
        *field = IVec2::new(width.into(), top + i32::from(height));
        let own = placed.into_iter().filter(|&site| game.has_all::<(Factory, Position, Side)>(site));
        bases.extend(own.map(|base| (base, top, i32::from(height))));
    }

    for (number, &(base, top, height)) in bases.iter().enumerate() {
        let mut share = (units as usize + number) / bases.len();
        let home = world.game.entity(base).position().0.x;
        while share > 0 {
            let x = home + (world.field.x / 2 - home) * world.random.random_range(20..=65) / 100;
            let y = top + height * world.random.random_range(10..=90) / 100;
            share -= raise_squad(world, base, IVec2::new(x, y), share);
        }
    }
    movement::carry_turrets(&mut world.game);
}

pub fn produce(world: &mut World) {
    let ready = world.game.read::<(Entity<Game>, &Factory, &Position)>().with::<Side>().without::<Timer>();
    let ready: Vec<_> = ready.map(|(site, factory, at)| (site, factory.every, factory.limit, at.0)).collect();
    for (site, every, limit, at) in ready {
        if RaisedBy::sources(&world.game, site).len() < limit.into() {
            let gate = at + IVec2::X * GATE * (world.field.x / 2 - at.x).signum();
            raise_squad(world, site, gate, usize::MAX);
        }
        world.game.add(site, world.frame.timer(every));
    }
}

/// Raises one of the factory's squads, with at most `most` members. Returns how many it has.
fn raise_squad(world: &mut World, factory: Entity<Game>, at: IVec2, most: usize) -> usize {
    let World { game, prefabs, random, field, .. } = world;
    let side = *game.entity(factory).side();
    let roster = game.entity(factory).factory().squads.choose(random).cloned().unwrap_or_default();
    let facing = Heading(with_length(IVec2::X * (field.x / 2 - at.x), movement::HEADING_LENGTH));

    let squad = game.spawn((Squad, side, RaisedBy(factory)));
    // `Data` has checked the names, but a save or the inspector may have changed them since.
    let spawn = |name: &String| prefabs.build(game, name).with((side, Position(at), MemberOf(squad))).try_spawn().ok();
    let members: Vec<_> = roster.iter().take(most).filter_map(spawn).collect();

    let spacing = squads::spacing(game, &members);
    for (place, &unit) in members.iter().enumerate() {
        game.replace(unit, Position(at + formation(place, spacing)));
        let parts: Vec<_> = ChildOf::descendants(game, unit).chain([unit]).collect();
        game.modify_each::<&mut Heading>(&parts, |heading| heading.clone_from(&facing));
    }
    members.len()
}

pub fn capture(
    outposts: Query<Game, (Entity<Game>, &Outpost, &Position, Option<&Side>)>,
    units: Query<Game, (&Position, &Side)>,
    places: &Places,
    frame: &Frame,
    mut commands: Commands<Game>,
) {
    if !frame.0.is_multiple_of(CAPTURE_PERIOD) {
        return;
    }
    for (site, outpost, at, owner) in &outposts {
        let near = places.units.within(&units, at.0, outpost.range.into()).entities();
        let mut sides = near.iter().filter_map(|&unit| units.component::<Side>(unit));
        if let Some(side) = sides.next().filter(|&first| Some(first) != owner && sides.all(|side| side == first)) {
            commands.replace(site, *side);
        }
    }
}
