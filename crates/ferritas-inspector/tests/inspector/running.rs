use ferritas::prelude::*;
use ferritas::save::Persist;
use serde_json::{Value, json};

use crate::game::{self, *};
use crate::rig::{Rig, column, items, readings};

#[test]
fn a_paused_game_gets_one_frame_for_each_step() {
    let mut rig = Rig::new();
    rig.ask(json!({ "ask": "pause", "paused": true }));
    let before = rig.frames_granted;
    rig.ask(json!({ "ask": "step" }));
    rig.ask(json!({ "ask": "step" }));
    assert_eq!(rig.ask(json!({ "ask": "status" }))["frame"], before + 2);
    assert_eq!(rig.frames_granted, before + 2);
    rig.ask(json!({ "ask": "pause", "paused": false }));
    assert!(rig.poll());
}

#[test]
fn a_browser_that_vanishes_ends_its_pause_and_its_recordings() {
    let mut rig = Rig::new();
    rig.ask(json!({ "ask": "record_why", "on": true }));
    rig.stay_away();
    assert_eq!(rig.world.game.inspect().handler_count(), 0);
}

#[test]
fn the_tree_has_each_system_with_its_depth_trigger_and_times() {
    let mut rig = Rig::new();
    rig.frames(1);
    let tree = rig.ask(json!({ "ask": "systems" }))["systems"].take();
    assert_eq!(column(&tree, "name"), json!(["wander", "life", "poison", "die", "bury"]));
    assert_eq!(column(&tree, "depth"), json!([0, 0, 1, 1, 1]));
    assert_eq!(tree[3]["triggers"], json!([{ "context": "Game", "text": "all(Health) updated" }]));
    assert!(tree[0]["timings"].as_object().unwrap().keys().eq(["cleanup", "execute", "initialize"]));
    rig.ask(json!({ "ask": "reset_timings" }));
    assert_eq!(rig.system("wander")["timings"], json!({}));
}

#[test]
fn a_system_that_is_switched_off_does_not_run() {
    let mut rig = Rig::new();
    let wander = rig.system("wander")["id"].clone();
    for (on, x) in [(false, 0.0), (true, 2.0)] {
        rig.ask(json!({ "ask": "switch_system", "system": wander, "on": on }));
        rig.frames(2);
        assert_eq!(rig.world.game.get::<Position>(rig.named("Hero")).unwrap().x, x);
    }
    rig.systems.remove("wander");
    assert!(rig.try_ask(json!({ "ask": "switch_system", "system": wander, "on": false })).is_err());
}

#[test]
fn a_frame_lists_the_systems_that_ran_in_it_and_no_others() {
    let mut rig = Rig::new();
    let ids = ["wander", "poison", "die", "bury"].map(|name| rig.system(name)["id"].clone());
    rig.frames(1);
    rig.ask(json!({ "ask": "switch_system", "system": ids[0], "on": false }));
    rig.frames(1);
    let frames = rig.ask(json!({ "ask": "frames" }));
    let ran = |frame: &Value| ids.each_ref().map(|id| items(&frame[2]).iter().any(|timed| timed[0] == *id));
    // The rig's polls grant frames that it does not run.
    let ran: Vec<_> = items(&frames).iter().map(ran).filter(|ran| ran.contains(&true)).collect();
    assert_eq!(ran, [[true; 4], [false, true, true, true]]);
}

/// Turns entities into others in the order of its batches, so that any change of order shows in the state.
fn add_churn(world: &mut World, systems: &mut Feature<World>) {
    let trigger = Matcher::all_of::<Dead>().entered().or(Matcher::all_of::<(Position, Health)>().updated());
    systems.add(Reactive::new(&mut world.game, trigger, |game: &mut Context<Game>, batch| {
        for (number, entity) in batch.iter().enumerate().filter(|(number, _)| number % 3 == 1) {
            _ = game.try_destroy(entity);
            game.spawn((Health(number as i32 % 5), Position { x: 0.0, y: number as f32 }, Poisoned));
        }
    }));
    world.game.spawn_batch((0..200).map(|number| (Health(number % 7), Position { x: 0.0, y: 0.0 }, Poisoned)));
}

