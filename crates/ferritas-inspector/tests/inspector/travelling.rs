use ferritas::prelude::*;
use ferritas::save::Persist;
use ferritas_inspector::Options;
use serde_json::{Value, json};

use crate::game::*;
use crate::rig::{Rig, column, items};

fn seek(rig: &mut Rig, frame: u64) -> Value {
    rig.ask(json!({ "ask": "seek", "frame": frame }))
}

fn health(rig: &Rig, entity: Entity<Game>) -> i32 {
    rig.world.game.get::<Health>(entity).unwrap().0
}

#[test]
fn a_seek_pauses_the_game_at_that_frame_and_it_resumes_from_there() {
    let mut rig = Rig::new().with_timeline(8);
    let checksums: Vec<_> = (0..10).map(|_| (rig.world.checksum(), rig.frames(1)).0).collect();
    for (wanted, reached) in [(7, 7), (0, 2), (9, 9), (4, 4)] {
        assert_eq!(seek(&mut rig, wanted)["frame"], reached);
        assert_eq!((rig.world.checksum(), rig.poll()), (checksums[reached], false));
    }
    let status = rig.status();
    assert_eq!(json!([status["frame"], status["timeline"]["first"], status["timeline"]["last"]]), json!([4, 2, 10]));
    rig.pause(false);
    rig.frames(1);
    assert_eq!((rig.world.checksum(), &seek(&mut rig, u64::MAX)["frame"]), (checksums[5], &json!(5)));
}

#[test]
fn a_game_without_a_timeline_says_so() {
    let mut rig = Rig::new();
    assert_eq!(rig.status()["timeline"], Value::Null);
    let answers = [
        rig.try_ask(json!({ "ask": "seek", "frame": 0 })),
        rig.try_in_game(json!({ "ask": "changes", "skip": 0 })),
        rig.try_in_game(json!({ "ask": "past", "entity": "0v1" })),
    ];
    assert!(answers.into_iter().all(|answer| answer.unwrap_err().starts_with("the game has no timeline")));
    assert!(rig.poll());
}

