//! The steps with reactive systems: by observers, by changed tables or by a marker.

use super::*;
use crate::libraries::inbox;
use crate::{Frame, World as _};

/// An observer's body that leaves its entities for a system, without fetching their components.
fn collect<Event: ComponentId>(system: usize) -> impl FnMut(TableIter<true, Event>) {
    move |mut table| {
        while table.next() {
            table.entities().iter().for_each(|&entity| inbox::push(system, *entity));
        }
    }
}

fn read_collected(game: &Game, system: usize) -> u64 {
    inbox::drain(system, |entity| game.read(Entity(entity)))
}

pub(super) fn sparse(game: &mut Game, _: &[Entity]) -> impl Stepper + use<> {
    inbox::clear();
    game.world.observer::<flecs::OnSet, ()>().with(Position::id()).run(collect(0));
    |game: &mut Game, step: Step| {
        for (entity, value) in step.replacements() {
            game.at(entity).assign(Position(value));
        }
        read_collected(game, 0)
    }
}

pub(super) fn tagged(game: &mut Game, entities: &[Entity]) -> impl Stepper + use<> {
    let mut system = plain::read_and_unflag(game, entities);
    move |game: &mut Game, step: Step| {
        for (entity, value) in step.replacements() {
            game.at(entity).get::<&mut Position>(|position| position.0 = value);
            game.set_flag(entity, 0, true);
        }
        system(game)
    }
}

pub(super) fn bulk(game: &mut Game, _: &[Entity]) -> impl Stepper + use<> {
    let move_all = plain::mover(game);
    let positions = game.world.query::<&Position>().set_cached().detect_changes().build();
    let system = move || {
        let mut sum = 0;
        positions.run(|mut table| {
            while table.next() {
                if table.is_changed() {
                    sum +=
                        table.field::<Position>(0).as_slice().iter().map(|position| position.0.digest()).sum::<u64>();
                }
            }
        });
        sum
    };
    system();
    move |_: &mut Game, _: Step| {
        move_all();
        system()
    }
}

/// Two observers of one term each, which flecs can run without evaluating a query.
pub(super) fn enter(game: &mut Game, _: &[Entity]) -> impl Stepper + use<> {
    inbox::clear();
    let [f0, f1, ..] = game.flags;
    game.world.observer::<flecs::OnAdd, ()>().with(f0).run(collect(0));
    game.world.observer::<flecs::OnRemove, ()>().with(f1).run(collect(0));
    move |game: &mut Game, step: Step| {
        let toggle = |entering: bool| {
            let (gain, lose) = step.halves();
            gain.iter().for_each(|&entity| game.set_flag(entity, 0, entering));
            lose.iter().for_each(|&entity| game.set_flag(entity, 1, !entering));
        };
        toggle(true);
        let sum = inbox::drain(0, |entity| {
            let view = game.at(Entity(entity));
            if view.has(f0) && !view.has(f1) { game.read(view.id()) } else { 0 }
        });
        toggle(false);
        sum
    }
}

pub(super) fn frame(game: &mut Game, frames: &'static [Frame]) -> impl Stepper + use<> {
    inbox::clear();
    for (system, flag) in game.flags.into_iter().enumerate() {
        game.world.observer::<flecs::OnAdd, ()>().with(flag).run(collect(system));
    }
    game.world.observer::<flecs::OnSet, ()>().with(Health::id()).run(collect(Frame::HURT));
    game.world.observer::<flecs::OnAdd, ()>().with(Position::id()).run(collect(Frame::BORN));
    let move_all = plain::mover(game);
    move |game: &mut Game, step: Step| {
        move_all();
        edit(game, &frames[step.index], step.entities);
        let read = |system| match system {
            Frame::HURT => inbox::drain(system, |entity| game.at(Entity(entity)).cloned::<&Health>().0 as u64),
            _ => read_collected(game, system),
        };
        (0..Frame::SYSTEMS).map(|system| Frame::weigh(system, read(system))).sum()
    }
}

fn edit(game: &mut Game, frame: &Frame, entities: &mut [Entity]) {
    for &slot in &frame.damaged {
        let entity = game.at(entities[slot as usize]);
        entity.get::<&mut Health>(|health| health.0 -= 1);
        entity.modified(Health::id());
    }
    for flag in 0..FLAGS {
        for (slots, on) in [(&frame.flagged[flag], true), (&frame.unflagged[flag], false)] {
            slots.iter().for_each(|&slot| game.set_flag(entities[slot as usize], flag, on));
        }
    }
    for &(slot, shape) in &frame.respawned {
        game.destroy(entities[slot as usize]);
        entities[slot as usize] = game.spawn(shape, slot);
    }
}
