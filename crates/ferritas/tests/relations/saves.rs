use ferritas::save::{self, Format, Options};

use crate::support::*;

fn json(game: &Context<Game>) -> String {
    String::from_utf8(Options::new().format(Format::Json).to_bytes(game).unwrap()).unwrap()
}

fn load(save: impl AsRef<[u8]>) -> Result<Context<Game>, save::Error> {
    let mut game = Context::new();
    Options::new().load_bytes(&mut game, save.as_ref()).map(|()| game)
}

/// `save` with the first `old` in it replaced.
fn edited(save: &str, old: &str, new: &str) -> String {
    let dense: String = save.split_whitespace().collect();
    assert!(dense.contains(old), "{dense}");
    dense.replacen(old, new, 1)
}

#[test]
fn a_save_keeps_every_link_and_its_order() {
    let (mut game, root, [a, b, c]) = family();
    ChildOf::move_before(&mut game, root, c, Some(b));
    [c, a].into_iter().for_each(|member| game.add(member, MemberOf(vec![root, b, root])));
    let shooter = game.create();
    game.add(a, FiredBy(shooter, 1));
    game.destroy(shooter);
    for format in [Format::Json, Format::Binary] {
        let mut loaded = load(Options::new().format(format).to_bytes(&game).unwrap()).unwrap();
        assert_eq!((children(&loaded, root), sources::<MemberOf>(&loaded, b)), (vec![a, c, b], vec![c, a]));
        assert_eq!(loaded.checksum(), game.checksum());
        loaded.destroy(root);
        assert!(loaded.is_empty());
    }
}

#[test]
fn the_order_counts_in_checksums_and_diffs_but_the_way_to_it_does_not() {
    let [(mut game, root, [a, b]), (same, ..)] = [family(), family()];
    ChildOf::move_before(&mut game, root, a, None);
    assert_ne!(game.checksum(), same.checksum());
    assert_eq!(
        game.diff(&same).to_string(),
        format!(
            "Game entity {a}, ChildOf: place among the sources of {root}: after {b} != first\n\
             Game entity {b}, ChildOf: place among the sources of {root}: first != after {a}"
        )
    );
    game.remove::<ChildOf>(b);
    game.add(b, ChildOf(root));
    assert_eq!(game.checksum(), same.checksum());
    assert!(game.diff(&same).is_empty() && !json(&game).contains("order"));
}

#[test]
fn a_link_that_is_edited_by_hand_needs_no_change_to_the_order() {
    let (mut game, root, [a, b, c]) = family();
    ChildOf::move_before(&mut game, root, c, Some(a));
    let moved = load(edited(&json(&game), &format!(r#""ChildOf":"{root}""#), &format!(r#""ChildOf":"{b}""#))).unwrap();
    assert_eq!((children(&moved, root), children(&moved, b)), (vec![c, b], vec![a]));

    let entry = format!(r#""entities":[{{"components":{{"ChildOf":"{root}"}}}},"#);
    let added = load(edited(&json(&game), r#""entities":["#, &entry)).unwrap();
    assert_eq!(children(&added, root)[..3], [c, a, b]);
    assert_eq!(children(&added, root).len(), 4);
}

#[test]
fn a_save_with_a_dead_target_or_a_cycle_is_refused() {
    let (mut game, root, [child]) = family();
    let grandchild = game.spawn(ChildOf(child));
    let with_parent = |parent: &str| {
        load(edited(&json(&game), &format!(r#""ChildOf":"{root}""#), &format!(r#""ChildOf":"{parent}""#))).unwrap_err()
    };
    for (error, reason) in [
        (with_parent("9v1"), "its target 9v1 is not in the save"),
        (with_parent(&grandchild.to_string()), "the relation is acyclic, and the entity is its own ancestor"),
    ] {
        assert_eq!((error.kind(), error.component()), (save::ErrorKind::InvalidValue, Some("ChildOf")));
        assert!(error.to_string().contains(&format!("{child}, ChildOf: {reason}")), "{error}");
    }
}

#[test]
fn a_component_that_becomes_a_relation_loads_from_older_saves() {
    mod old {
        #[derive(ferritas::Component, Clone, serde::Serialize, serde::Deserialize)]
        pub struct ChildOf(pub ferritas::Entity<Game>);
        ferritas::context!(pub Game: ChildOf);
    }
    let mut game = Context::<old::Game>::new();
    let root = game.create();
    let old_children = game.spawn_batch([old::ChildOf(root), old::ChildOf(root)]);
    let loaded = load(Options::new().to_bytes(&game).unwrap()).unwrap();
    let children = children(&loaded, Entity::from_bits(root.to_bits()).unwrap());
    assert!(children.into_iter().map(Entity::to_bits).eq(old_children.into_iter().map(Entity::to_bits)));
}
