//! The `frame` workload.

use shipyard::Delete;

use super::reactive::{collect, drain, read_marked};
use super::*;
use crate::libraries::mark;
use crate::{FLAGS, Frame};

pub fn by_callbacks(world: &mut World, frames: &'static [Frame]) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    collect::<Health>(world, Frame::HURT);
    collect::<Position>(world, Frame::BORN);
    (0..FLAGS).for_each(|flag| with_flag!(flag, F => collect::<F>(world, flag)));
    |world, step| {
        play::<false>(world, &frames[step.index], step.entities);
        let (positions, healths) = (view::<Position>(world), view::<Health>(world));
        let read = |system| match system {
            Frame::HURT => drain(system, |entity| healths[entity].0 as u64),
            _ => drain(system, |entity| positions[entity].0.digest()),
        };
        (0..Frame::SYSTEMS).map(|system| Frame::weigh(system, read(system))).sum()
    }
}

pub fn by_markers(frames: &'static [Frame]) -> impl FnMut(&mut World, Step) -> u64 {
    |world, step| {
        play::<true>(world, &frames[step.index], step.entities);
        let (healths, mut marks) = (view::<Health>(world), view_mut::<Mark<Health>>(world));
        let mut total = Frame::weigh(Frame::HURT, (&healths, &marks).iter().map(|(health, _)| health.0 as u64).sum());
        marks.clear();
        total += Frame::weigh(Frame::BORN, read_marked::<Position>(world));
        for flag in 0..FLAGS {
            total += Frame::weigh(flag, with_flag!(flag, F => read_marked::<F>(world)));
        }
        total
    }
}

/// Everything before the reactive systems.
fn play<const MARKED: bool>(world: &mut World, frame: &Frame, handles: &mut [EntityId]) {
    plain::move_all(world);
    damage::<MARKED>(world, &frame.damaged, handles);
    for flag in 0..FLAGS {
        with_flag!(flag, F => toggle::<F, MARKED>(world, &frame.flagged[flag], &frame.unflagged[flag], handles));
    }
    macro_rules! spawn {
        ($($component:expr),*) => {
            if MARKED {
                world.add_entity(($($component,)* mark::<Position>(), mark::<Health>()))
            } else {
                world.add_entity(($($component,)*))
            }
        };
    }
    for &(slot, shape) in &frame.respawned {
        world.delete_entity(handles[slot as usize]);
        handles[slot as usize] = with_shape!(shape, slot, spawn);
    }
}

fn damage<const MARKED: bool>(world: &World, slots: &[u32], handles: &[EntityId]) {
    let (entities, mut healths) = (entities(world), view_mut::<Health>(world));
    let mut marks = MARKED.then(|| view_mut(world));
    for entity in slots.iter().map(|&slot| handles[slot as usize]) {
        if let Some(marks) = &mut marks {
            healths[entity].0 -= 1;
            entities.add_component(entity, marks, mark::<Health>());
        } else {
            // Only an overwrite runs the callback.
            let health = Health(healths[entity].0 - 1);
            entities.add_component(entity, &mut healths, health);
        }
    }
}

fn toggle<F: Component + Default + Send + Sync, const MARKED: bool>(
    world: &World,
    on: &[u32],
    off: &[u32],
    handles: &[EntityId],
) {
    let (entities, mut flags) = (entities(world), view_mut::<F>(world));
    let mut marks = MARKED.then(|| view_mut(world));
    for entity in on.iter().map(|&slot| handles[slot as usize]) {
        entities.add_component(entity, &mut flags, F::default());
        if let Some(marks) = &mut marks {
            entities.add_component(entity, marks, mark::<F>());
        }
    }
    for &slot in off {
        flags.delete(handles[slot as usize]);
    }
}
