//! Creating, destroying, naming and resetting entities.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn a_handle_is_copy_and_eight_bytes_in_an_option_too() {
    fn size<T: Copy + Send + Sync>() -> usize {
        size_of::<T>()
    }
    assert_eq!((size::<Entity<Game>>(), size::<Option<Entity<Game>>>()), (8, 8));
}

#[test]
fn a_handle_survives_a_trip_through_bits_and_text() {
    let entity = Context::<Game>::new().create();
    assert_eq!((Entity::from_bits(entity.to_bits()), entity.to_string().parse()), (Some(entity), Ok(entity)));
    assert_eq!(Entity::<Game>::from_bits(0), None);
    assert_eq!(
        "5".parse::<Entity<Game>>().unwrap_err().to_string(),
        r#""5" is not an entity handle: expected a slot and a generation, as in "5v2""#
    );
}

#[test]
fn an_entity_is_created_empty_from_a_bundle_by_a_builder_or_in_a_batch() {
    on_every_path(|game| {
        let mut created = vec![game.create(), game.spawn((Health(1), (Frozen, Speed(2))))];
        created.push(game.build().with(Health(0)).with(Health(3)).spawn());
        created.extend(game.spawn_batch([Health(4), Health(5)]));
        assert_eq!(
            created.iter().map(|&entity| debug(game.entity(entity))).collect::<Vec<_>>(),
            [
                "Game entity 0 []",
                "Game entity 1 [Health(1), Speed(2), Frozen]",
                "Game entity 2 [Health(3)]",
                "Game entity 3 [Health(4)]",
                "Game entity 4 [Health(5)]",
            ]
        );
        created.sort();
        assert_eq!((game.len(), game.entities().collect()), (5, created));
    });
}

#[test]
fn a_builder_that_is_dropped_or_forgotten_spawns_nothing_and_leaves_nothing_for_the_next() {
    on_every_path(|game| {
        let drops = Log::new();
        drop(game.build().with(drops.token("dropped")));
        assert_eq!(drops.take(), ["dropped"]);
        std::mem::forget(game.build().with(Health(1)));
        let next = game.build().with(Frozen).spawn();
        assert_eq!((game.len(), debug(game.entity(next)).as_str()), (1, "Game entity 0 [Frozen]"));
    });
}

#[test]
fn one_entity_the_members_of_a_group_or_all_can_be_destroyed() {
    on_every_path(|game| {
        let first = game.spawn_batch((0..3).map(Health))[0];
        game.spawn_batch((3..200).map(|n| (Health(n), Frozen)));
        game.destroy(first);
        assert_eq!((game.contains(first), game.len()), (false, 199));
        let frozen = game.group(Matcher::all_of::<Frozen>());
        game.destroy_members(frozen);
        assert_eq!(healths(game), [1, 2]);
        game.destroy_all();
        assert!(game.is_empty() && game.entities().next().is_none());
    });
}

#[test]
fn every_value_is_dropped_once_by_destroy_or_with_the_context() {
    let drops = Log::new();
    on_every_path(|game| {
        drops.take();
        let gone = game.spawn((drops.token("a"), Chest::of(drops.token("b"))));
        game.spawn((drops.token("c"), Chest::of(drops.token("d"))));
        game.destroy(gone);
        assert_eq!(drops.take(), ["a", "b"]);
        *game = Context::new();
        assert_eq!(drops.sorted(), ["c", "d"]);
    });
}

#[test]
fn a_dead_handle_has_nothing_even_when_its_slot_is_reused() {
    on_every_path(|game| {
        let old = game.spawn(Health(1));
        game.destroy(old);
        let new = game.spawn(Health(2));
        for dead in [old, Entity::DANGLING] {
            assert!(dead != new && !game.contains(dead) && !game.entity(dead).exists());
            assert!(!game.has::<Health>(dead) && !game.has_all::<()>(dead) && !game.has_any::<Health>(dead));
            assert_eq!((game.get::<Health>(dead), game.creation_index(dead)), (None, None));
            assert!(game.components_of(dead).next().is_none() && game.get_by_index(dead, 0).is_none());
            assert!(!game.members(&healthy()).contains(dead));
        }
    });
}

