//! What recordings keep, and what they say of the rest.

use ferritas::prelude::*;
use serde_json::{Value, json};

use crate::game::*;
use crate::rig::{Rig, column, items};

fn latest_batch(rig: &mut Rig, system: &Value) -> Value {
    let batch = rig.ask(json!({ "ask": "batches", "system": system }))[0]["batch"].take();
    rig.ask(json!({ "ask": "batch", "batch": batch }))
}

#[test]
fn systems_and_batches_keep_their_numbers_when_the_browser_comes_back_to_another_tree() {
    let mut rig = Rig::new();
    let (wander, die) = (rig.system("wander")["id"].take(), rig.system("die")["id"].take());
    rig.ask(json!({ "ask": "record_why", "on": true }));
    rig.world.game.replace(rig.named("Hero"), Health(9));
    rig.frames(1);
    let held = latest_batch(&mut rig, &die);
    rig.stay_away();
    rig.systems.remove("wander");
    rig.systems.add((|_: &mut World| ()).named("late"));
    assert_eq!(rig.system("die")["id"], die);
    assert_ne!(rig.system("late")["id"], wander);
    assert_eq!(rig.ask(json!({ "ask": "recordings" }))["systems"][0]["ending"]["reason"], "the browser was away");
    rig.ask(json!({ "ask": "record_why", "on": true }));
    rig.world.game.replace(rig.named("Hero"), Health(8));
    rig.frames(1);
    assert_eq!(latest_batch(&mut rig, &die)["batch"], 2);
    assert_eq!(rig.ask(json!({ "ask": "batch", "batch": 1 })), held);
}

#[test]
fn every_link_from_a_large_batch_finds_its_entity_in_the_batch_before() {
    let mut rig = Rig::new();
    rig.ask(json!({ "ask": "record_why", "on": true }));
    spawn_hurt(&mut rig.world.game, (0..5000).map(|number| number % 40));
    rig.frames(1);
    let bury = rig.system("bury")["id"].take();
    let burial = latest_batch(&mut rig, &bury);
    assert_eq!(items(&burial["entities"]).len(), 100);
    for member in items(&burial["entities"]) {
        let (batch, entity) = (&member["causes"][0]["author"]["batch"], &member["handle"]);
        let death = rig.ask(json!({ "ask": "batch", "batch": batch, "entity": entity }));
        let cause = items(&death["entities"]).iter().find(|member| member["handle"] == *entity).unwrap();
        assert_eq!(cause["causes"][0]["component"], "Health");
    }
}

#[test]
fn a_batch_says_so_when_more_entities_are_linked_to_it_than_it_keeps() {
    for (count, expected) in [(1100, true), (1101, false)] {
        let mut rig = Rig::new();
        rig.ask(json!({ "ask": "record_why", "on": true }));
        spawn_hurt(&mut rig.world.game, (0..count).map(|_| 0));
        rig.frames(1);
        let die = rig.system("die")["id"].take();
        assert_eq!(latest_batch(&mut rig, &die)["hasAllLinked"], expected);
    }
}

#[test]
fn a_history_that_is_switched_off_and_on_keeps_its_changes_and_marks_the_gap() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    for on in [true, false, true] {
        rig.in_game(json!({ "ask": "record_history", "entity": hero, "on": on }));
        rig.frames(1);
    }
    let history = json!({ "ask": "history", "context": "Game", "entity": hero });
    let verbs = column(&rig.ask(history.clone())["changes"], "verb");
    assert_eq!(verbs, json!(["wrote", "began to record again, after a gap", "wrote"]));
    rig.in_game(json!({ "ask": "forget_history", "entity": hero }));
    assert_eq!((rig.ask(history), rig.world.game.inspect().handler_count()), (Value::Null, 0));
}

#[test]
fn the_recordings_count_the_batches_and_changes_that_they_drop() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    rig.ask(json!({ "ask": "record_why", "on": true }));
    rig.in_game(json!({ "ask": "record_history", "entity": hero, "on": true }));
    for _ in 0..160 {
        rig.world.game.replace(hero, Health(5));
        rig.frames(1);
    }
    let recordings = rig.ask(json!({ "ask": "recordings" }));
    assert_eq!(column(&recordings["systems"], "dropped"), json!([160 - 64, 0]));
    assert_eq!(column(&recordings["entities"], "dropped"), json!([2 * 160 - 300]));
}
