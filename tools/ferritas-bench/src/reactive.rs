//! The steps with reactive systems.

use std::cell::Cell;
use std::rc::Rc;

use ferritas::Trigger;
use ferritas::prelude::*;
use ferritas_bench_peers::{FLAGS, Frame, World, with_flag};

use crate::plain::{move_all, read};
use crate::world::*;

/// Reactive systems that add what they read to one sum.
struct Readers {
    systems: Feature<Context<Game>>,
    sum: Rc<Cell<u64>>,
}

impl Readers {
    fn new() -> Self {
        Self { systems: Feature::new("readers"), sum: Rc::default() }
    }

    fn with(
        mut self,
        game: &mut Context<Game>,
        trigger: Trigger<Game>,
        read: impl Fn(&Context<Game>, &Batch<Game>) -> u64 + 'static,
    ) -> Self {
        let sum = Rc::clone(&self.sum);
        self.systems.add(Reactive::new(game, trigger, move |game: &mut Context<Game>, batch| {
            sum.set(sum.get() + read(game, &batch));
        }));
        self
    }

    fn run(&mut self, game: &mut Context<Game>) -> u64 {
        self.systems.tick(game);
        self.sum.take()
    }
}

pub fn replace(Stage(game): &mut Stage<Game>, step: Step) -> u64 {
    for (entity, value) in step.replacements() {
        game.replace(entity, Position(value));
    }
    0
}

pub fn modify_each(Stage(game): &mut Stage<Game>, step: Step) -> u64 {
    let mut replacements = step.replacements();
    game.modify_each::<&mut Position>(step.picks, move |position| position.0 = replacements.next().unwrap().1);
    0
}

pub fn on_update<W: Fn(&mut Stage<Game>, Step) -> u64>(
    Stage(game): &mut Stage<Game>,
    write: W,
) -> impl FnMut(&mut Stage<Game>, Step) -> u64 + use<W> {
    let mut readers = Readers::new().with(game, Matcher::all_of::<Position>().added(), |game, batch| read(game, batch));
    move |stage, step| {
        write(stage, step);
        readers.run(&mut stage.0)
    }
}

pub fn on_enter(Stage(game): &mut Stage<Game>) -> impl FnMut(&mut Stage<Game>, Step) -> u64 + use<> {
    let mut readers =
        Readers::new()
            .with(game, Matcher::all_of::<(Position, F0)>().none_of::<F1>().entered(), |game, batch| read(game, batch));
    move |Stage(game), step| {
        let (gain, lose) = step.halves();
        gain.iter().for_each(|&entity| game.set::<F0>(entity, true));
        lose.iter().for_each(|&entity| game.set::<F1>(entity, false));
        let sum = readers.run(game);
        gain.iter().for_each(|&entity| game.set::<F0>(entity, false));
        lose.iter().for_each(|&entity| game.set::<F1>(entity, true));
        sum
    }
}

pub fn frame(
    Stage(game): &mut Stage<Game>,
    frames: &'static [Frame],
) -> impl FnMut(&mut Stage<Game>, Step) -> u64 + use<> {
    let positions = |system| move |game: &Context<Game>, batch: &Batch<Game>| Frame::weigh(system, read(game, batch));
    let mut readers = Readers::new().with(game, Matcher::all_of::<Position>().entered(), positions(Frame::BORN)).with(
        game,
        Matcher::all_of::<Health>().added(),
        |game, batch| {
            Frame::weigh(Frame::HURT, batch.iter().map(|entity| game.get::<Health>(entity).unwrap().0 as u64).sum())
        },
    );
    for flag in 0..FLAGS {
        readers = readers.with(game, with_flag!(flag, F => Matcher::all_of::<F>()).added(), positions(flag));
    }
    move |stage, step| {
        let (frame, game, entities) = (&frames[step.index], &mut stage.0, step.entities);
        move_all(game);
        for &slot in &frame.damaged {
            game.modify(entities[slot as usize], |health: &mut Health| health.0 -= 1);
        }
        for flag in 0..FLAGS {
            with_flag!(flag, F => {
                frame.flagged[flag].iter().for_each(|&slot| game.set::<F>(entities[slot as usize], true));
                frame.unflagged[flag].iter().for_each(|&slot| game.set::<F>(entities[slot as usize], false));
            });
        }
        for &(slot, shape) in &frame.respawned {
            stage.0.destroy(entities[slot as usize]);
            entities[slot as usize] = stage.spawn(shape, slot);
        }
        readers.run(&mut stage.0)
    }
}
