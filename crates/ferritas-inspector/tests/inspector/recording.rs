use ferritas::prelude::*;
use serde_json::{Value, json};

use crate::game::*;
use crate::rig::{Rig, column, items};

fn recording_all() -> Rig {
    let mut rig = Rig::new();
    rig.ask(json!({ "ask": "record_why", "on": true }));
    rig
}

fn batches(rig: &mut Rig, system: &str) -> Value {
    let system = rig.system(system)["id"].clone();
    rig.ask(json!({ "ask": "batches", "system": system }))
}

fn latest_batch(rig: &mut Rig, system: &str) -> Value {
    let batch = batches(rig, system)[0]["batch"].clone();
    rig.ask(json!({ "ask": "batch", "batch": batch }))
}

fn sentence(change: &Value) -> String {
    let parts = [&change["author"]["name"], &change["verb"], &change["component"], &change["before"], &change["after"]];
    parts.into_iter().filter_map(Value::as_str).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn history(rig: &mut Rig, entity: Entity<Game>) -> Value {
    rig.ask(json!({ "ask": "history", "context": "Game", "entity": entity }))
}

#[test]
fn a_batch_leads_back_through_each_system_to_the_first_cause() {
    let mut rig = recording_all();
    rig.world.game.add(rig.named("Goblin"), Poisoned);
    rig.frames(5);
    let burial = latest_batch(&mut rig, "bury");
    let cause = &burial["entities"][0]["causes"][0];
    assert_eq!(sentence(cause), "life/die added Dead");
    let death = rig.ask(json!({ "ask": "batch", "batch": cause["author"]["batch"] }));
    assert_eq!(sentence(&death["entities"][0]["causes"][0]), "life/poison replaced Health Health(1) Health(0)");
}

#[test]
fn an_entity_changed_several_times_has_its_first_and_last_cause_and_their_number() {
    let mut rig = recording_all();
    let hero = rig.named("Hero");
    rig.set(hero, "Health", &[], "20").unwrap();
    rig.world.game.replace(hero, Health(19));
    rig.world.game.replace(hero, Health(18));
    rig.frames(1);
    let entry = &latest_batch(&mut rig, "die")["entities"][0];
    assert_eq!(entry["count"], 3);
    assert_eq!(sentence(&entry["causes"][0]), "the inspector replaced Health Health(30) Health(20)");
    assert_eq!(sentence(&entry["causes"][1]), "code outside the systems replaced Health Health(19) Health(18)");
}

#[test]
fn a_change_that_was_cleared_or_undone_by_a_restore_is_no_cause() {
    let undos: [fn(&mut Rig, &ferritas::Snapshot<World>); 2] = [
        |rig, _| rig.systems.clear(&mut rig.world),
        |rig, snapshot| {
            rig.world.restore(snapshot);
            rig.poll();
        },
    ];
    for undo in undos {
        let mut rig = recording_all();
        let (hero, snapshot) = (rig.named("Hero"), rig.world.snapshot());
        rig.world.game.replace(hero, Health(20));
        undo(&mut rig, &snapshot);
        rig.world.game.replace(hero, Health(10));
        rig.frames(1);
        assert_eq!(latest_batch(&mut rig, "die")["entities"][0]["count"], 1);
    }
}

#[test]
fn a_bulk_write_keeps_causes_and_values_only_up_to_the_limits() {
    let mut rig = Rig::new();
    rig.world.game.destroy_all();
    rig.world.game.spawn_batch((0..60_000).map(|number| Position { x: 0.0, y: number as f32 }));
    let sampled =
        |entity: ferritas::EntityRef<'_, Game>| [0.0, 2000.0, 55_000.0].contains(&entity.get::<Position>().unwrap().y);
    let trigger = Matcher::all_of::<Position>().updated().filter(sampled);
    rig.systems.add(Reactive::new(&mut rig.world.game, trigger, |_: &mut World, _| ()).named("sample"));
    rig.ask(json!({ "ask": "record_why", "on": true }));
    rig.frames(1);
    let batch = latest_batch(&mut rig, "sample");
    let causes: Vec<_> = items(&batch["entities"]).iter().map(|entry| sentence(&entry["causes"][0])).collect();
    assert_eq!(causes, ["wander wrote Position Position { x: 1.0, y: 0.0 }", "wander wrote Position", ""]);
}

#[test]
fn a_system_keeps_its_last_64_batches_and_the_first_100_entities_of_each() {
    let mut rig = recording_all();
    for _ in 0..70 {
        rig.world.game.query::<&mut Health>().for_each(|health| health.0 += 1);
        rig.frames(1);
    }
    assert_eq!(column(&batches(&mut rig, "die"), "batch"), (7..=70).rev().collect::<Value>());
    let batch = latest_batch(&mut rig, "die");
    assert_eq!((&batch["size"], items(&batch["entities"]).len()), (&json!(122), 100));
    assert!(rig.try_ask(json!({ "ask": "batch", "batch": 6 })).unwrap_err().contains("is gone"));
}

#[test]
fn a_history_tells_each_change_with_its_author_and_outlasts_the_entity() {
    let mut rig = Rig::new();
    let rat = rig.world.game.spawn(Health(1));
    rig.in_game(json!({ "ask": "record_history", "entity": rat, "on": true }));
    rig.world.game.inbox().add(rat, Poisoned);
    rig.frames(1);
    rig.in_game(json!({ "ask": "remove", "entity": rat, "component": "Sign" }));
    rig.in_game(json!({ "ask": "destroy", "entity": rat }));
    let history = history(&mut rig, rat);
    assert_eq!(history["live"], false);
    assert_eq!(
        items(&history["changes"]).iter().rev().map(sentence).collect::<Vec<_>>(),
        [
            "the inbox added Poisoned",
            "life/poison replaced Health Health(1) Health(0)",
            "life/die added Dead",
            "life/bury added Sign Sign(\"Rest in peace\")",
            "the inspector removed Sign Sign(\"Rest in peace\")",
            "the inspector destroyed it, dropping Health Health(0)",
            "the inspector destroyed it, dropping Poisoned",
            "the inspector destroyed it, dropping Dead",
            "the inspector destroyed it",
        ]
    );
}

#[test]
fn a_history_keeps_300_changes_and_a_ninth_history_ends_the_first() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    rig.in_game(json!({ "ask": "record_history", "entity": hero, "on": true }));
    rig.frames(310);
    let changes = history(&mut rig, hero)["changes"].take();
    assert_eq!(items(&changes).len(), 300);
    assert_eq!(changes[0]["frame"].as_u64().unwrap() - changes[299]["frame"].as_u64().unwrap(), 299);
    for entity in rig.world.game.spawn_batch((0..8).map(Health)) {
        rig.in_game(json!({ "ask": "record_history", "entity": entity, "on": true }));
    }
    assert_eq!(history(&mut rig, hero), Value::Null);
}

#[test]
fn nothing_stays_subscribed_once_a_recording_is_stopped_or_the_inspector_is_dropped() {
    for by_request in [true, false] {
        let mut rig = recording_all();
        let hero = rig.named("Hero");
        rig.in_game(json!({ "ask": "record_history", "entity": hero, "on": true }));
        assert_eq!(rig.world.game.inspect().handler_count(), 6);
        if by_request {
            rig.ask(json!({ "ask": "record_why", "on": false }));
            rig.in_game(json!({ "ask": "record_history", "entity": hero, "on": false }));
        } else {
            drop(rig.inspector);
        }
        assert_eq!(rig.world.game.inspect().handler_count(), 0);
    }
}