#[test]
fn watching_everything_changes_no_checksum_handle_or_order() {
    let (mut rig, (mut world, mut systems)) = (Rig::new().with_timeline(5), game::new());
    add_churn(&mut rig.world, &mut rig.systems);
    add_churn(&mut world, &mut systems);
    let outcome = |world: &World| {
        let groups = world.game.groups().len();
        (world.checksum(), world.game.entities().collect::<Vec<_>>(), groups)
    };
    for frame in 0..12 {
        let entity = rig.world.game.entities().nth(130 + frame);
        rig.ask(json!({ "ask": "record_why", "on": frame % 5 != 4 }));
        rig.ask(json!({ "ask": "systems" }));
        rig.in_game(json!({ "ask": "record_history", "entity": entity, "on": true }));
        rig.in_game(json!({ "ask": "entity", "entity": entity }));
        rig.in_game(json!({ "ask": "entities", "matcher": "Health !Dead", "page": frame }));
        rig.in_game(json!({ "ask": "find", "index": "200" }));
        rig.in_game(json!({ "ask": "overview" }));
        for ask in ["frames", "recordings", "state"] {
            rig.ask(json!({ "ask": ask }));
        }
        for named in ["Hero", "Goblin", "<b>Signpost</b>"] {
            rig.in_game(json!({ "ask": "entity", "entity": rig.world.game.find_by_name(named).or(entity) }));
        }
        readings(entity.unwrap()).into_iter().for_each(|request| _ = rig.ask(request));
        rig.in_game(json!({ "ask": "blank", "component": "Quest" }));
        rig.in_game(json!({ "ask": "retained", "page": 0 }));
        rig.in_game(json!({ "ask": "pending", "collector": 2, "page": 0 }));
        rig.frames(1);
        let before = outcome(&world);
        systems.tick(&mut world);
        assert_ne!(outcome(&world).1, before.1);
        assert_eq!(outcome(&rig.world), outcome(&world), "frame {frame}");
    }
}

#[test]
fn a_member_of_a_stage_has_its_wave_and_what_it_waits_for() {
    let mut rig = Rig::new();
    rig.systems.add(game::ambush());
    rig.frames(1);
    let places = ["wander", "taunt", "look_round", "echo"]
        .map(|name| rig.system(name))
        .map(|it| json!([it["wave"], it["wait"]]));
    assert_eq!(
        json!(places),
        json!([[null, null], [0, null], [0, null], [1, "waits for taunt, which sends to shouts"]])
    );
}

#[test]
fn messages_are_listed_newest_first_with_their_handles_and_who_has_yet_to_read_them() {
    let mut rig = Rig::new();
    let shout = |words: &str| game::Shout { by: Entity::from_bits(1 << 32 | 7).unwrap(), words: words.to_owned() };
    rig.world.shouts.send(shout("3v1"));
    rig.world.shouts.read("echo");
    rig.world.shouts.send(shout("Halt"));
    let kept = rig.ask(json!({ "ask": "messages" }))[0]["kept"].take();
    assert_eq!(kept["readers"], json!([{ "name": "echo", "unread": 1 }]));
    let expected = json!([
        { "number": "1", "text": r#"{"by":Game#7v1,"words":"Halt"}"#, "waiting": ["echo"] },
        { "number": "0", "text": r#"{"by":Game#7v1,"words":"3v1"}"#, "waiting": [] },
    ]);
    assert_eq!(kept["latest"], expected);
    rig.world.shouts.extend((0..100_000).map(|_| shout("")));
    assert_eq!(rig.ask(json!({ "ask": "messages" })), json!([{ "name": "shouts", "serde": true, "kept": null }]));
}
