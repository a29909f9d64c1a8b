//! JSON that a person or a tool has been at.

use ferritas::prelude::*;

use crate::support::*;

fn sample_json() -> String {
    let (world, _wounds) = sample();
    json(&world)
}

fn reloaded(bytes: impl AsRef<[u8]>) -> (World, Collector<Game>) {
    let (mut world, wounds) = blank_sample();
    load(&mut world, bytes).unwrap();
    (world, wounds)
}

fn reversed(value: &serde_json::Value) -> String {
    use serde_json::Value::{Array, Object};
    match value {
        Object(entries) => {
            let entries = entries.iter().rev().map(|(key, value)| format!("{key:?}\t:{}", reversed(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(" ,"))
        }
        Array(items) => format!("[ {} ]", items.iter().map(reversed).collect::<Vec<_>>().join("\n,")),
        other => other.to_string(),
    }
}

#[test]
fn encodings_line_ends_white_space_and_key_order_make_no_difference() {
    let text = sample_json();
    let tree: serde_json::Value = serde_json::from_str(&text).unwrap();
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let marked = format!("\u{feff}{text}");
    let variants = [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        marked.into(),
        text.replace('\n', "\r\n").into(),
        format!("\n\t {text}\n\n").into(),
        text.replace('ë', "\\u00eb").replace("Health", "\\u0048ealth").into(),
        tree.to_string().into(),
        format!("{tree:#}").into(),
        reversed(&tree).into(),
    ];
    for variant in variants {
        let (world, _wounds) = reloaded(variant);
        assert_eq!(json(&world), text);
    }
}

#[test]
fn entities_may_come_in_any_order() {
    let mut game = Context::<Game>::new();
    game.spawn_batch((0..70).map(|number| Cargo([number; 9], number.to_string())));
    let mut tree: serde_json::Value = serde_json::from_str(&json(&game)).unwrap();
    tree["contexts"]["Game"]["entities"].as_array_mut().unwrap().reverse();
    assert_eq!(json(&loaded::<Context<Game>>(tree.to_string())), json(&game));
}

#[test]
fn the_handle_of_a_deleted_entity_stays_dead() {
    let text = sample_json();
    let rest: Vec<_> = text.lines().filter(|line| !line.contains("Zoë")).collect();
    let (mut world, mut wounds) = reloaded(rest.join("\n"));
    assert_eq!((world.game.len(), world.game.entity_with::<Badge>(&7)), (3, None));
    assert_eq!(*wounds.drain(&mut world.game), [entity("0v1"), entity("65v1")]);
    assert_eq!(world.game.spawn(Stunned), entity("0v2"));
    let error = world.game.try_destroy(entity("65v1")).unwrap_err().to_string();
    assert!(error.contains("65v1"), "a dead entity has no creation index to go by: {error}");
}

#[test]
fn an_entity_added_without_a_handle_gets_the_one_that_a_spawn_would() {
    let added = r#""entities": [{"name": "new", "components": {"Team": 2, "Health": 4}},"#;
    let (edited, _wounds) = reloaded(edited(&sample_json(), r#""entities": ["#, added));
    let mut expected = sample().0;
    let new = expected.game.spawn((Health(4), Team(2)));
    expected.game.rename(new, "new");
    assert!(edited.diff(&expected).is_empty(), "{}", edited.diff(&expected));
    assert_eq!(edited.game.entities_with::<Team>(&2).count(), 3);
}

#[test]
fn an_entity_added_with_a_handle_and_an_index_keeps_both_and_works_like_any_other() {
    let added = r#""entities": [{"id": "1000v3", "index": 50, "components": {"Health": 4, "Stunned": {}}},"#;
    let (mut world, _wounds) = reloaded(edited(&sample_json(), r#""entities": ["#, added));
    let game = &mut world.game;
    assert_eq!(game.find_by_creation_index(50), Some(entity("1000v3")));
    let neighbour = game.spawn((Health(1), Stunned));
    assert_eq!((neighbour, game.creation_index(neighbour)), (entity("960v1"), Some(51)));
    game.destroy(entity("1000v3"));
    assert_eq!(game.members(&Matcher::all_of::<Stunned>()).len(), 2);
}

#[test]
fn a_save_written_from_scratch_needs_only_its_entities() {
    let entities = r#""entities": [{"components": {"Order": {"Follow": "5v1"}}}, {"id": "5v1", "name": null, "components": {"Boss": 1}}]"#;
    let game: Context<Game> = loaded(game_with(entities));
    assert_eq!(game.unique_entity::<Boss>(), Some(entity("5v1")));
    assert_eq!(game.read::<&Order>().collect::<Vec<_>>(), [&Order::Follow(entity("5v1"))]);
}

#[test]
fn the_layout_of_another_allocator_or_one_that_does_not_fit_is_ignored() {
    let tree: serde_json::Value = serde_json::from_str(&sample_json()).unwrap();
    let shapes =
        serde_json::json!([{"key": "1", "current": 4000000000u32, "others": [1, 1, 9]}, {"key": "1", "current": 1}]);
    let layouts =
        [serde_json::json!({"allocator": 2, "rings": 5}), serde_json::json!({"allocator": 1, "shapes": shapes})];
    for layout in layouts {
        let mut tree = tree.clone();
        tree["contexts"]["Game"]["layout"] = layout;
        let (mut world, _wounds) = reloaded(tree.to_string());
        assert_eq!(world.checksum(), sample().0.checksum());
        world.game.destroy_all();
        assert_eq!(world.game.spawn_batch((0..192).map(Health)).last(), Some(&entity("191v1")));
    }
}
