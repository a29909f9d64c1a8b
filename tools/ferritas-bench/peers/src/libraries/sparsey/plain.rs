//! The steps in which nothing reacts.

use super::*;
use crate::values;

advance_slices!(Position);

pub fn move_all(world: &mut World) -> u64 {
    let mut query = world.query_all::<(&mut Position, &Velocity)>();
    match query.slice() {
        Some((positions, velocities)) => advance(positions, velocities),
        None => query.for_each(|(position, velocity)| position.0 += velocity.0),
    }
    0
}

pub fn frame_shifting(world: &mut World, step: Step) -> u64 {
    let ((gain, lose), velocity) = (step.halves(), Velocity(values::velocity(step.index as u32)));
    gain.iter().for_each(|&entity| _ = world.insert(entity, (velocity,)));
    lose.iter().for_each(|&entity| world.delete::<(Velocity,)>(entity));
    (0..Task::SHIFTING_MOVES).map(|_| move_all(world)).sum()
}

pub fn random_get(world: &mut World, step: Step) -> u64 {
    let positions = world.borrow::<Position>();
    step.picks.iter().map(|&entity| positions.get(entity).unwrap().0.digest()).sum()
}

pub fn add_remove(world: &mut World, step: Step) -> u64 {
    for &entity in step.picks {
        world.insert(entity, (Health(step.index as i32),));
    }
    let health = get::<Health>(world, *step.picks.last().unwrap()).unwrap().0;
    for &entity in step.picks {
        world.delete::<(Health,)>(entity);
    }
    health as u64
}

pub fn flag_churn(world: &mut World, step: Step) -> u64 {
    for &entity in step.picks {
        world.insert(entity, (F0,));
    }
    let sum = world.query_all::<&Position>().include::<&F0>().iter().map(|position| position.0.digest()).sum();
    for &entity in step.picks {
        world.delete::<(F0,)>(entity);
    }
    sum
}

pub fn spawn(world: &mut World, slot: u32) -> Entity {
    world.create((Position(values::position(slot)), Velocity(values::velocity(slot)), Extra(values::EXTRA)))
}

pub fn build(world: &mut World, slot: u32) -> Entity {
    let entity = world.create(());
    world.insert(entity, (Position(values::position(slot)),));
    world.insert(entity, (Velocity(values::velocity(slot)),));
    world.insert(entity, (Health(values::HEALTH),));
    entity
}

pub fn spawn_despawn(count: u32, create: impl Fn(&mut World, u32) -> Entity) -> impl FnMut(&mut World, Step) -> u64 {
    let mut spawned = Vec::new();
    move |world, _| {
        spawned.extend((0..count).map(|slot| create(world, slot)));
        let last = get::<Position>(world, *spawned.last().unwrap()).unwrap().0;
        for entity in spawned.drain(..) {
            world.destroy(entity);
        }
        last.digest()
    }
}
