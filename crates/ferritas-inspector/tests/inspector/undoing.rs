use ferritas::save::Persist;
use serde_json::{Value, json};

use crate::game::*;
use crate::rig::Rig;

#[test]
fn undoing_every_edit_gives_the_checksum_back() {
    let mut rig = Rig::new();
    let (hero, before) = (rig.named("Hero"), rig.world.checksum());
    rig.set(hero, "Purse", &["hoard"], "1").unwrap();
    rig.set(hero, "Mood", &[], r#"{"Angry": {"at": "1v1", "turns": 2}}"#).unwrap();
    rig.in_game(json!({ "ask": "remove", "entity": rig.named("Goblin"), "component": "Sight" }));
    rig.in_game(json!({ "ask": "add", "entity": hero, "component": "Dead", "json": "null" }));
    rig.in_game(json!({ "ask": "remove", "entity": hero, "component": "Dead" }));
    rig.in_game(json!({ "ask": "rename", "entity": hero, "name": "Villain" }));
    for _ in 0..6 {
        rig.undo().unwrap();
    }
    assert_eq!(rig.world.checksum(), before);
    assert_eq!(rig.ask(json!({ "ask": "status" }))["undo"], Value::Null);
}

#[test]
fn undoing_an_edit_keeps_what_the_game_gave_the_other_fields_since() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    rig.type_in(hero, "Position", &["y"], "7").unwrap();
    rig.frames(3);
    rig.undo().unwrap();
    assert_eq!(rig.world.game.get(hero).map(|&Position { x, y }| (x, y)), Some((3.0, 0.0)));
}

#[test]
fn a_destroyed_entity_comes_back_under_a_new_handle_that_earlier_edits_follow() {
    let mut rig = Rig::new();
    let old = rig.named("Goblin");
    rig.set(old, "Health", &[], "9").unwrap();
    rig.in_game(json!({ "ask": "destroy", "entity": old }));
    rig.world.game.spawn(Badge(2));
    let rebuilt = rig.undo().unwrap();
    let new = rig.named("Goblin");
    assert_eq!(rebuilt["entity"], json!(new));
    assert!(rebuilt["lost"][0].as_str().unwrap().contains("already has the key"));
    rig.undo().unwrap();
    assert_eq!((rig.world.game.get::<Health>(new).unwrap().0, rig.world.game.contains(old)), (3, false));
}

#[test]
fn only_the_latest_edit_is_undone_and_one_that_cannot_be_makes_way() {
    let mut rig = Rig::new();
    let goblin = rig.named("Goblin");
    rig.in_game(json!({ "ask": "create" }));
    rig.set(goblin, "Health", &[], "9").unwrap();
    assert!(rig.try_ask(json!({ "ask": "undo", "edit": 1 })).unwrap_err().contains("not the latest"));
    rig.world.game.destroy(goblin);
    assert!(rig.undo().unwrap_err().starts_with("cannot undo the edit of Health in Game#"));
    rig.undo().unwrap();
    assert_eq!(rig.world.game.len(), 122);
}
