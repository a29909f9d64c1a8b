//! The steps in which nothing reacts.

use ferritas::EntityList;
use ferritas::prelude::*;
use ferritas_bench_peers::{Shape, Task, World, values};

use crate::world::*;

pub fn read<C: Bench>(game: &Context<C>, entities: &(impl EntityList<C> + ?Sized)) -> u64 {
    game.read_each::<&Position>(entities).map(|position| position.0.digest()).sum()
}

pub fn move_all(game: &mut Context<Game>) {
    game.query::<(&mut Position, &Velocity)>().for_each(|(position, velocity)| position.0 += velocity.0);
}

pub fn move_each(Stage(game): &mut Stage<Game>, _: Step) -> u64 {
    move_all(game);
    0
}

pub fn move_with_for(Stage(game): &mut Stage<Game>, _: Step) -> u64 {
    for (position, velocity) in &mut game.query::<(&mut Position, &Velocity)>() {
        position.0 += velocity.0;
    }
    0
}

pub fn random_get(Stage(game): &mut Stage<Game>, step: Step) -> u64 {
    step.picks.iter().map(|&entity| game.get::<Position>(entity).unwrap().0.digest()).sum()
}

pub fn add_remove<C: Bench>(Stage(game): &mut Stage<C>, step: Step<C>) -> u64 {
    for &entity in step.picks {
        game.add(entity, Health(step.index as i32));
    }
    let health = game.get::<Health>(*step.picks.last().unwrap()).unwrap().0;
    for &entity in step.picks {
        game.remove::<Health>(entity);
    }
    health as u64
}

pub fn flag_churn(Stage(game): &mut Stage<Game>, step: Step) -> u64 {
    for &entity in step.picks {
        game.set::<F0>(entity, true);
    }
    let sum = game.read::<&Position>().with::<F0>().map(|position| position.0.digest()).sum();
    for &entity in step.picks {
        game.set::<F0>(entity, false);
    }
    sum
}

pub fn spawn<C: Bench>(game: &mut Context<C>, slot: u32) -> Entity<C> {
    game.spawn((Position(values::position(slot)), Velocity(values::velocity(slot)), Extra(values::EXTRA)))
}

pub fn create_and_add(game: &mut Context<Game>, slot: u32) -> Entity<Game> {
    let entity = game.create();
    game.add(entity, Position(values::position(slot)));
    game.add(entity, Velocity(values::velocity(slot)));
    game.add(entity, Health(values::HEALTH));
    entity
}

pub fn spawn_despawn<C: Bench>(
    count: u32,
    create: impl Fn(&mut Context<C>, u32) -> Entity<C>,
) -> impl FnMut(&mut Stage<C>, Step<C>) -> u64 {
    let mut spawned = Vec::new();
    move |Stage(game), _| {
        spawned.extend((0..count).map(|slot| create(game, slot)));
        let last = read(game, &spawned[spawned.len() - 1..]);
        spawned.drain(..).for_each(|entity| game.destroy(entity));
        last
    }
}

pub fn memory_dense(count: u32) -> impl FnMut(&mut Stage<Game>, Step) -> u64 {
    move |stage, _| {
        for slot in 0..count {
            stage.spawn(Shape::PV, slot);
        }
        stage.0.read::<&Position>().map(|position| position.0.digest()).sum()
    }
}

pub fn memory_sparse(Stage(game): &mut Stage<Game>, step: Step) -> u64 {
    for &entity in step.picks {
        game.add(entity, Large(values::LARGE));
    }
    game.read::<&Large>().count() as u64
}

pub fn index_lookup(
    Stage(game): &mut Stage<Game>,
    entities: &[Entity<Game>],
    keys: &'static [u64],
) -> impl FnMut(&mut Stage<Game>, Step) -> u64 + use<> {
    for (slot, &entity) in entities.iter().enumerate() {
        game.add(entity, Key(Task::key(slot)));
    }
    move |Stage(game), step| {
        keys.iter().zip(step.picks).filter(|&(key, &pick)| game.entity_with_key(key) == Some(pick)).count() as u64
    }
}
