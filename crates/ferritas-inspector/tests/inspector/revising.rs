//! What typed text and edited JSON do to a value.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ferritas::prelude::*;
use serde_json::{Value, json};

use crate::game::*;
use crate::rig::{Response, Rig, column, items};

const SIGNPOST: &str = "<b>Signpost</b>";

fn pack(rig: &Rig) -> Pack {
    rig.world.game.get::<Pack>(rig.named(SIGNPOST)).unwrap().clone()
}

fn change_pack(rig: &mut Rig, change: impl FnOnce(&mut Pack)) {
    let mut pack = pack(rig);
    change(&mut pack);
    rig.world.game.replace(rig.named(SIGNPOST), pack);
}

#[test]
fn a_number_can_be_typed_as_people_write_it() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    let cases =
        [(".5", 0.5), ("+5", 5.0), ("-.25", -0.25), (" 7. ", 7.0), ("007", 7.0), ("1_000", 1e3), ("−2E1", -20.0)];
    for (text, expected) in cases.into_iter().chain([("inf", f32::INFINITY), ("-∞", f32::NEG_INFINITY), ("0", 0.0)]) {
        rig.type_in(hero, "Position", &["y"], text).unwrap();
        assert_eq!(rig.world.game.get::<Position>(hero).unwrap().y, expected, "{text}");
    }
    for text in ["", ".", "+", "1,5", "1e", "--1", "1e999", "1, \"x\": 2"] {
        assert!(rig.type_in(hero, "Position", &["y"], text).is_err(), "{text}");
    }
}

#[test]
fn the_type_of_a_field_decides_whether_null_is_none_or_a_word() {
    let mut rig = Rig::new();
    let signpost = rig.named(SIGNPOST);
    let cases = [("null", None), ("42", Some("42")), ("null", None), (" on ", Some(" on ")), ("\"a\"", Some("\"a\""))];
    for (text, expected) in cases.into_iter().chain([("\"null\"", Some("null")), ("", Some(""))]) {
        rig.type_in(signpost, "Pack", &["motto"], text).unwrap();
        assert_eq!(pack(&rig).motto.as_deref(), expected);
        assert_eq!(rig.shown(signpost, "Pack")["fields"][2]["text"], text);
    }
    rig.type_in(signpost, "Sign", &[], "null").unwrap();
    assert_eq!(rig.world.game.get::<Sign>(signpost).unwrap().0, "null");
}

#[test]
fn a_field_is_a_handle_by_its_type_and_takes_only_those_of_its_context() {
    let mut rig = Rig::new();
    let hero = rig.named("Hero");
    let fields = rig.shown(hero, "Portrait")["fields"].take();
    assert_eq!(column(&fields, "text"), json!(["0v1", "0v1", "0v1"]));
    assert_eq!(column(&fields, "home"), json!(["Game", "Ui", null]));
    rig.type_in(hero, "Portrait", &["widget"], "null").unwrap();
    let message = rig.type_in(hero, "Portrait", &["widget"], "Game#5v1").unwrap_err();
    assert_eq!(message, "this field takes an entity of Ui, not of Game.");
    for (field, text) in [("of", "Game#5v1"), ("widget", "Ui#6v1"), ("caption", "Game#7v1")] {
        rig.type_in(hero, "Portrait", &[field], text).unwrap();
    }
    assert_eq!(column(&rig.shown(hero, "Portrait")["fields"], "text"), json!(["5v1", "6v1", "Game#7v1"]));
}

#[test]
fn what_plain_json_cannot_hold_survives_an_edit_beside_it() {
    let mut rig = Rig::new();
    let goblin = rig.named("Goblin");
    rig.type_in(goblin, "Sight", &["angle"], "45").unwrap();
    rig.type_in(goblin, "Sight", &["seen", "[0,1]"], "door").unwrap();
    let seen = [((0, 1), "door".to_owned())].into();
    assert_eq!(rig.world.game.get(goblin), Some(&Sight { range: f32::INFINITY, angle: 45.0, seen, door: Some(None) }));
}

/// Edits the JSON of a pack with `items`, while the game changes them to `meanwhile`.
fn merged(items: &[&str], edited: &[&str], meanwhile: &[&str]) -> Result<Vec<String>, String> {
    let mut rig = Rig::new();
    let (signpost, owned) = (rig.named(SIGNPOST), |items: &[&str]| items.iter().map(|&item| item.into()).collect());
    change_pack(&mut rig, |pack| pack.items = owned(items));
    let from = rig.shown(signpost, "Pack")["json"].take();
    let mut to: Value = serde_json::from_str(from.as_str().unwrap()).unwrap();
    to["items"] = json!(edited);
    to["keys"] = json!({ "brass": 2, "bone": 3, "gold": 7 });
    change_pack(&mut rig, |pack| {
        (pack.items, pack.age) = (owned(meanwhile), 9);
        pack.keys.extend([("brass".into(), 5), ("glass".into(), 6)]);
    });
    rig.revise(signpost, "Pack", json!({ "by": "difference", "from": from, "to": to.to_string() }))?;
    let Pack { items, age, keys, .. } = pack(&rig);
    assert_eq!((age, json!(keys)), (9, json!({ "brass": 5, "bone": 3, "gold": 7, "glass": 6 })));
    Ok(items)
}

