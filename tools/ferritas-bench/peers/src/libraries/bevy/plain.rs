//! The steps in which nothing reacts.
//!
//! A step that removes components ends with `clear_trackers`, as a bevy frame does: without it the
//! log of removals grows for ever.

use super::*;
use crate::values;

advance_slices!(Position);

pub(super) type Movers = QueryState<(&'static mut Position, &'static Velocity)>;

pub(super) fn move_unnoticed(movers: &mut Movers, world: &mut World) {
    for (mut positions, velocities) in movers.contiguous_iter_mut(world).unwrap() {
        advance(positions.bypass_change_detection(), velocities);
    }
}

pub(super) fn move_noticed(movers: &mut Movers, world: &mut World) {
    for (mut positions, velocities) in movers.contiguous_iter_mut(world).unwrap() {
        advance(&mut positions, velocities);
    }
}

pub(super) fn move_all<const SPARSE: bool>(world: &mut World) -> impl Stepper<SPARSE> + use<SPARSE> {
    let mut movers = world.query();
    move |Game(world): &mut Game<SPARSE>, _: Step| {
        move_unnoticed(&mut movers, world);
        0
    }
}

pub(super) fn frame_shifting(world: &mut World) -> impl Stepper<false> + use<> {
    let mut movers = world.query();
    move |Game(world): &mut Game<false>, step: Step| {
        let (gain, lose) = step.halves();
        insert_each(world, gain, || Velocity(values::velocity(step.index as u32)));
        remove_each::<Velocity>(world, lose);
        (0..Task::SHIFTING_MOVES).for_each(|_| move_unnoticed(&mut movers, world));
        world.clear_trackers();
        0
    }
}

pub(super) fn random_get(world: &mut World) -> impl Stepper<false> + use<> {
    let mut positions = world.query::<&Position>();
    move |Game(world): &mut Game<false>, step: Step| {
        let positions = positions.query(world);
        step.picks.iter().map(|&entity| positions.get(entity).unwrap().0.digest()).sum()
    }
}

pub(super) fn random_get_from_world(Game(world): &mut Game<false>, step: Step) -> u64 {
    step.picks.iter().map(|&entity| world.get::<Position>(entity).unwrap().0.digest()).sum()
}

pub(super) fn insert_each<T: Component>(world: &mut World, entities: &[Entity], component: impl Fn() -> T) {
    world.insert_batch(entities.iter().map(|&entity| (entity, component())));
}

pub(super) fn remove_each<T: Component>(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        world.entity_mut(entity).remove::<T>();
    }
}

pub(super) fn add_remove<const SPARSE: bool>(Game(world): &mut Game<SPARSE>, step: Step) -> u64 {
    insert_each(world, step.picks, || Stored::<_, SPARSE>(Health(step.index as i32)));
    let health = world.get::<Stored<Health, SPARSE>>(*step.picks.last().unwrap()).unwrap().0;
    remove_each::<Stored<Health, SPARSE>>(world, step.picks);
    world.clear_trackers();
    health.0 as u64
}

pub(super) fn flag_churn<const SPARSE: bool>(world: &mut World) -> impl Stepper<SPARSE> + use<SPARSE> {
    let mut flagged = world.query_filtered::<&Position, With<Stored<F0, SPARSE>>>();
    move |Game(world): &mut Game<SPARSE>, step: Step| {
        insert_each(world, step.picks, Stored::<F0, SPARSE>::default);
        let sum = flagged.iter(world).map(|position| position.0.digest()).sum();
        remove_each::<Stored<F0, SPARSE>>(world, step.picks);
        world.clear_trackers();
        sum
    }
}

fn spawn(world: &mut World, slot: u32) -> Entity {
    world.spawn((Position(values::position(slot)), Velocity(values::velocity(slot)), Extra(values::EXTRA))).id()
}

fn despawn_all(world: &mut World, spawned: &mut Vec<Entity>) {
    for entity in spawned.drain(..) {
        world.despawn(entity);
    }
    world.clear_trackers();
}

pub(super) fn spawn_despawn(count: u32) -> impl Stepper<false> {
    let mut spawned = Vec::new();
    move |Game(world): &mut Game<false>, _: Step| {
        spawned.extend((0..count).map(|slot| spawn(world, slot)));
        let last = world.get::<Position>(*spawned.last().unwrap()).unwrap().0;
        despawn_all(world, &mut spawned);
        last.digest()
    }
}

pub(super) fn build_despawn<const SPARSE: bool>(count: u32) -> impl Stepper<SPARSE> {
    let mut spawned = Vec::new();
    move |Game(world): &mut Game<SPARSE>, _: Step| {
        spawned.extend((0..count).map(|slot| {
            let mut entity = world.spawn_empty();
            entity.insert(Stored::<_, SPARSE>(Position(values::position(slot))));
            entity.insert(Stored::<_, SPARSE>(Velocity(values::velocity(slot))));
            entity.insert(Stored::<_, SPARSE>(Health(values::HEALTH))).id()
        }));
        let Position(last) = world.get::<Stored<Position, SPARSE>>(*spawned.last().unwrap()).unwrap().0;
        despawn_all(world, &mut spawned);
        last.digest()
    }
}
