//! The steps with reactive systems.

use super::*;
use crate::libraries::{Mark, mark};
use crate::{FLAGS, Frame};

fn unmark<T: Component>(world: &mut World, marked: &mut Vec<Entity>) {
    marked.extend_from_slice(world.borrow::<Mark<T>>().entities());
    // From the back, so that no other entry moves into the gap.
    for entity in marked.drain(..).rev() {
        world.delete::<(Mark<T>,)>(entity);
    }
}

fn read_positions<T: Component>(world: &mut World, marked: &mut Vec<Entity>) -> u64 {
    let sum = world.query_all::<&Position>().include::<&Mark<T>>().iter().map(|position| position.0.digest()).sum();
    unmark::<T>(world, marked);
    sum
}

pub fn tagged(world: &mut World) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    world.register::<Mark<Position>>();
    let mut marked = Vec::new();
    move |world, step| {
        let mut positions = world.borrow_mut::<Position>();
        for (entity, value) in step.replacements() {
            positions.get_mut(entity).unwrap().0 = value;
        }
        drop(positions);
        for &entity in step.picks {
            world.insert(entity, (mark::<Position>(),));
        }
        read_positions::<Position>(world, &mut marked)
    }
}

pub fn enter(world: &mut World) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    world.register::<Mark<F0>>();
    let mut marked = Vec::new();
    move |world, step| {
        let (gain, lose) = step.halves();
        for &entity in gain {
            world.insert(entity, (F0, mark::<F0>()));
        }
        for &entity in lose {
            world.delete::<(F1,)>(entity);
            world.insert(entity, (mark::<F0>(),));
        }
        let mut entered = world.query_all::<&Position>().include::<(&Mark<F0>, &F0)>().exclude::<&F1>();
        let sum = entered.iter().map(|position| position.0.digest()).sum();
        drop(entered);
        unmark::<F0>(world, &mut marked);
        for &entity in gain {
            world.delete::<(F0,)>(entity);
        }
        for &entity in lose {
            world.insert(entity, (F1,));
        }
        sum
    }
}

pub fn frame(world: &mut World, frames: &'static [Frame]) -> impl FnMut(&mut World, Step) -> u64 + use<> {
    world.register::<Mark<Position>>();
    world.register::<Mark<Health>>();
    for flag in 0..FLAGS {
        with_flag!(flag, F => (world.register::<F>(), world.register::<Mark<F>>()));
    }
    let mut marked = Vec::new();
    move |world, step| {
        plain::move_all(world);
        edit(world, &frames[step.index], step.entities);

        let hurt = world.query_all::<&Health>().include::<&Mark<Health>>().iter().map(|health| health.0 as u64).sum();
        unmark::<Health>(world, &mut marked);
        let mut total = Frame::weigh(Frame::HURT, hurt);
        total += Frame::weigh(Frame::BORN, read_positions::<Position>(world, &mut marked));
        for flag in 0..FLAGS {
            total += Frame::weigh(flag, with_flag!(flag, F => read_positions::<F>(world, &mut marked)));
        }
        total
    }
}

fn edit(world: &mut World, frame: &Frame, entities: &mut [Entity]) {
    let mut healths = world.borrow_mut::<Health>();
    for &slot in &frame.damaged {
        healths.get_mut(entities[slot as usize]).unwrap().0 -= 1;
    }
    drop(healths);
    for &slot in &frame.damaged {
        world.insert(entities[slot as usize], (mark::<Health>(),));
    }
    for flag in 0..FLAGS {
        with_flag!(flag, F => {
            for &slot in &frame.flagged[flag] {
                world.insert(entities[slot as usize], (F::default(), mark::<F>()));
            }
            for &slot in &frame.unflagged[flag] {
                world.delete::<(F,)>(entities[slot as usize]);
            }
        });
    }
    macro_rules! spawn {
        ($($component:expr),*) => { world.create(($($component,)* mark::<Position>(), mark::<Health>())) };
    }
    for &(slot, shape) in &frame.respawned {
        world.destroy(entities[slot as usize]);
        entities[slot as usize] = with_shape!(shape, slot, spawn);
    }
}
