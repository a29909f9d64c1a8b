//! Handlers and listeners of single entities, which leave the changes of all others on the fast paths.

use ferritas::prelude::*;
use ferritas::{Snapshot, pack};

use crate::support::{Health, Log, Speed};

context!(Arena: Health, Speed);

type Game = Context<Arena>;
type Heard = Log<(&'static str, Entity<Arena>, i32)>;

fn listen(game: &mut Game, entity: Entity<Arena>, heard: &Heard) {
    let (added, removed) = (heard.clone(), heard.clone());
    game.listen::<Health>().of(entity).added(move |_: &mut Game, entity, it| added.push(("added", entity, it.0)));
    game.listen::<Health>().of(entity).removed(move |_: &mut Game, entity| removed.push(("removed", entity, 0)));
}

fn handle(game: &mut Game, entity: Entity<Arena>, heard: &Heard) {
    let heard = heard.clone();
    game.on(On::ComponentReplaced(entity), move |game, event, _| {
        heard.push(("handled", event.entity(), game.get::<Health>(event.entity()).map_or(0, |health| health.0)));
    });
}

fn pending(game: &Game) -> usize {
    game.inspect().collectors().map(|collector| collector.pending_len()).sum()
}

fn crowd() -> (Game, Vec<Entity<Arena>>) {
    let mut game = Game::new();
    let entities = (0..200).map(|number| game.spawn(Health(number))).collect();
    (game, entities)
}

#[test]
fn only_the_entity_that_has_a_listener_is_collected() {
    let ((mut game, entities), heard) = (crowd(), Log::new());
    listen(&mut game, entities[100], &heard);

    game.query::<&mut Health>().for_each(|health| health.0 += 1);
    game.modify_each::<&mut Health>(&entities, |health| health.0 += 1);
    entities.iter().for_each(|&entity| game.modify(entity, |health: &mut Health| health.0 += 1));
    game.spawn(Health(0));
    game.destroy(entities[0]);
    assert_eq!(pending(&game), 1);
    game.notify_listeners();
    assert_eq!(heard.take(), [("added", entities[100], 103)]);
}

#[test]
fn the_others_are_collected_only_while_there_is_a_listener_of_all() {
    let ((mut game, entities), heard) = (crowd(), Log::new());
    listen(&mut game, entities[100], &heard);
    let of_all = game.listen::<Health>().added(|_: &mut Game, _, _| ());
    game.query::<&mut Health>().for_each(|health| health.0 += 1);
    assert_eq!(pending(&game), 200);

    of_all.unsubscribe();
    game.notify_listeners();
    game.query::<&mut Health>().for_each(|health| health.0 += 1);
    assert_eq!(pending(&game), 1);
}

#[test]
fn beside_other_listeners_a_new_one_hears_that_its_entity_was_spawned_in_this_frame() {
    let ((mut game, entities), heard) = (crowd(), Log::new());
    listen(&mut game, entities[0], &heard);
    let earlier = game.spawn(Health(1));
    game.notify_listeners();

    let newborn = game.spawn(Health(2));
    [earlier, newborn].into_iter().for_each(|entity| listen(&mut game, entity, &heard));
    game.notify_listeners();
    assert_eq!(heard.take(), [("added", newborn, 2)]);
}

#[test]
fn a_listener_of_all_that_comes_later_hears_the_net_change_of_entities_that_nobody_watched() {
    let ((mut game, entities), heard) = (crowd(), Log::new());
    listen(&mut game, entities[0], &heard);
    game.remove::<Health>(entities[1]);
    let newborn = game.spawn(Health(1));
    let removed = heard.clone();
    game.listen::<Health>().removed(move |_: &mut Game, entity| removed.push(("gone", entity, 0)));

    game.withhold_listeners(true);
    game.add(entities[1], Health(1));
    [entities[1], newborn].into_iter().for_each(|entity| game.remove::<Health>(entity));
    game.withhold_listeners(false);
    game.notify_listeners();
    assert_eq!(heard.take(), [("gone", newborn, 0)]);
}

/// Makes one random change.
fn change(game: &mut Game, random: &mut fastrand::Rng, saved: &mut Snapshot<Game>) {
    let entities: Vec<_> = game.entities().collect();
    let (entity, value) = (entities[random.usize(..entities.len())], random.i32(0..1000));
    match random.u8(..13) {
        0 | 1 => game.replace(entity, Health(value)),
        2 => _ = game.try_remove::<Health>(entity),
        3 => _ = game.try_modify(entity, |health: &mut Health| health.0 = value),
        4 => game.query::<&mut Health>().without::<Speed>().for_each(|health| health.0 += 1),
        5 => game.query::<&mut Health>().iter().take(random.usize(..200)).for_each(|health| health.0 += 1),
        6 => game.query::<Tracked<Health>>().iter().filter(|it| it.0 % 3 == 0).for_each(|mut it| it.0 += 1),
        7 => game.modify_each::<&mut Health>(&entities[random.usize(..entities.len())..], |health| health.0 += 1),
        8 => game.replace(entity, Speed(value)),
        9 => {
            game.destroy(entity);
            game.spawn(Health(value));
        }
        10 => _ = pack(game),
        11 => *saved = game.snapshot(),
        _ => game.restore(saved),
    }
}

#[test]
fn they_hear_the_same_whether_or_not_every_entity_is_watched() {
    let play = |seed, with_handlers: bool, watch_all: bool| {
        let (mut game, heard, mut random) = (crowd().0, Log::new(), fastrand::Rng::with_seed(seed));
        if watch_all {
            game.listen::<Health>().added(|_: &mut Game, _, _| ());
            let group = game.group(Matcher::all_of::<Health>());
            game.on(On::Updated(group), |_, _, _| ());
        }
        let mut saved = game.snapshot();
        for _ in 0..40 {
            let entity = game.entities().nth(random.usize(..game.len())).unwrap();
            if with_handlers && random.bool() {
                handle(&mut game, entity, &heard);
            } else {
                listen(&mut game, entity, &heard);
            }
            (0..6).for_each(|_| change(&mut game, &mut random, &mut saved));
            game.notify_listeners();
        }
        heard.take()
    };
    for seed in 0..8 {
        let heard = play(seed, seed % 2 == 0, false);
        assert!(heard.len() > 100);
        assert_eq!(heard, play(seed, seed % 2 == 0, true), "seed {seed}");
    }
}
