use ferritas::prelude::*;
use ferritas::save::Persist;
use serde_json::json;

use crate::game::*;
use crate::rig::{Rig, column};

#[test]
fn a_reactive_system_answers_an_edit() {
    let mut rig = Rig::new();
    let goblin = rig.named("Goblin");
    rig.set(goblin, "Health", &[], "0").unwrap();
    rig.frames(1);
    assert!(rig.world.game.has::<Dead>(goblin));
}

#[test]
fn wide_integers_and_floats_survive_an_edit_of_themselves_and_of_their_neighbours() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    rig.set(hero, "Purse", &["debt"], "-9007199254740993").unwrap();
    let expected = Purse { coins: u64::MAX, debt: -9007199254740993, hoard: u128::MAX, rate: 0.1 + 0.2 };
    assert_eq!(rig.world.game.get(hero), Some(&expected));
    let shown = rig.in_game(json!({ "ask": "entity", "entity": hero }));
    assert_eq!(
        column(&shown["components"][2]["fields"], "json"),
        json!([u64::MAX.to_string(), "-9007199254740993", u128::MAX.to_string(), "0.30000000000000004"])
    );
}

#[test]
fn editing_one_field_keeps_what_the_game_gave_the_others() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    rig.frames(3);
    rig.set(hero, "Position", &["y"], "7").unwrap();
    assert_eq!(rig.world.game.get(hero).map(|&Position { x, y }| (x, y)), Some((3.0, 7.0)));
}

#[test]
fn a_bad_value_gets_a_message_and_changes_nothing() {
    let mut rig = Rig::new();
    let (hero, before) = (rig.named("Hero"), rig.world.checksum());
    let cases: [(&str, &[&str], &str, &str); 9] = [
        ("Health", &[], "lots", "`lots` is not a value"),
        ("Health", &[], "1.5", "expected i32"),
        ("Health", &[], "3000000000", "expected i32"),
        ("Position", &["x"], "1e50", "out of range"),
        ("Position", &["x"], "1, \"z\": 2", "is not a value"),
        ("Position", &["z"], "1", "no longer has a field `z`"),
        ("Badge", &[], "2", "already has the key"),
        ("Sign", &[], "\"hi\"", "no longer has Sign"),
        ("Mana", &[], "1", "no component called `Mana`"),
    ];
    for (component, path, json, expected) in cases {
        let message = rig.set(hero, component, path, json).unwrap_err();
        assert!(message.contains(expected), "{json}: {message}");
    }
    assert_eq!(rig.world.checksum(), before);
}

#[test]
fn an_entity_can_be_created_named_given_components_stripped_and_destroyed() {
    let mut rig = Rig::new();
    let entity: Entity<Game> = serde_json::from_value(rig.in_game(json!({ "ask": "create" }))).unwrap();
    rig.in_game(json!({ "ask": "rename", "entity": entity, "name": "Imp" }));
    let example = rig.in_game(json!({ "ask": "example", "component": "Health" }));
    rig.in_game(json!({ "ask": "add", "entity": entity, "component": "Health", "json": example }));
    rig.in_game(json!({ "ask": "add", "entity": entity, "component": "Poisoned", "json": "null" }));
    assert!(rig.world.game.has_all::<(Health, Poisoned)>(rig.named("Imp")));
    rig.in_game(json!({ "ask": "remove", "entity": entity, "component": "Health" }));
    assert!(!rig.world.game.has::<Health>(entity));
    rig.in_game(json!({ "ask": "destroy", "entity": entity }));
    assert!(!rig.world.game.contains(entity));
    assert!(rig.try_in_game(json!({ "ask": "destroy", "entity": entity })).unwrap_err().contains("cannot destroy"));
}

#[test]
fn a_local_context_shows_what_has_debug_and_names_the_rest() {
    let mut rig = Rig::new();
    let request = json!({ "ask": "entity", "entity": rig.world.ui.entities().next() });
    let shown = rig.ask(json!({ "ask": "in_context", "context": "Ui", "request": request }));
    let components = json!([
        { "name": "Widget", "text": format!("Widget({MARKUP:?})"), "json": null, "fields": [] },
        { "name": "Texture", "text": "", "json": null, "fields": [] },
    ]);
    assert_eq!(shown["components"], components);
}

#[test]
fn a_huge_value_is_cut_short_between_characters_and_is_not_editable() {
    let mut rig = Rig::new();
    let sign = rig.world.game.spawn(Sign("€".repeat(1_000_000)));
    let shown = rig.in_game(json!({ "ask": "entity", "entity": sign }));
    let text = shown["components"][0]["text"].as_str().unwrap();
    assert!(text.len() < 17_000 && text.ends_with("€…"));
    assert!(rig.set(sign, "Sign", &[], "\"\"").unwrap_err().contains("at most 16384 bytes"));
}

#[test]
fn a_handler_that_panics_on_an_edit_is_reported_and_the_game_goes_on() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    rig.world.game.on(On::ComponentRemoved(hero), |_, _, _| panic!("in a handler"));
    let message = rig.try_in_game(json!({ "ask": "remove", "entity": hero, "component": "Health" })).unwrap_err();
    assert!(message.contains("panicked"));
    rig.frames(1);
    assert_eq!(rig.world.game.get::<Position>(hero).unwrap().x, 1.0);
}
