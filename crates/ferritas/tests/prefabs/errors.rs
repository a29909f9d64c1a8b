//! What a load says about a mistake.

use ferritas::prefab::{ErrorKind, Prefabs};

use crate::support::*;

/// Checks the refusal of the sample file with one change, which is on the line that the error must name.
#[track_caller]
fn assert_refused(right: &str, wrong: &str, kind: ErrorKind, expected: &str) {
    let line = UNITS.lines().position(|line| line.contains(right)).unwrap() + 1;
    let error = refusal(&UNITS.replacen(right, wrong, 1));
    assert_eq!((error.kind(), error.file(), error.line()), (kind, Some("test.json5"), Some(line)), "{error}");
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn an_error_names_file_line_prefab_component_and_the_nearest_name() {
    let error = refusal(&UNITS.replace("max: 50", "mxa: 50"));
    let expected =
        "cannot load test.json5: line 14, column 15, `tank`, Health: there is no field `mxa`. Did you mean `max`?";
    assert_eq!((error.to_string().as_str(), error.component()), (expected, Some("Health")));
}

#[test]
fn every_kind_of_misspelt_name_gets_the_nearest_right_one() {
    assert_refused("Speed", "speed", ErrorKind::UnknownComponent, "Did you mean `Speed`?");
    assert_refused("extends", "extend", ErrorKind::UnknownComponent, "Did you mean `extends`?");
    assert_refused("\"unit\"", "\"uint\"", ErrorKind::UnknownPrefab, "Did you mean `unit`?");
    assert_refused("\"gun\"", "\"gnu\"", ErrorKind::UnknownPrefab, "Did you mean `gun`?");
    assert_refused("\"Wait\"", "\"Wiat\"", ErrorKind::InvalidValue, "Did you mean `Wait`?");
    assert_refused("/barrel", "/barel", ErrorKind::UnknownPart, "Did you mean `barrel`?");
    assert_refused("Speed: 1.5", "remove: ['Ordre']", ErrorKind::UnknownComponent, "Did you mean `Order`?");
    assert_refused("radio: { Frozen: {} }", "turet: null", ErrorKind::UnknownPart, "Did you mean `turret`?");
}

#[test]
fn a_misspelt_field_is_found_even_where_serde_would_skip_it() {
    let armour = "Armour: { front: { thickness: 1, slop: 2 }, against: {}, spares: [] }";
    assert_refused("Speed: 1.5", armour, ErrorKind::UnknownField, "Did you mean `slope`?");
    assert_refused("\"Wait\"", "{ Patrol: { x: 1, z: 2 } }", ErrorKind::UnknownField, "no field `z`");
    assert_refused("damage: 3", "damage: 3, damge: 4", ErrorKind::UnknownField, "Did you mean `damage`?");
    assert_refused("Speed: 1.5", "Shape: { radius: 1, height: 2 }", ErrorKind::UnknownField, "no field `height`");
}

#[test]
fn a_field_that_is_read_but_not_written_back_is_not_taken_for_a_misspelt_one() {
    let weapon = spawned::<Weapon>("{ it: { Weapon: { type: 'Gun', damage: 1, shells: [] } } }");
    assert_eq!(weapon, Weapon::Gun { damage: 1, shells: vec![] });
}

#[test]
fn a_wrong_value_is_named_where_it_stands() {
    assert_refused("1.5", "'fast'", ErrorKind::InvalidValue, "Speed: expected f32, but found string \"fast\".");
    assert_refused("max: 50", "max: -1", ErrorKind::InvalidValue, "column 20");
    assert_refused("now: 10, ", "", ErrorKind::InvalidValue, "missing field `now`");
    assert_refused("\"Wait\"", "'Follow'", ErrorKind::InvalidValue, "has data");
    assert_refused("x: 2", "x: 2.5", ErrorKind::InvalidValue, "`map/entities[2]`, Position");
    assert_refused("\"@\"", "'0v1'", ErrorKind::UnknownPart, "`tank/turret`, Order: `0v1` is not a part");
    assert_refused("Speed: 1.5", "Socket: 1", ErrorKind::Unsupported, "Derive `Serialize` and `Deserialize`");
}

#[test]
fn a_file_that_is_not_laid_out_as_prefabs_says_how_it_should_be() {
    assert_refused("\"unit\"", "['unit']", ErrorKind::Malformed, "the name of one prefab");
    assert_refused("Speed: 1.5", "Life: {}", ErrorKind::Malformed, "named twice");
    assert_refused("Speed: 1.5", "components: {}", ErrorKind::UnknownComponent, "directly in the prefab");
    assert_refused("radio:", "'a/b':", ErrorKind::Malformed, "`/`");
    assert_refused("Position: { x: 2 }", "part: 'flag'", ErrorKind::Malformed, "two parts have this name");
    assert_eq!(refusal("[]").kind(), ErrorKind::Malformed);
}

#[test]
fn a_circle_is_spelt_out() {
    let error = refusal("{ a: { extends: 'b' },\n b: { extends: 'c' },\n c: { extends: 'b' } }");
    assert_eq!((error.kind(), error.line()), (ErrorKind::Cycle, Some(3)));
    assert!(error.to_string().ends_with("b → c → b."), "{error}");
    assert_eq!(refusal("{ a: { children: [{ extends: 'a' }] } }").kind(), ErrorKind::Cycle);
}

#[test]
fn children_without_a_relation_say_how_to_name_one() {
    let error = Prefabs::<Game>::new().load_bytes("units", UNITS).unwrap_err();
    assert!(error.kind() == ErrorKind::NoRelation && error.to_string().contains("with_children"), "{error}");
}

#[test]
fn an_error_shortens_a_huge_name_and_escapes_control_characters() {
    let error = refusal(&format!("{{ it: {{ '\\u001b{}': 1 }} }}", "x".repeat(100_000))).to_string();
    assert!(error.len() < 1000 && !error.contains('\u{1b}'), "{error}");
}
