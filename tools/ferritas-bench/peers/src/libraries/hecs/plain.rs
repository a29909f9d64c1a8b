//! The steps in which nothing reacts.

use hecs::With;

use super::*;
use crate::values;

advance_slices!(Position);

pub fn move_slices(world: &mut World, _: Step) -> u64 {
    move_archetypes(world);
    0
}

fn move_archetypes(world: &mut World) {
    for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
        if let Some(velocities) = archetype.get::<&Velocity>()
            && let Some(mut positions) = archetype.get::<&mut Position>()
        {
            advance(&mut positions, &velocities);
        }
    }
}

pub fn frame_shifting(world: &mut World, step: Step) -> u64 {
    let ((gain, lose), velocity) = (step.halves(), Velocity(values::velocity(step.index as u32)));
    gain.iter().for_each(|&entity| world.insert_one(entity, velocity).unwrap());
    lose.iter().for_each(|&entity| _ = world.remove_one::<Velocity>(entity).unwrap());
    (0..Task::SHIFTING_MOVES).for_each(|_| move_archetypes(world));
    0
}

pub fn move_each(world: &mut World, _: Step) -> u64 {
    move_all(world);
    0
}

pub fn move_all(world: &mut World) {
    world
        .query_mut::<(&mut Position, &Velocity)>()
        .into_iter()
        .for_each(|(position, velocity)| position.0 += velocity.0);
}

pub fn move_with_for(world: &mut World, _: Step) -> u64 {
    for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
        position.0 += velocity.0;
    }
    0
}

pub fn random_get(world: &mut World, step: Step) -> u64 {
    let positions = world.view_mut::<&Position>();
    step.picks.iter().map(|&entity| positions.get(entity).unwrap().0.digest()).sum()
}

pub fn add_remove(world: &mut World, step: Step) -> u64 {
    for &entity in step.picks {
        world.insert_one(entity, Health(step.index as i32)).unwrap();
    }
    let health = world.get::<&Health>(*step.picks.last().unwrap()).unwrap().0;
    for &entity in step.picks {
        world.remove_one::<Health>(entity).unwrap();
    }
    health as u64
}

pub fn flag_churn(world: &mut World, step: Step) -> u64 {
    for &entity in step.picks {
        world.insert_one(entity, F0).unwrap();
    }
    let sum = world.query_mut::<With<&Position, &F0>>().into_iter().map(|position| position.0.digest()).sum();
    for &entity in step.picks {
        world.remove_one::<F0>(entity).unwrap();
    }
    sum
}

pub fn spawn(world: &mut World, slot: u32) -> Entity {
    world.spawn((Position(values::position(slot)), Velocity(values::velocity(slot)), Extra(values::EXTRA)))
}

pub fn build(world: &mut World, slot: u32) -> Entity {
    let entity = world.spawn(());
    world.insert_one(entity, Position(values::position(slot))).unwrap();
    world.insert_one(entity, Velocity(values::velocity(slot))).unwrap();
    world.insert_one(entity, Health(values::HEALTH)).unwrap();
    entity
}

pub fn spawn_despawn(count: u32, create: impl Fn(&mut World, u32) -> Entity) -> impl FnMut(&mut World, Step) -> u64 {
    let mut spawned = Vec::new();
    move |world, _| {
        spawned.extend((0..count).map(|slot| create(world, slot)));
        let last = world.get::<&Position>(*spawned.last().unwrap()).unwrap().0;
        spawned.drain(..).for_each(|entity| world.despawn(entity).unwrap());
        last.digest()
    }
}
