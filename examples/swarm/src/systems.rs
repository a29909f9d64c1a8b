use fastrand::Rng;
use ferritas::prelude::*;

use crate::World;
use crate::components::*;

/// One entity in this many is a hornet.
const HORNET_RARITY: usize = 4;
/// In each frame there is one fight for this many entities.
const FIGHT_RARITY: usize = 200;

pub fn systems(world: &mut World) -> Feature<World> {
    let respawn = Reactive::new(&mut world.drones, Matcher::all_of::<Dead>().entered(), respawn_drones)
        .and(&mut world.hornets, Matcher::all_of::<Dead>().entered(), respawn_hornets)
        .named("respawn");
    Feature::new("swarm")
        .with(on_initialize(populate))
        .with(fight)
        .with(life(&mut world.drones))
        .with(life(&mut world.hornets))
        .with(respawn)
        .with(on_cleanup(count_deaths))
        .with(on_tear_down(sum_up))
}

fn life<C: Side>(side: &mut Context<C>) -> Feature<Context<C>> {
    let die = Reactive::new(side, Matcher::all_of::<Health>().updated().if_alive(), die);
    Feature::new(C::NAME).with(movement).with(die)
}

fn hatch<C: Side>(side: &mut Context<C>, rng: &mut Rng, seat: u32) -> Entity<C> {
    side.spawn((
        Position { x: rng.f32() * 1000.0, y: rng.f32() * 1000.0 },
        Velocity { x: rng.f32() - 0.5, y: rng.f32() - 0.5 },
        Health(rng.i32(1..=100)),
        Seat(seat),
    ))
}

fn populate(World { drones, hornets, arena }: &mut World) {
    let hornet_count = (arena.population / HORNET_RARITY) as u32;
    let drone_count = arena.population as u32 - hornet_count;
    arena.drones = (0..drone_count).map(|seat| hatch(drones, &mut arena.rng, seat)).collect();
    arena.hornets = (0..hornet_count).map(|seat| hatch(hornets, &mut arena.rng, seat)).collect();
}

fn movement<C: Side>(side: &mut Context<C>) {
    side.query::<(&mut Position, &Velocity)>().for_each(|(position, velocity)| {
        position.x += velocity.x;
        position.y += velocity.y;
    });
}

fn fight(World { drones, hornets, arena }: &mut World) {
    for _ in 0..arena.population.div_ceil(FIGHT_RARITY) {
        wound(drones, &arena.drones, &mut arena.rng);
        wound(hornets, &arena.hornets, &mut arena.rng);
    }
}

fn wound<C: Side>(side: &mut Context<C>, seats: &[Entity<C>], rng: &mut Rng) {
    // Drawn as `u32`, so that the numbers are the same whatever the size of `usize`.
    let (seat, damage) = (rng.u32(0..seats.len().max(1) as u32), rng.i32(1..=40));
    if let Some(&entity) = seats.get(seat as usize).filter(|&&entity| side.has::<Health>(entity)) {
        side.entity_mut(entity).modify_health(|health| health.0 = health.0.saturating_sub(damage));
    }
}

fn die<C: Side>(side: &mut Context<C>, hurt: Batch<C>) {
    for entity in hurt {
        if side.get::<Health>(entity).is_some_and(|health| health.0 <= 0) {
            side.entity_mut(entity).set_dead(true);
        }
    }
}

fn respawn<C: Side>(side: &mut Context<C>, seats: &mut [Entity<C>], rng: &mut Rng, dead: Batch<C>) {
    for entity in dead {
        if let Some(&Seat(seat)) = side.get(entity)
            && let Some(occupant) = seats.get_mut(seat as usize)
        {
            *occupant = hatch(side, rng, seat);
        }
    }
}

fn respawn_drones(World { drones, arena, .. }: &mut World, dead: Batch<Drones>) {
    respawn(drones, &mut arena.drones, &mut arena.rng, dead);
}

fn respawn_hornets(World { hornets, arena, .. }: &mut World, dead: Batch<Hornets>) {
    respawn(hornets, &mut arena.hornets, &mut arena.rng, dead);
}

/// Cleanup systems run before the dead are destroyed.
fn count_deaths(World { drones, hornets, arena }: &mut World) {
    arena.deaths += drones.read::<&Dead>().count() + hornets.read::<&Dead>().count();
}

fn sum_up(world: &mut World) {
    world.arena.checksum = digest(&world.hornets, digest(&world.drones, 0xcbf2_9ce4_8422_2325));
    world.reset();
}

fn digest<C: Side>(side: &Context<C>, start: u64) -> u64 {
    side.read::<(Entity<C>, &Position, &Health)>().fold(start, |hash, (entity, position, health)| {
        let words = [entity.to_bits(), position.x.to_bits().into(), position.y.to_bits().into(), health.0 as u64];
        words.into_iter().fold(hash, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
    })
}
