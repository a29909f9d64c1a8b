//! Packs bring like entities together, and change nothing else.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ferritas::prelude::*;
use ferritas::timeline::Timeline;
use ferritas::{Messages, Packing, Relation, pack, pack_some};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(event)]
struct Place(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Speed(u32);

#[derive(Component, Clone)]
struct Rank(#[component(index, ordered_index)] u32);

#[derive(Component, Clone)]
struct Tag(#[component(primary_index)] u32);

#[derive(Component, Clone)]
struct Asleep;

#[derive(Component, Clone, Debug, PartialEq)]
#[component(unique)]
struct King(String);

#[derive(Component, Debug, PartialEq)]
#[component(transient)]
struct Sprite(u32);

#[derive(Component, Clone)]
#[component(relation(acyclic, on_target_destroyed = destroy))]
struct ChildOf(Entity<Town>);

context!(Town: Place, Speed, Rank, Tag, Asleep, King, Sprite, ChildOf);

type Game = Context<Town>;

/// 6,400 entities with a place, of which every tenth has been given a speed.
fn scattered() -> (Game, Vec<Entity<Town>>) {
    let mut game = Game::new();
    let entities = game.spawn_batch((0..6_400).map(Place));
    (0..6_400).step_by(10).for_each(|nth| game.add(entities[nth], Speed(nth as u32)));
    (game, entities)
}

fn blocks_of(game: &Game, matcher: Matcher<Town>) -> usize {
    game.inspect().occupancy_of(&matcher).blocks()
}

fn order(game: &Game) -> Vec<Entity<Town>> {
    game.entities().collect()
}

fn assert_packed(game: &Game, entities: &[Entity<Town>]) {
    assert_eq!((blocks_of(game, Matcher::all_of::<Speed>()), game.inspect().occupancy().blocks()), (10, 100));
    for (nth, &entity) in (0..).zip(entities) {
        assert_eq!((game.get(entity), game.get(entity)), (Some(&Place(nth)), (nth % 10 == 0).then_some(&Speed(nth))));
    }
    assert!(game.read::<(Entity<Town>, &Place)>().all(|(entity, place)| entities[place.0 as usize] == entity));
}

#[test]
fn a_pack_fills_blocks_with_like_entities_and_a_second_finds_nothing_to_do() {
    let (mut game, entities) = scattered();
    let movers = game.inspect().occupancy_of(&Matcher::all_of::<Speed>());
    assert_eq!((movers.entities(), movers.blocks(), movers.fullness()), (640, 100, 0.1));
    assert!(pack(&mut game) >= 640);
    assert_packed(&game, &entities);
    assert_eq!((pack(&mut game), pack_some(&mut game, 100)), (0, 0));
}

#[test]
fn any_budget_is_kept_and_gets_there_in_the_end() {
    for budget in [1, 2, 7, 500] {
        let (mut game, entities) = scattered();
        assert_eq!(pack_some(&mut game, 0), 0);
        let moves: Vec<_> = (0..3_000).map(|_| pack_some(&mut game, budget)).take_while(|&moves| moves != 0).collect();
        assert!(moves.len() < 3_000 && moves.iter().all(|&moves| moves <= budget), "{budget}: {moves:?}");
        assert_packed(&game, &entities);
    }
}

#[test]
fn the_stock_system_keeps_up_with_shifting_components_and_allocates_nothing() {
    let (mut game, entities) = scattered();
    let mut systems = Feature::new("town").with(Packing::<Town>::new(100));
    let mut frame = |game: &mut Game, number: usize| {
        for nth in (0..20).map(|nth| nth * 320) {
            game.remove::<Speed>(entities[nth + number % 2]);
            game.add(entities[nth + 1 - number % 2], Speed(nth as u32));
        }
        systems.tick(game);
    };
    (0..40).for_each(|number| frame(&mut game, number));
    let allocations = allocation_counter::measure(|| (0..10).for_each(|number| frame(&mut game, number)));
    assert_eq!(allocations.count_total, 0);
    assert_packed(&game, &entities);
}

#[test]
fn entities_built_step_by_step_end_up_as_close_together_as_spawned_ones() {
    let (mut built, mut spawned) = (Game::new(), Game::new());
    for nth in 0..3_000 {
        let entity = built.create();
        built.add(entity, Place(nth));
        (nth % 2 == 0).then(|| built.add(entity, Speed(nth)));
        built.set::<Asleep>(entity, nth % 3 == 0);
        spawned.spawn((Place(nth), (nth % 2 == 0).then_some(Speed(nth)), (nth % 3 == 0).then_some(Asleep)));
    }
    pack(&mut built);
    for matcher in [Matcher::all_of::<Place>(), Matcher::all_of::<Speed>(), Matcher::all_of::<Asleep>()] {
        assert_eq!(built.inspect().occupancy_of(&matcher), spawned.inspect().occupancy_of(&matcher));
    }
}

#[test]
fn later_spawns_join_the_blocks_that_a_pack_has_made() {
    let mut game = Game::new();
    for nth in 0..10 {
        let entity = game.create();
        game.add(entity, Place(nth));
    }
    assert_eq!(pack(&mut game), 0);
    game.spawn(Place(10));
    assert_eq!(game.inspect().occupancy().blocks(), 1);
}

#[test]
fn nothing_fires_and_subscriptions_follow_their_entities() {
    let (mut game, entities) = scattered();
    let (calls, moved) = (Arc::new(AtomicUsize::new(0)), entities[10]);
    let [placed, ended, heard] = [1, 10, 100].map(|amount| {
        let calls = Arc::clone(&calls);
        move || _ = calls.fetch_add(amount, Relaxed)
    });
    let group = game.group(Matcher::all_of::<Place>());
    game.on(On::Added(group), move |_, _, _| placed());
    game.on(On::EntityDestroyed(moved), move |_, _, _| ended());
    let listener = game.listen::<Place>().of(moved).added(move |_: &mut Game, _, _: &Place| heard());
    let mut changed = Collector::new(&mut game, Matcher::all_of::<Place>().added_or_removed());

    pack(&mut game);
    game.notify_listeners();
    assert_eq!((calls.load(Relaxed), changed.drain(&mut game).len()), (0, 0));
    game.replace(moved, Place(0));
    game.notify_listeners();
    game.destroy(moved);
    assert_eq!((calls.load(Relaxed), listener.is_active()), (111, false));
}

#[test]
fn what_is_pending_stays_so_once_and_in_order() {
    let (mut game, entities) = scattered();
    let mut changed = Collector::new(&mut game, Matcher::all_of::<Place>().updated());
    game.query::<&mut Place>().with::<Speed>().for_each(|_| ());
    pack(&mut game);
    entities.iter().for_each(|&entity| game.modify(entity, |_: &mut Place| ()));
    let (movers, others): (Vec<_>, Vec<_>) = entities.iter().partition(|&&entity| game.has::<Speed>(entity));
    assert_eq!(*changed.drain(&mut game), [movers, others].concat());
}

#[test]
fn a_batch_that_was_drained_before_a_pack_still_reads_its_own_entities() {
    let (mut game, _) = scattered();
    let mut changed = Collector::new(&mut game, Matcher::all_of::<Place>().updated());
    game.query::<&mut Place>().for_each(|_| ());
    let batch = changed.drain(&mut game);
    pack(&mut game);
    let mut places = Vec::new();
    game.read_each::<&Place>(&batch).for_each(|place| places.push(place.0));
    assert_eq!(places, Vec::from_iter(0..6_400));
}

#[test]
fn indices_uniques_names_and_relations_find_what_they_found() {
    let (mut game, entities) = scattered();
    let (king, children) = (entities[30], [entities[500], entities[7], entities[6_000]]);
    game.add(king, King("Harald".into()));
    game.add(king, Tag(1));
    game.rename(king, "king");
    children.iter().for_each(|&child| game.add(child, ChildOf(king)));
    let places = ferritas::spatial::SpatialIndex::new(&mut game, |place: &Place| [place.0 as i32, 0]);
    let near = |game: &Game| places.within(game, [100, 0], 20).entities().to_vec();
    let before = near(&game);

    pack(&mut game);
    assert_eq!((game.unique_entity::<King>(), game.unique()), (Some(king), Some(&King("Harald".into()))));
    assert_eq!(
        [game.entity_with::<Tag>(&1), game.find_by_name("king"), game.find_by_creation_index(30)],
        [Some(king); 3]
    );
    assert_eq!(ChildOf::sources(&game, king).collect::<Vec<_>>(), children);
    assert_eq!(near(&game), before);
    game.destroy(king);
    assert_eq!(game.len(), 6_396);
}

#[test]
fn every_kind_of_index_answers_alike_through_packs_and_seeks() {
    let (mut game, entities) = scattered();
    (0..).zip(&entities).step_by(3).for_each(|(nth, &entity)| game.add(entity, Rank(nth % 7)));
    // Many share a place, so that ties must be broken.
    let places = ferritas::spatial::SpatialIndex::new(&mut game, |place: &Place| [place.0 as i32 % 50, 0]);
    let answers = |game: &Game| {
        let near = [places.around(game, [10, 0]).nearest_k(200), places.within(game, [20, 0], 1).entities()];
        let ranked: [Vec<_>; 2] = [game.entities_with_rank(&3).collect(), game.entities_by_rank(2..5).collect()];
        (near.map(|found| found.to_vec()), ranked, places.around(game, [30, 0]).nearest())
    };
    let (expected, mut timeline) = (answers(&game), Timeline::new(&mut game));
    for budget in [Some(300), Some(300), None] {
        assert_ne!(if let Some(moves) = budget { pack_some(&mut game, moves) } else { pack(&mut game) }, 0);
        timeline.commit(&mut game);
        assert_eq!(answers(&game), expected);
    }
    for frame in [1, 3, 0] {
        timeline.seek(&mut game, frame);
        assert_eq!(answers(&game), expected);
    }
}

#[test]
fn messages_and_queued_edits_still_reach_their_entities() {
    let ((mut game, entities), mut calls) = (scattered(), Messages::<Entity<Town>>::default());
    calls.send(entities[10]);
    game.inbox().replace(entities[10], Place(1));
    pack(&mut game);
    game.apply_inbox();
    let called: Vec<_> = calls.read("guard").iter().map(|&entity| (game.get(entity), game.get(entity))).collect();
    assert_eq!(called, [(Some(&Place(1)), Some(&Speed(10)))]);
}

#[test]
fn transient_components_move_along_and_have_no_say() {
    let [(mut bare, _), (mut shown, entities)] = [scattered(), scattered()];
    (0..6_400).step_by(3).for_each(|nth| shown.add(entities[nth], Sprite(nth as u32)));
    assert_eq!(pack(&mut shown), pack(&mut bare));
    assert_eq!(order(&shown), order(&bare));
    assert_eq!(shown.read::<(&Place, &Sprite)>().filter(|(place, sprite)| place.0 == sprite.0).count(), 2_134);
}

#[test]
fn going_back_and_forth_across_a_pack_restores_the_order_and_keeps_the_views() {
    let (mut game, entities) = scattered();
    (0..).zip(&entities).for_each(|(nth, &entity)| game.add(entity, Sprite(nth)));
    let mut crossed = Collector::new(
        &mut game,
        Matcher::all_of::<Speed>().entered().or(Matcher::all_of::<Speed>().left()).transient(),
    );
    let listener = game.listen::<Place>().of(entities[10]).added(|_: &mut Game, _, _: &Place| ());
    let mut timeline = Timeline::new(&mut game);
    let before = (game.snapshot(), order(&game));
    pack(&mut game);
    timeline.commit(&mut game);
    let after = (game.snapshot(), order(&game));
    assert_ne!(before.1, after.1);

    for (frame, (snapshot, expected)) in [(0, &before), (1, &after), (2, &before), (2, &after)] {
        if frame < 2 {
            timeline.seek(&mut game, frame);
        } else {
            game.restore(snapshot);
        }
        assert_eq!(&order(&game), expected);
        assert!((0..).zip(&entities).all(|(nth, &entity)| game.get(entity) == Some(&Sprite(nth))));
        assert!(crossed.drain(&mut game).is_empty() && listener.is_active());
    }
}

#[test]
fn views_survive_the_packed_state_of_another_instance() {
    let [(mut server, _), (mut client, entities)] = [scattered(), scattered()];
    (0..).zip(&entities).for_each(|(nth, &entity)| client.add(entity, Sprite(nth)));
    pack(&mut server);
    client.restore(&server.snapshot());
    assert_eq!(order(&client), order(&server));
    assert_eq!(client.read::<(&Place, &Sprite)>().filter(|(place, sprite)| place.0 == sprite.0).count(), 6_400);
}

#[test]
fn a_lookup_finds_its_value_in_whichever_order_the_blocks_got_theirs() {
    for blocks in [&[0, 1, 2][..], &[0, 2, 1], &[2, 1, 0], &[0, 2], &[1]] {
        let mut game = Game::new();
        let entities = game.spawn_batch((0..3 * 64).map(Place));
        let empty = game.snapshot();
        let moving: Vec<u32> = blocks.iter().flat_map(|block| block * 64..block * 64 + 40).collect();
        moving.iter().for_each(|&nth| game.add(entities[nth as usize], Speed(nth)));
        let check = |game: &Game| {
            for (nth, &entity) in (0..).zip(&entities) {
                assert_eq!(game.get::<Speed>(entity), moving.contains(&nth).then_some(&Speed(nth)), "{blocks:?}");
            }
        };
        check(&game);

        let filled = game.snapshot();
        game.restore(&empty);
        game.restore(&filled);
        check(&game);
        game.shrink_to_fit();
        check(&game);
        pack_some(&mut game, 30);
        check(&game);
        pack(&mut game);
        check(&game);
    }
}
