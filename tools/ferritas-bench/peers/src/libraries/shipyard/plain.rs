//! The steps in which nothing reacts.

use shipyard::Delete;

use super::*;
use crate::values;

pub fn move_all(world: &mut World) -> u64 {
    let (mut positions, velocities) = (view_mut::<Position>(world), view::<Velocity>(world));
    (&mut positions, &velocities).iter().for_each(|(position, velocity)| position.0 += velocity.0);
    0
}

pub fn frame_shifting(world: &mut World, step: Step) -> u64 {
    {
        let (entities, mut velocities) = (entities(world), view_mut::<Velocity>(world));
        let ((gain, lose), velocity) = (step.halves(), Velocity(values::velocity(step.index as u32)));
        gain.iter().for_each(|&entity| entities.add_component(entity, &mut velocities, velocity));
        lose.iter().for_each(|&entity| _ = velocities.delete(entity));
    }
    (0..Task::SHIFTING_MOVES).map(|_| move_all(world)).sum()
}

pub fn random_get(world: &mut World, step: Step) -> u64 {
    let positions = view::<Position>(world);
    step.picks.iter().map(|&entity| positions[entity].0.digest()).sum()
}

pub fn add_remove(world: &mut World, step: Step) -> u64 {
    let (entities, mut healths) = (entities(world), view_mut::<Health>(world));
    for &entity in step.picks {
        entities.add_component(entity, &mut healths, Health(step.index as i32));
    }
    let health = healths[*step.picks.last().unwrap()].0;
    for &entity in step.picks {
        healths.delete(entity);
    }
    health as u64
}

pub fn flag_churn(world: &mut World, step: Step) -> u64 {
    let (entities, positions, mut flags) = (entities(world), view::<Position>(world), view_mut::<F0>(world));
    for &entity in step.picks {
        entities.add_component(entity, &mut flags, F0);
    }
    let sum = (&positions, &flags).iter().map(|(position, _)| position.0.digest()).sum();
    flags.clear();
    sum
}

type Creating<'a, T> = (EntitiesViewMut<'a>, ViewMut<'a, Position>, ViewMut<'a, Velocity>, ViewMut<'a, T>);

pub fn spawn(world: &World, count: u32, spawned: &mut Vec<EntityId>) {
    let (mut entities, mut positions, mut velocities, mut extras) = world.borrow::<Creating<Extra>>().unwrap();
    spawned.extend((0..count).map(|slot| {
        let components = (Position(values::position(slot)), Velocity(values::velocity(slot)), Extra(values::EXTRA));
        entities.add_entity((&mut positions, &mut velocities, &mut extras), components)
    }));
}

pub fn build(world: &World, count: u32, spawned: &mut Vec<EntityId>) {
    let (mut entities, mut positions, mut velocities, mut healths) = world.borrow::<Creating<Health>>().unwrap();
    spawned.extend((0..count).map(|slot| {
        let entity = entities.add_entity((), ());
        entities.add_component(entity, &mut positions, Position(values::position(slot)));
        entities.add_component(entity, &mut velocities, Velocity(values::velocity(slot)));
        entities.add_component(entity, &mut healths, Health(values::HEALTH));
        entity
    }));
}

pub fn spawn_despawn(count: u32, create: fn(&World, u32, &mut Vec<EntityId>)) -> impl FnMut(&mut World, Step) -> u64 {
    let mut spawned = Vec::new();
    move |world, _| {
        create(world, count, &mut spawned);
        let last = view::<Position>(world)[*spawned.last().unwrap()].0;
        for entity in spawned.drain(..) {
            world.delete_entity(entity);
        }
        last.digest()
    }
}
