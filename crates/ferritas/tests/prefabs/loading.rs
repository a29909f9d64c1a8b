//! Files, folders, loading again, and the checksum.

use std::fs;

use ferritas::prefab::ErrorKind;
use ferritas::prelude::*;

use crate::support::*;

#[test]
fn loading_again_changes_later_spawns_also_of_other_files_and_leaves_entities_alone() {
    let (mut game, mut prefabs) = (Context::new(), loaded("{ a: { Speed: 1 }, gone: {} }"));
    prefabs.load_bytes("more", "{ b: { extends: 'a' }, c: { extends: 'b' } }").unwrap();
    let (before, earlier_prefabs) = (prefabs.spawn(&mut game, "c"), prefabs.clone());
    prefabs.load_bytes("test.json5", "{ a: { Speed: 2 } }").unwrap();
    let after = prefabs.spawn(&mut game, "c");
    assert_eq!([before, after].map(|entity| game.get(entity)), [Some(&Speed(1.0)), Some(&Speed(2.0))]);
    assert_eq!(prefabs.names().collect::<Vec<_>>(), ["a", "b", "c"]);
    assert_eq!(earlier_prefabs.component("c"), Some(&Speed(1.0)));
}

#[test]
fn a_failed_load_changes_nothing_and_blames_the_file_with_the_fault() {
    let mut prefabs = loaded("{ a: { Health: { now: 1, max: 2 } } }");
    prefabs.load_bytes("more", "{\n b: { extends: 'a', Health: { max: 3 } } }").unwrap();
    let checksum = prefabs.checksum();
    for (text, kind) in [("{ a: {}, new: {} }", ErrorKind::InvalidValue), ("{}", ErrorKind::UnknownPrefab)] {
        let error = prefabs.load_bytes("test.json5", text).unwrap_err();
        assert_eq!((error.kind(), error.file(), error.line()), (kind, Some("more"), Some(2)), "{error}");
    }
    assert_eq!(prefabs.load_bytes("test.json5", "{ a: { extends: 'b' } }").unwrap_err().kind(), ErrorKind::Cycle);
    let error = prefabs.load_bytes("third", "{ b: {} }").unwrap_err();
    assert!(error.kind() == ErrorKind::DuplicatePrefab && error.to_string().contains("more has a prefab"), "{error}");
    assert_eq!(prefabs.checksum(), checksum);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_folder_loads_as_a_whole_and_follows_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("units")).unwrap();
    for (name, text) in [
        ("a.json5", "{ tank: { extends: 'unit' } }"),
        ("units/b.JSON5", "{ unit: { Speed: 1 } }"),
        ("c.json5", "{ tree: {} }"),
        ("._a.json5", "\0"),
        ("notes.txt", "no prefabs"),
    ] {
        fs::write(path(name), text).unwrap();
    }
    let mut prefabs = empty();
    prefabs.load(folder.path()).unwrap();
    assert_eq!(prefabs.names().collect::<Vec<_>>(), ["tank", "tree", "unit"]);

    fs::write(path("units/b.JSON5"), "{ unit: { Speed: 2 } }").unwrap();
    prefabs.load(path("units/../units/b.JSON5")).unwrap();
    assert_eq!(prefabs.component("tank"), Some(&Speed(2.0)));

    fs::remove_file(path("c.json5")).unwrap();
    fs::rename(path("a.json5"), path("d.json5")).unwrap();
    prefabs.load(folder.path()).unwrap();
    assert_eq!(prefabs.names().collect::<Vec<_>>(), ["tank", "unit"]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_missing_file_or_an_empty_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("units.json5"), folder.path().to_owned()] {
        let error = empty().load(&path).unwrap_err();
        assert_eq!((error.kind(), error.file()), (ErrorKind::Io, path.to_str()));
    }
}

#[test]
fn the_checksum_notices_every_change_to_what_is_spawned() {
    let mut seen = vec![loaded(UNITS).checksum(), empty().checksum()];
    for (old, new) in [
        ("max: 50", "max: 51"),
        ("x: 5, y: -5", "x: -5, y: 5"),
        ("Frozen: {}", "Leader: {}"),
        ("radio: { Frozen: {} }", "radio: {}"),
        ("radio:", "aerial:"),
        ("map:", "level:"),
        ("@turret/barrel", "@turret"),
        ("Follow: \"@\"", "Follow: \"@radio\""),
        ("entities", "children"),
    ] {
        let checksum = loaded(&UNITS.replace(old, new)).checksum();
        assert!(!seen.contains(&checksum), "{new}");
        seen.push(checksum);
    }
}

#[test]
fn the_checksum_ignores_spelling_files_and_transient_components() {
    let plain = loaded("{ a: { Speed: 16, Position: { x: 1, y: 2 } }, b: { Speed: 16, Position: { x: 1, y: 3 } } }");
    let mut other = loaded("{ b: { Position: { y: 3, x: 1 }, Speed: 0x10, Sprite: 1 } } // b comes first");
    other.load_bytes("more", "{ a: { extends: 'b', Position: { y: 2 } } }").unwrap();
    assert_eq!(plain.checksum(), other.checksum());
}