#[test]
fn a_game_that_could_not_have_a_timeline_can_still_be_inspected() {
    #[derive(Component)]
    struct Socket(#[expect(dead_code, reason = "it only lacks `Clone`")] u8);
    context!(Server: Socket);

    let mut inspector = Options::new().silent().start().unwrap();
    assert!(inspector.poll(&mut Feature::new("server"), &mut Context::<Server>::new()));
}

#[test]
fn a_frame_lists_its_changes_with_old_and_new_values() {
    let mut rig = Rig::new().with_timeline(9);
    let (hero, goblin) = (rig.named("Hero"), rig.named("Goblin"));
    rig.world.game.replace(goblin, Health(0));
    rig.world.game.replace(hero, Health(30));
    rig.world.game.remove::<Mood>(hero);
    rig.world.game.rename(hero, "Coward");
    rig.frames(2);
    seek(&mut rig, 1);
    let rows = rig.in_game(json!({ "ask": "changes", "skip": 0 }))["rows"].take();
    let row = |entity: Entity<Game>| items(&rows).iter().find(|row| row["handle"] == json!(entity)).unwrap();
    let moved = json!(["Position", "Position { x: 0.0, y: 0.0 }", "Position { x: 1.0, y: 0.0 }"]);
    assert_eq!(row(hero)["components"], json!([moved, ["Mood", "Calm", null]]));
    assert_eq!(row(hero)["names"], json!(["Hero", "Coward"]));
    let buried =
        json!([["Health", "Health(3)", "Health(0)"], ["Sign", null, "Sign(\"Rest in peace\")"], ["Dead", null, ""]]);
    assert_eq!((&row(goblin)["components"], items(&rows).len()), (&buried, 3));
    let hurt = rig.in_game(json!({ "ask": "changes", "component": "Health", "skip": 0 }));
    assert_eq!(column(&hurt["rows"], "handle"), json!([goblin]));
}

#[test]
fn long_values_are_shown_from_where_they_differ() {
    let mut rig = Rig::new().with_timeline(9);
    let signpost = rig.named("<b>Signpost</b>");
    rig.world.game.modify(signpost, |pack: &mut Pack| pack.items = vec!["a, \"b\"".repeat(30)]);
    rig.frames(2);
    rig.pause(true);
    let past = rig.in_game(json!({ "ask": "past", "entity": signpost }));
    assert_eq!(past["rows"][0]["components"], json!([["Pack", "… age: 1 }", "… age: 2 }"]]));
}

#[test]
fn the_pages_of_a_frame_have_each_changed_entity_once_whether_or_not_the_game_runs() {
    let mut rig = Rig::new().with_timeline(9);
    let crowd = rig.world.game.spawn_batch((0..600).map(|_| Health(5)));
    rig.frames(1);
    crowd
        .iter()
        .zip([4, 5, 5].into_iter().cycle())
        .for_each(|(&it, health)| rig.world.game.replace(it, Health(health)));
    rig.frames(1);
    for paused in [false, true] {
        rig.pause(paused);
        let (mut listed, mut skip) = (Vec::new(), json!(0));
        while !skip.is_null() {
            let mut page = rig.in_game(json!({ "ask": "changes", "component": "Health", "skip": skip }));
            listed.extend_from_slice(items(&column(&page["rows"], "handle")));
            skip = page["next"].take();
        }
        let mut expected: Vec<_> = crowd.iter().step_by(3).collect();
        expected.sort_by_key(|entity| entity.to_bits());
        assert_eq!(json!(listed), json!(expected));
    }
}

#[test]
fn the_past_of_a_dead_entity_is_there_without_a_recording_and_has_the_frames_ahead() {
    let mut rig = Rig::new().with_timeline(99);
    let hero = rig.named("Hero");
    rig.frames(4);
    rig.world.game.replace(hero, Health(20));
    rig.frames(35);
    rig.world.game.destroy(hero);
    rig.frames(2);
    for frame in [41, 2] {
        seek(&mut rig, frame);
        let past = rig.in_game(json!({ "ask": "past", "entity": hero, "component": "Health" }));
        assert_eq!((column(&past["rows"], "frame"), &past["next"]), (json!([40, 5]), &Value::Null));
        assert_eq!(column(&past["rows"], "alive"), json!([[true, false], [true, true]]));
        assert_eq!(past["rows"][1]["components"], json!([["Health", "Health(30)", "Health(20)"]]));
        assert_eq!(rig.in_game(json!({ "ask": "past", "entity": hero }))["next"], 10);
        let earlier = rig.in_game(json!({ "ask": "past", "entity": hero, "until": 10 }));
        assert_eq!(column(&earlier["rows"], "frame"), json!((1..=10).rev().collect::<Vec<_>>()));
    }
}

#[test]
fn undo_brings_back_a_cascade_under_its_handles_and_keeps_the_earlier_edits_of_that_moment() {
    let mut rig = Rig::new().with_timeline(9);
    rig.frames(2);
    let (queen, mut checksums) = (rig.named("Queen"), vec![rig.world.checksum()]);
    let nest = rig.in_game(json!({ "ask": "spawn", "prefab": "nest" }));
    checksums.push(rig.world.checksum());
    rig.in_game(json!({ "ask": "add", "entity": nest, "component": "ChildOf", "json": json!(queen).to_string() }));
    checksums.push(rig.world.checksum());
    rig.in_game(json!({ "ask": "destroy", "entity": queen }));
    rig.frames(3);
    assert_eq!((rig.world.game.len(), &rig.status()["undo"]["frame"]), (119, &json!(2)));
    while let Some(checksum) = checksums.pop() {
        assert_eq!(rig.undo(), Ok(Value::Null));
        assert_eq!((rig.world.checksum(), rig.poll()), (checksum, false));
    }
    assert_eq!(rig.status()["undo"], Value::Null);
}

#[test]
fn an_edit_that_the_timeline_cannot_reach_or_does_not_hold_is_undone_by_its_opposite() {
    let mut rig = Rig::new().with_timeline(2);
    let (hero, goblin) = (rig.named("Hero"), rig.named("Goblin"));
    rig.set(hero, "Health", &[], "9").unwrap();
    rig.frames(5);
    rig.undo().unwrap();
    assert_eq!((health(&rig, hero), &rig.status()["frame"]), (30, &json!(5)));
    // Going back to frame 5 would take that undo back too.
    rig.set(goblin, "Health", &[], "9").unwrap();
    rig.undo().unwrap();
    assert_eq!((health(&rig, hero), health(&rig, goblin)), (30, 3));

    rig.frames(1);
    let request = json!({ "ask": "remove", "entity": "0v1", "component": "Texture" });
    rig.ask(json!({ "ask": "in_context", "context": "Ui", "request": request }));
    assert!(rig.undo().unwrap_err().contains("its value was not kept"));
}

#[test]
fn more_edits_at_one_frame_than_the_list_keeps_are_not_lost_by_an_undo() {
    let mut rig = Rig::new().with_timeline(2);
    (0..102).for_each(|_| _ = rig.in_game(json!({ "ask": "create" })));
    rig.undo().unwrap();
    assert_eq!(rig.world.game.len(), 123 + 101);
}

#[test]
fn a_seek_tells_of_the_edits_that_it_discards_and_ends_the_recordings() {
    let mut rig = Rig::new().with_timeline(9);
    let hero = rig.named("Hero");
    for value in ["8", "9"] {
        rig.frames(2);
        rig.set(hero, "Health", &[], value).unwrap();
    }
    rig.ask(json!({ "ask": "record_why", "on": true }));
    assert_eq!(seek(&mut rig, 3)["discarded"], 1);
    let status = rig.status();
    assert_eq!((health(&rig, hero), json!([status["undo"]["frame"], status["recordings"]])), (8, json!([2, 0])));
    seek(&mut rig, 2);
    assert_eq!((health(&rig, hero), &rig.status()["undo"]), (30, &Value::Null));
}
