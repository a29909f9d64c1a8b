//! The steps with one reactive system: by tracking, by storage callbacks or by a marker.

use shipyard::Delete;

use super::*;
use crate::libraries::{inbox, mark};

/// Has every insertion or overwrite of a `T` left in a system's inbox.
pub fn collect<T: Component + Send + Sync>(world: &World, system: usize) {
    inbox::clear();
    view_mut::<T>(world).on_insertion(move |entity, _| inbox::push(system, entity.inner()));
}

#[inline]
pub fn drain(system: usize, read: impl Fn(EntityId) -> u64) -> u64 {
    inbox::drain(system, |bits| read(EntityId::from_inner(bits).unwrap()))
}

/// Sums the Positions marked for `T`, and takes the marks off.
pub fn read_marked<T: Send + Sync + 'static>(world: &World) -> u64 {
    let (positions, mut marks) = (view::<Position>(world), view_mut::<Mark<T>>(world));
    let sum = (&positions, &marks).iter().map(|(position, _)| position.0.digest()).sum();
    marks.clear();
    sum
}

pub fn sparse_by_callback(world: &mut World) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    collect::<Position>(world, 0);
    |world, step| {
        let (entities, mut positions) = (entities(world), view_mut::<Position>(world));
        for (entity, value) in step.replacements() {
            entities.add_component(entity, &mut positions, Position(value));
        }
        drain(0, |entity| positions[entity].0.digest())
    }
}

type Tracked<'a> = ViewMut<'a, Position, track::Modification>;

fn read_modified(positions: Tracked) -> u64 {
    let sum = positions.modified().iter().map(|position| position.0.digest()).sum();
    positions.clear_all_modified();
    sum
}

pub fn sparse_by_tracking(world: &mut World) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    world.track_modification::<Position>();
    |world, step| {
        let mut positions = world.borrow::<Tracked>().unwrap();
        for (entity, value) in step.replacements() {
            (&mut positions).get(entity).unwrap().0 = value;
        }
        read_modified(positions)
    }
}

pub fn bulk(world: &mut World) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    world.track_modification::<Position>();
    |world, _| {
        let (mut positions, velocities) = (world.borrow::<Tracked>().unwrap(), view::<Velocity>(world));
        (&mut positions, &velocities).iter().for_each(|(mut position, velocity)| position.0 += velocity.0);
        read_modified(positions)
    }
}

pub fn tagged(world: &mut World, step: Step) -> u64 {
    let (entities, mut positions, mut marks) = (entities(world), view_mut::<Position>(world), view_mut(world));
    for (entity, value) in step.replacements() {
        positions[entity].0 = value;
        entities.add_component(entity, &mut marks, mark::<Position>());
    }
    drop((positions, marks));
    read_marked::<Position>(world)
}

/// Lets the picks enter, runs `system`, and lets them leave. `written` follows each entering edit.
fn enter_and_leave(world: &World, step: Step, mut written: impl FnMut(EntityId), system: impl FnOnce() -> u64) -> u64 {
    let (gain, lose) = step.halves();
    let (entities, mut f0, mut f1) = (entities(world), view_mut::<F0>(world), view_mut::<F1>(world));
    for &entity in gain {
        entities.add_component(entity, &mut f0, F0);
        written(entity);
    }
    for &entity in lose {
        f1.delete(entity);
        written(entity);
    }
    drop((f0, f1, written));
    let sum = system();
    let (mut f0, mut f1) = (view_mut::<F0>(world), view_mut::<F1>(world));
    for &entity in gain {
        f0.delete(entity);
    }
    for &entity in lose {
        entities.add_component(entity, &mut f1, F1);
    }
    sum
}

pub fn enter_by_marker(world: &mut World, step: Step) -> u64 {
    let (entities, mut marks) = (entities(world), view_mut(world));
    let written = move |entity| entities.add_component(entity, &mut marks, mark::<F0>());
    enter_and_leave(world, step, written, || {
        let (positions, f0, f1) = (view::<Position>(world), view::<F0>(world), view::<F1>(world));
        let mut marks = view_mut::<Mark<F0>>(world);
        let sum = (&positions, &marks, &f0, !&f1).iter().map(|(position, ..)| position.0.digest()).sum();
        marks.clear();
        sum
    })
}

pub fn enter_by_callbacks(world: &mut World) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    collect::<F0>(world, 0);
    view_mut::<F1>(world).on_removal(|entity, _| inbox::push(0, entity.inner()));
    |world, step| {
        enter_and_leave(
            world,
            step,
            |_| {},
            || {
                let (positions, f0, f1) = (view::<Position>(world), view::<F0>(world), view::<F1>(world));
                drain(
                    0,
                    |entity| {
                        if f0.contains(entity) && !f1.contains(entity) { positions[entity].0.digest() } else { 0 }
                    },
                )
            },
        )
    }
}

pub fn enter_by_tracking(world: &mut World) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    world.track_insertion::<F0>().track_deletion::<F1>();
    |world, step| {
        enter_and_leave(
            world,
            step,
            |_| {},
            || {
                let positions = view::<Position>(world);
                let f0 = world.borrow::<ViewMut<F0, track::Insertion>>().unwrap();
                let mut f1 = world.borrow::<ViewMut<F1, track::Deletion>>().unwrap();
                let gained: u64 =
                    (&positions, f0.inserted(), !&f1).iter().map(|(position, ..)| position.0.digest()).sum();
                let freed = f1.deleted().filter(|&(entity, _)| f0.contains(entity) && !f1.contains(entity));
                let freed: u64 = freed.map(|(entity, _)| positions[entity].0.digest()).sum();
                f0.clear_all_inserted();
                f1.clear_all_deleted();
                gained + freed
            },
        )
    }
}
