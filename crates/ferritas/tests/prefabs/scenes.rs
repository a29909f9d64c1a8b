//! Scenes in a running world.

use ferritas::prelude::*;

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
