//! Scenes in a running world.

use ferritas::prelude::*;
use ferritas::{ErrorKind, Relation};

use crate::support::*;

#[test]
fn every_entity_of_a_scene_is_linked_to_it_and_only_children_have_a_parent() {
    let (mut game, prefabs) = (Context::new(), loaded(UNITS));
    let map = prefabs.build(&mut game, "map").spawn_instance();
    assert_eq!(game.read::<&InScene>().filter(|scene| scene.0 == map.root()).count(), 9);
    assert_eq!(game.read::<&ChildOf>().count(), 6);
    let flag = map.part("flag").unwrap();
    assert_eq!(game.read::<&Order>().filter(|&order| *order == Order::Follow(flag)).count(), 1);
}

#[test]
fn a_scene_that_extends_another_adds_to_its_list_and_changes_its_named_entities() {
    let (mut game, mut prefabs) = (Context::new(), loaded(UNITS));
    let night = "{ night: { extends: 'map', entities: [{ extends: 'unit' }, { part: 'flag', Position: { y: 1 } }] } }";
    prefabs.load_bytes("night", night).unwrap();
    let night = prefabs.build(&mut game, "night").spawn_instance();
    assert_eq!((game.len(), game.get(night.part("flag").unwrap())), (11, Some(&Position { x: 5, y: 1 })));
}

#[test]
fn unloading_destroys_one_scene_wherever_its_entities_have_gone() {
    let (mut game, prefabs) = (Context::new(), loaded(UNITS));
    let player = prefabs.spawn(&mut game, "unit");
    let (first, second) = (prefabs.spawn(&mut game, "map"), prefabs.spawn(&mut game, "map"));
    let turret = InScene::sources(&game, first).find(|&entity| game.has::<Weapon>(entity)).unwrap();
    game.replace(turret, ChildOf(player));
    game.spawn(InScene(first));

    prefabs.unload(&mut game, first);
    assert_eq!((game.len(), game.contains(player), InScene::sources(&game, second).len()), (11, true, 9));
    assert_eq!(prefabs.try_unload(&mut game, first).unwrap_err().kind(), ErrorKind::DeadEntity);
}

#[test]
fn a_scene_within_a_scene_unloads_by_itself_or_with_the_outer_one() {
    let (mut game, mut prefabs) = (Context::new(), loaded(UNITS));
    prefabs
        .load_bytes("world", "{ world: { entities: { east: { extends: 'map' }, west: { extends: 'map' } } } }")
        .unwrap();
    let world = prefabs.build(&mut game, "world").spawn_instance();
    prefabs.unload(&mut game, world.part("east").unwrap());
    assert_eq!(game.len(), 11);
    prefabs.unload(&mut game, world.root());
    assert!(game.is_empty());
}

#[test]
fn a_loaded_scene_can_be_unloaded_after_a_rollback_or_a_load() {
    let (mut game, prefabs) = (Context::new(), loaded(UNITS));
    let mut timeline = ferritas::timeline::Timeline::new(&mut game).with_checksums();
    let map = prefabs.spawn(&mut game, "map");
    let (frame, snapshot) = (timeline.commit(&mut game), game.snapshot());
    assert_eq!(timeline.checksum(frame), Some(game.checksum()));
    let mut saved = Context::<Game>::new();
    let options = ferritas::save::Options::new();
    options.load_bytes(&mut saved, &options.to_bytes(&game).unwrap()).unwrap();

    let unload = |game: &mut Context<Game>| {
        assert_eq!(game.len(), 10);
        prefabs.unload(game, map);
        assert!(game.is_empty());
    };
    unload(&mut game);
    timeline.commit(&mut game);
    timeline.seek(&mut game, frame);
    unload(&mut game);
    game.restore(&snapshot);
    unload(&mut game);
    unload(&mut saved);
}

#[test]
fn the_timeline_sees_what_the_fast_path_spawns() {
    let (mut game, prefabs) = (Context::new(), loaded("{ it: { Frozen: {}, Label: 'a', Speed: 1 } }"));
    let mut timeline = ferritas::timeline::Timeline::new(&mut game).with_checksums();
    let start = timeline.commit(&mut game);
    prefabs.spawn(&mut game, "it");
    let frame = timeline.commit(&mut game);
    assert_eq!(timeline.checksum(frame), Some(game.checksum()));
    timeline.seek(&mut game, start);
    assert_eq!(game.read::<&Speed>().count(), 0);
}
