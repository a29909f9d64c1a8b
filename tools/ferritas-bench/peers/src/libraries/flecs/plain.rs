//! The steps in which nothing reacts.

use super::*;
use crate::values;

advance_slices!(Position);

pub(super) fn mover(game: &Game) -> impl Fn() + use<> {
    let movers = game.world.query::<(&mut Position, &Velocity)>().set_cached().build();
    move || {
        movers.run(|mut table| {
            while table.next() {
                advance(table.field_mut::<Position>(0).as_mut_slice(), table.field::<Velocity>(1).as_slice());
            }
        });
    }
}

pub(super) fn move_all(game: &mut Game, _: &[Entity]) -> impl Stepper + use<> {
    let move_all = mover(game);
    move |_: &mut Game, _: Step| {
        move_all();
        0
    }
}

pub(super) fn frame_shifting(game: &mut Game, _: &[Entity]) -> impl Stepper + use<> {
    let (move_all, id) = (mover(game), game.world.component_id::<Velocity>());
    move |game: &mut Game, step: Step| {
        let (gain, lose) = step.halves();
        gain.iter().for_each(|&entity| _ = game.at(entity).set(Velocity(values::velocity(step.index as u32))));
        lose.iter().for_each(|&entity| _ = game.at(entity).remove(id));
        (0..Task::SHIFTING_MOVES).for_each(|_| move_all());
        0
    }
}

pub(super) fn random_get(game: &mut Game, step: Step) -> u64 {
    step.picks.iter().map(|&entity| game.read(entity)).sum()
}

pub(super) fn add_remove(game: &mut Game, step: Step) -> u64 {
    for &entity in step.picks {
        game.at(entity).set(Health(step.index as i32));
    }
    let health = game.at(*step.picks.last().unwrap()).get::<&Health>(|health| health.0);
    let id = game.world.component_id::<Health>();
    for &entity in step.picks {
        game.at(entity).remove(id);
    }
    health as u64
}

/// A system that reads the Positions of the entities with `F0`, and takes it off them.
pub(super) fn read_and_unflag(game: &Game, entities: &[Entity]) -> impl FnMut(&Game) -> u64 + use<> {
    if game.storage == Flags::Toggle {
        for &entity in entities {
            game.at(entity).add(game.flags[0]).disable(game.flags[0]);
        }
    }
    let flagged = game.world.query::<&Position>().with(game.flags[0]).set_cached().build();
    let mut seen = Vec::new();
    move |game| {
        let mut sum = 0;
        if game.storage == Flags::Table {
            flagged.each(|position| sum += position.0.digest());
            game.world.remove_all(game.flags[0]);
        } else {
            flagged.each_entity(|entity, position| {
                seen.push(entity.id());
                sum += position.0.digest();
            });
            seen.drain(..).for_each(|entity| game.set_flag(entity, 0, false));
        }
        sum
    }
}

pub(super) fn flag_churn(game: &mut Game, entities: &[Entity]) -> impl Stepper + use<> {
    let mut system = read_and_unflag(game, entities);
    move |game: &mut Game, step: Step| {
        step.picks.iter().for_each(|&entity| game.set_flag(entity, 0, true));
        system(game)
    }
}

fn mobile(world: &World, slot: u32) -> EntityView<'_> {
    world.entity().set(Position(values::position(slot))).set(Velocity(values::velocity(slot)))
}

pub(super) fn spawn(world: &World, slot: u32) -> Entity {
    mobile(world, slot).set(Extra(values::EXTRA)).id()
}

/// The only call that puts an entity straight into its final table.
pub(super) fn spawn_in_table(world: &World, slot: u32) -> Entity {
    let (position, velocity) = ([Position(values::position(slot))], [Velocity(values::velocity(slot))]);
    world.entity_bulk(1).set(&position).set(&velocity).set(&[Extra(values::EXTRA)]).build()[0]
}

pub(super) fn build(world: &World, slot: u32) -> Entity {
    mobile(world, slot).set(Health(values::HEALTH)).id()
}

pub(super) fn spawn_despawn(count: u32, create: impl Fn(&World, u32) -> Entity + 'static) -> impl Stepper {
    let mut spawned = Vec::new();
    move |game: &mut Game, _: Step| {
        spawned.extend((0..count).map(|slot| create(&game.world, slot)));
        let last = game.read(*spawned.last().unwrap());
        spawned.drain(..).for_each(|entity| game.at(entity).destruct());
        last
    }
}
