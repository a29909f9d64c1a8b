//! The steps with reactive systems. hecs has no hooks: there is `ChangeTracker`, which compares
//! every value with a copy, and there are markers.

use hecs::{ChangeTracker, Component, Satisfies, With};

use super::*;
use crate::libraries::{Mark, mark};
use crate::{FLAGS, Frame};

pub fn replace(world: &mut World, step: Step) -> u64 {
    let mut positions = world.view_mut::<&mut Position>();
    for (entity, value) in step.replacements() {
        positions.get_mut(entity).unwrap().0 = value;
    }
    0
}

/// A tracker that has seen what the world holds so far.
fn tracker<T: Component + Clone + PartialEq>(world: &mut World) -> ChangeTracker<T> {
    let mut tracker = ChangeTracker::new();
    drop(tracker.track(world));
    tracker
}

pub fn tracked<W: Fn(&mut World, Step) -> u64>(
    world: &mut World,
    write: W,
) -> impl FnMut(&mut World, Step) -> u64 + use<W> {
    let mut tracker = tracker::<Position>(world);
    move |world, step| {
        write(world, step);
        tracker.track(world).changed().map(|(_, _, position)| position.0.digest()).sum()
    }
}

/// Sums `read` over the entities marked for `T`, and takes the marks off.
fn react<T: Component, Q: hecs::Query>(
    world: &mut World,
    marked: &mut Vec<Entity>,
    read: impl Fn(Q::Item<'_>) -> u64,
) -> u64 {
    let mut sum = 0;
    world.query_mut::<With<(Entity, Q), &Mark<T>>>().into_iter().for_each(|(entity, item)| {
        marked.push(entity);
        sum += read(item);
    });
    // From the back, so that no other row moves into the gap.
    for entity in marked.drain(..).rev() {
        world.remove_one::<Mark<T>>(entity).unwrap();
    }
    sum
}

fn read_positions<T: Component>(world: &mut World, marked: &mut Vec<Entity>) -> u64 {
    react::<T, &Position>(world, marked, |position| position.0.digest())
}

pub fn tagged() -> impl FnMut(&mut World, Step) -> u64 {
    let mut marked = Vec::new();
    move |world, step| {
        for (entity, value) in step.replacements() {
            world.insert(entity, (Position(value), mark::<Position>())).unwrap();
        }
        read_positions::<Position>(world, &mut marked)
    }
}

pub fn enter() -> impl FnMut(&mut World, Step) -> u64 {
    let mut marked = Vec::new();
    move |world, step| {
        let (gain, lose) = step.halves();
        for &entity in gain {
            world.insert(entity, (F0, mark::<F0>())).unwrap();
        }
        for &entity in lose {
            world.exchange_one::<F1, _>(entity, mark::<F0>()).unwrap();
        }
        let sum = react::<F0, (&Position, Satisfies<&F0>, Satisfies<&F1>)>(world, &mut marked, |(position, f0, f1)| {
            if f0 && !f1 { position.0.digest() } else { 0 }
        });
        for &entity in gain {
            world.remove_one::<F0>(entity).unwrap();
        }
        for &entity in lose {
            world.insert_one(entity, F1).unwrap();
        }
        sum
    }
}

/// With `TRACKED`, Health is watched by a `ChangeTracker` rather than marked.
pub fn frame<const TRACKED: bool>(
    world: &mut World,
    frames: &'static [Frame],
) -> impl FnMut(&mut World, Step) -> u64 + use<TRACKED> {
    let mut tracker = TRACKED.then(|| tracker::<Health>(world));
    let mut marked = Vec::new();
    move |world, step| {
        let frame = &frames[step.index];
        plain::move_all(world);
        edit::<TRACKED>(world, frame, step.entities);

        let hurt = match &mut tracker {
            Some(tracker) => {
                let mut changes = tracker.track(world);
                let added: u64 = changes.added().map(|(_, health)| health.0 as u64).sum();
                added + changes.changed().map(|(_, _, health)| health.0 as u64).sum::<u64>()
            }
            None => react::<Health, &Health>(world, &mut marked, |health| health.0 as u64),
        };
        let mut total = Frame::weigh(Frame::HURT, hurt);
        total += Frame::weigh(Frame::BORN, read_positions::<Position>(world, &mut marked));
        for flag in 0..FLAGS {
            total += Frame::weigh(flag, with_flag!(flag, F => read_positions::<F>(world, &mut marked)));
        }
        total
    }
}

fn edit<const TRACKED: bool>(world: &mut World, frame: &Frame, entities: &mut [Entity]) {
    let mut healths = world.view_mut::<&mut Health>();
    for &slot in &frame.damaged {
        healths.get_mut(entities[slot as usize]).unwrap().0 -= 1;
    }
    drop(healths);
    if !TRACKED {
        for &slot in &frame.damaged {
            world.insert_one(entities[slot as usize], mark::<Health>()).unwrap();
        }
    }
    for flag in 0..FLAGS {
        with_flag!(flag, F => {
            for &slot in &frame.flagged[flag] {
                world.insert(entities[slot as usize], (F::default(), mark::<F>())).unwrap();
            }
            for &slot in &frame.unflagged[flag] {
                world.remove_one::<F>(entities[slot as usize]).unwrap();
            }
        });
    }
    macro_rules! spawn {
        ($($component:expr),*) => {
            if TRACKED {
                world.spawn(($($component,)* mark::<Position>(),))
            } else {
                world.spawn(($($component,)* mark::<Position>(), mark::<Health>()))
            }
        };
    }
    for &(slot, shape) in &frame.respawned {
        world.despawn(entities[slot as usize]).unwrap();
        entities[slot as usize] = with_shape!(shape, slot, spawn);
    }
}