#[test]
fn a_handle_from_a_larger_instance_finds_nothing() {
    let foreign = *Context::<Game>::new().spawn_batch((0..1000).map(Health)).last().unwrap();
    on_every_path(|game| {
        game.spawn(Health(1));
        assert_eq!(game.get::<Health>(foreign), None);
        assert_eq!(game.try_replace(foreign, Health(0)).unwrap_err().kind(), ferritas::ErrorKind::DeadEntity);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn destroying_twice_is_refused() {
    on_every_path(|game| {
        let entity = game.spawn(Health(1));
        game.destroy(entity);
        let text = "cannot destroy Game entity 0: it has been destroyed. Check with `contains` first.";
        assert_refused!(game, game.destroy(entity), game.try_destroy(entity), DeadEntity, text);
        assert_eq!(debug(game.entity(entity)), "Game entity 0 (destroyed)");
    });
}

#[test]
fn the_creation_index_counts_from_the_start_is_new_in_a_reused_slot_and_finds_its_entity() {
    let mut game = Context::<Game>::with_start_index(40);
    let first = game.create();
    assert_eq!((game.creation_index(first), game.find_by_creation_index(40)), (Some(40), Some(first)));
    game.destroy(first);
    let second = game.create();
    assert_eq!(game.creation_index(second), Some(41));
    assert_eq!((game.find_by_creation_index(40), game.find_by_creation_index(41)), (None, Some(second)));
}

#[test]
fn reset_restarts_the_creation_index_and_destroy_all_does_not() {
    let mut game = Context::<Game>::with_start_index(7);
    game.create();
    game.destroy_all();
    let second = game.create();
    assert_eq!(game.find_by_creation_index(8), Some(second));
    game.reset();
    let third = game.create();
    assert_eq!((game.find_by_creation_index(7), game.find_by_creation_index(8)), (Some(third), None));
}

#[test]
fn after_a_reset_and_a_refill_every_old_handle_is_dead() {
    on_every_path(|game| {
        let mut old = Vec::new();
        for _ in 0..3 {
            let new = game.spawn_batch((0..150).map(|n| (Health(n), Id(n as u32))));
            assert!(old.iter().all(|&entity| !game.contains(entity) && game.get::<Health>(entity).is_none()));
            old.extend(new);
            game.reset();
            game.shrink_to_fit();
        }
    });
}

#[test]
fn reset_fires_the_usual_events_and_keeps_groups_and_their_handlers() {
    on_every_path(|game| {
        let group = game.group(healthy());
        let [entered, left, destroyed] =
            [On::Entered(group), On::Left(group), On::Destroyed].map(|on| record(game, on));
        let old = game.spawn(Health(1));
        game.reset();
        assert_eq!((left.take(), destroyed.take()), (vec![old], vec![old]));
        let new = game.spawn(Health(2));
        assert_eq!((entered.take(), game.members(group).single()), (vec![old, new], Some(new)));
    });
}

#[test]
fn a_name_finds_the_oldest_entity_that_has_it_and_ends_with_its_entity() {
    on_every_path(|game| {
        let (first, second) = (game.create(), game.create());
        game.rename(second, "hero");
        game.rename(first, "hero");
        assert_eq!(game.find_by_name("hero"), Some(first));
        game.destroy(first);
        let successor = game.create();
        assert_eq!((game.name_of(first), game.name_of(successor)), (None, None));
        assert_eq!(game.named_entities().collect::<Vec<_>>(), [(second, "hero")]);
        game.rename(second, "");
        assert_eq!(game.find_by_name("hero"), None);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn errors_and_debug_show_the_name_of_an_entity() {
    let mut game = Context::<Game>::new();
    let hero = game.spawn(Token("not Debug", Log::new()));
    game.rename(hero, "hero");
    assert_eq!(debug(game.entity(hero)), "Game entity 0 (hero) [Token]");
    let text = "cannot remove Health from Game entity 0 (hero): it has none. Check with `has` first.";
    assert_refused!(game, game.remove::<Health>(hero), game.try_remove::<Health>(hero), Absent, text);
    game.destroy(hero);
    let text = "cannot name Game entity 0: it has been destroyed. Check with `contains` first.";
    assert_refused!(game, game.rename(hero, "ghost"), game.try_rename(hero, "ghost"), DeadEntity, text);
}

#[test]
fn a_context_is_not_empty_while_it_has_an_entity_without_components() {
    let mut game = Context::<Game>::new();
    game.create();
    assert!(!game.is_empty());
}

#[test]
fn a_handle_just_past_the_last_slot_is_dead() {
    let mut game = Context::<Game>::new();
    game.create();
    assert!(!game.contains("64v1".parse().unwrap()));
}

#[test]
fn handles_and_groups_that_differ_hash_differently() {
    use std::hash::{BuildHasher, RandomState};
    let (mut game, hasher) = (Context::<Game>::new(), RandomState::new());
    let [first, next, reborn] =
        ["0v1", "1v1", "0v2"].map(|text| hasher.hash_one(text.parse::<Entity<Game>>().unwrap()));
    assert!(first != next && first != reborn);
    assert_ne!(hasher.hash_one(game.group(healthy())), hasher.hash_one(game.group(Matcher::all_of::<Speed>())));
}
