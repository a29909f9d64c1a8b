//! The same calls give the same handles and the same order.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

/// Churns a world of several shapes, calling `meddle` after each step, and returns every handle and order seen.
fn history(game: &mut Context<Game>, mut meddle: impl FnMut(&mut Context<Game>, Entity<Game>)) -> Vec<Entity<Game>> {
    let mut changes = Collector::new(game, healthy().added_or_removed());
    let (mut seen, mut live, mut random) = (Vec::new(), Vec::new(), 1u32);
    for step in 0..3000 {
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (choice, pick) = (random >> 29, (random >> 8) as usize % live.len().max(1));
        // The world grows and shrinks in turn, so that blocks empty and are taken by other shapes.
        let shrinking = step / 500 % 2 == 1;
        match choice {
            0..6 if shrinking && live.len() > 1 => game.destroy(live.swap_remove(pick)),
            0 | 1 => live.push(game.spawn(Health(step))),
            2 => live.push(game.spawn((Health(step), Cell(step % 3)))),
            3 => live.push(game.build().with(Cargo([step; 32])).with(Speed(step)).spawn()),
            6 if !live.is_empty() => game.replace(live[pick], Health(0)),
            7 if !live.is_empty() => game.replace(live[pick], Cell(0)),
            _ => live.push(game.create()),
        }
        let newest = *live.last().unwrap();
        meddle(game, newest);
        seen.push(newest);
        if step % 100 == 0 {
            game.query::<(&mut Health, &Cell)>().for_each(|_| ());
            seen.extend(changes.drain(game));
            seen.extend(game.entities().chain(game.members(&healthy())).chain(game.entities_with_cell(&0)));
        }
    }
    seen
}

fn undisturbed() -> Vec<Entity<Game>> {
    history(&mut Context::new(), |_, _| ())
}

#[test]
fn handles_and_order_do_not_depend_on_who_is_watching() {
    let expected = undisturbed();
    on_every_path(|game| assert!(history(game, |_, _| ()) == expected));
}

#[test]
fn handles_and_order_do_not_depend_on_views_retains_names_or_listeners() {
    let viewed = history(&mut Context::new(), |game, entity| {
        game.replace(entity, Sprite(1));
        game.rename(entity, "viewed");
        _ = game.try_retain(entity, "view");
        game.listen::<Health>().of(entity).removed(|_: &mut Context<Game>, _| ());
    });
    assert!(viewed == undisturbed());
}

#[test]
fn handles_and_order_do_not_depend_on_capacity() {
    let mut steps = 0;
    let resized = history(&mut Context::new(), |game, _| {
        steps += 1;
        match steps % 40 {
            1 => game.reserve::<(Health, Cargo)>(steps),
            20 => game.shrink_to_fit(),
            _ => {}
        }
    });
    assert!(resized == undisturbed());
}

#[test]
fn an_entity_is_placed_alike_however_it_is_spawned_and_whatever_views_it_has() {
    type Spawn = fn(&mut Context<Game>) -> Entity<Game>;
    let spawners: [Spawn; 5] = [
        |game| game.spawn((Health(0), Speed(0))),
        |game| game.spawn((Speed(0), Sprite(0), Health(0))),
        |game| game.build().with(Sprite(0)).with(Speed(0)).with(Health(0)).spawn(),
        |game| game.spawn_batch([(Health(0), Speed(0))])[0],
        |game| game.copy_of(game.find_by_creation_index(0).unwrap()).spawn(),
    ];
    let handles = spawners.map(|spawn| {
        let mut game = Context::new();
        game.spawn((Health(0), Speed(0)));
        (0..100).map(|_| [game.spawn(Health(0)), spawn(&mut game)]).collect::<Vec<_>>()
    });
    assert!(handles.iter().all(|other| *other == handles[0]));
}

#[test]
fn creation_order_is_there_on_request() {
    let mut game = Context::<Game>::new();
    let created = [game.spawn(Health(0)), game.spawn((Health(1), Frozen)), game.spawn(Health(2))];
    assert_eq!(game.members(&healthy()).in_creation_order(), created);
}