#[test]
fn an_edit_of_the_json_writes_only_what_differs() {
    let cases: [[&[&str]; 3]; 6] = [
        [&["a", "b", "c", "new"], &["A", "B"], &["A", "B", "new"]],
        [&["a", "new", "c"], &["A", "B", "C"], &["A", "new", "C"]],
        [&["new", "a", "b", "c"], &["A", "B", "C"], &["new", "A", "B", "C"]],
        [&["a", "c"], &["A", "B", "C"], &["A", "C"]],
        [&["one", "b", "c", "two"], &["A", "B", "C"], &["one", "B", "C", "two"]],
        [&["a", "b", "c"], &[], &[]],
    ];
    for [edited, meanwhile, expected] in cases {
        assert_eq!(merged(&["a", "b", "c"], edited, meanwhile).unwrap(), expected);
    }
    assert!(merged(&["a", "b"], &["a", "new"], &["b"]).unwrap_err().contains("may have moved"));
}

#[test]
fn an_edit_inside_a_variant_that_the_game_has_left_is_refused() {
    let mut rig = Rig::new();
    let [from, to] = [2, 5].map(|turns| json!({ "Angry": { "at": "0v1", "turns": turns } }).to_string());
    let refusal = rig.revise(rig.named("Hero"), "Mood", json!({ "by": "difference", "from": from, "to": to }));
    assert!(refusal.unwrap_err().contains("has replaced the part"));
}

#[test]
fn json_that_is_broken_or_nested_without_end_is_refused() {
    let mut rig = Rig::new();
    let (hero, deep) = (rig.named("Hero"), "[".repeat(10_000) + &"]".repeat(10_000));
    for (from, to) in [("30", "{"), ("30", &*deep), (&*deep, "[]")] {
        assert!(rig.revise(hero, "Health", json!({ "by": "difference", "from": from, "to": to })).is_err());
    }
    assert_eq!(rig.world.game.get::<Health>(hero).unwrap().0, 30);
}

#[test]
fn a_value_says_whether_an_edit_would_reset_a_skipped_field() {
    let mut rig = Rig::new();
    for (entity, component, expected) in
        [("Goblin", "Route", Some(true)), (SIGNPOST, "Pack", Some(false)), ("Hero", "Portrait", None)]
    {
        assert_eq!(rig.shown(rig.named(entity), component)["resets"], json!(expected), "{component}");
    }
}

#[test]
fn every_editable_component_has_a_blank_value_that_can_be_added() {
    let mut rig = Rig::new();
    let (entity, types) = (rig.world.game.spawn(()), rig.in_game(json!({ "ask": "components" })));
    // A parent must be filled in, since a link to no entity is refused.
    let editable = items(&types).iter().filter(|entry| entry["kind"] == "editable" && entry["hierarchy"] == false);
    for name in editable.map(|entry| &entry["name"]) {
        let blank = rig.in_game(json!({ "ask": "blank", "component": name }));
        rig.in_game(json!({ "ask": "add", "entity": entity, "component": name, "json": blank }));
    }
    let quest = rig.world.game.get::<Quest>(entity).unwrap();
    assert_eq!((&*quest.title, quest.giver, quest.level.get()), ("", Entity::DANGLING, 1));
}

#[test]
fn a_state_field_is_shown_edited_and_put_back() {
    let mut rig = Rig::new();
    assert_eq!(column(&rig.ask(json!({ "ask": "state" }))[0]["fields"], "text"), json!(["2.5", "false"]));
    let revise = |field, text| json!({ "ask": "revise_state", "field": field, "revision": { "by": "text", "path": ["wind"], "text": text } });
    assert!(rig.try_ask(revise("weather", "much")).unwrap_err().contains("much"));
    assert!(rig.try_ask(revise("climate", "1")).unwrap_err().contains("no state field called `climate`"));
    rig.ask(revise("weather", "9"));
    assert_eq!(rig.world.weather, Weather { wind: 9.0, raining: false });
    rig.world.weather.raining = true;
    rig.undo().unwrap();
    assert_eq!(rig.world.weather, Weather { wind: 2.5, raining: true });
}

#[test]
fn a_huge_value_is_not_gone_through_to_its_end() {
    static SERIALIZED: AtomicUsize = AtomicUsize::new(0);

    #[derive(Clone, serde::Deserialize)]
    struct Counted;

    impl serde::Serialize for Counted {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_u64(SERIALIZED.fetch_add(1, Relaxed) as u64)
        }
    }

    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Terrain(Option<Vec<Counted>>);
    context!(Land: Terrain);

    let (rig, mut land) = (Rig::new(), Context::<Land>::new());
    let request = json!({ "ask": "entity", "entity": land.spawn(Terrain(Some(vec![Counted; 1_000_000]))) });
    let stream = rig.post(&json!({ "ask": "in_context", "context": "Land", "request": request }).to_string());
    let reader = std::thread::spawn(|| Response::read(stream));
    let (mut inspector, mut systems) = (rig.inspector, Feature::new("land"));
    while !reader.is_finished() {
        _ = inspector.poll(&mut systems, &mut land);
        std::thread::yield_now();
    }
    assert!(reader.join().unwrap().body.contains(r#""json":null"#));
    assert!(SERIALIZED.load(Relaxed) < 50_000);
}
