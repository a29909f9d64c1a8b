//! Prefabs from code, and from other formats.

use std::collections::BTreeMap;
use std::rc::Rc;

use ferritas::prefab::{ErrorKind, Prefab, Prefabs};
use ferritas::prelude::*;

use crate::support::*;

#[test]
fn code_says_the_same_as_a_file() {
    let unit = Prefab::new().with((Position { x: 0, y: 0 }, Health { now: 10, max: 10 }, Order::Wait));
    let barrel = Prefab::new().with(Label("Rohr für 7,5 cm".into()));
    let gun = Prefab::new().with(Weapon::Gun { damage: 3, shells: vec![] }).with_child("barrel", barrel);
    let tank = (Prefab::extending("unit").modify(|health: &mut Health| health.max = 50).with(Speed(1.5)))
        .with_link("turret/barrel", |at| Aim { at, spread: 2 })
        .with_child("turret", Prefab::extending("gun").with_link("", Order::Follow))
        .with_child("radio", Prefab::new().with(Frozen));
    let map = Prefab::new().with_entity("tank", Prefab::extending("tank").without::<Speed>().without_part("radio"));
    let mut prefabs = empty();
    prefabs.insert_all([("map", map), ("tank", tank), ("gun", gun), ("unit", unit)]).unwrap();

    let map = "map: { entities: { tank: { extends: 'tank', remove: ['Speed'], children: { radio: null } } } } }";
    let file = format!("{}{map}", UNITS.split_once("map: {").unwrap().0);
    assert_eq!(prefabs.checksum(), loaded(&file).checksum());
}

#[test]
fn files_and_code_extend_each_other_and_follow_a_change() {
    let mut prefabs = empty();
    prefabs.insert("a", Prefab::new().with(Health { now: 1, max: 2 })).unwrap();
    prefabs.load_bytes("b", "{ b: { extends: 'a', Health: { now: 5 } } }").unwrap();
    prefabs.insert("c", Prefab::extending("b").modify(|health: &mut Health| health.max *= 10)).unwrap();
    assert_eq!(prefabs.component("c"), Some(&Health { now: 5, max: 20 }));
    prefabs.insert("a", Prefab::new().with(Health { now: 1, max: 3 })).unwrap();
    assert_eq!(prefabs.component("c"), Some(&Health { now: 5, max: 30 }));
    assert_eq!(prefabs.insert("b", Prefab::new()).unwrap_err().kind(), ErrorKind::DuplicatePrefab);
}

#[test]
fn prefabs_deserialize_from_other_formats() {
    let json = r#"{"b": {"extends": "a", "Health": {"max": 3}, "children": {"c": {"Order": {"Follow": "@"}}}},
                   "a": {"Health": {"now": 1, "max": 2}, "Speed": 0.1}}"#;
    let tree: serde_json::Value = serde_json::from_str(json).unwrap();
    let formats: [BTreeMap<String, Prefab<Game>>; 2] =
        [serde_json::from_str(json).unwrap(), serde_json::from_value(tree).unwrap()];
    for definitions in formats {
        let mut prefabs = empty();
        prefabs.insert_all(definitions).unwrap();
        assert_eq!(prefabs.checksum(), loaded(json).checksum());
    }
}

#[test]
fn mistakes_in_other_formats_get_the_nearest_name_too() {
    let error = serde_json::from_str::<Prefab<Game>>(r#"{"Helth": 1}"#).unwrap_err();
    assert!(error.to_string().contains("Did you mean `Health`?"), "{error}");
    let error = empty().insert("a", serde_json::from_str(r#"{"Position": {"x": 1, "Y": 2}}"#).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "cannot load a prefab: `a`, Position: there is no field `Y`. Did you mean `y`?");
}

#[test]
fn a_handle_of_the_running_world_stays_as_it_is() {
    let (mut game, mut prefabs) = (Context::new(), empty());
    let base = game.create();
    prefabs.insert("guard", Prefab::new().with(Aim { at: base, spread: 1 })).unwrap();
    prefabs.load_bytes("file", "{ sniper: { extends: 'guard', Aim: { spread: 0 } } }").unwrap();
    let sniper = prefabs.spawn(&mut game, "sniper");
    assert_eq!(game.get(sniper), Some(&Aim { at: base, spread: 0 }));
}

#[test]
fn a_component_that_cannot_be_copied_is_refused_when_it_is_inserted() {
    let error = empty().insert("a", Prefab::new().with(Socket(0))).unwrap_err();
    assert_eq!((error.kind(), error.component()), (ErrorKind::Unsupported, Some("Socket")));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_local_context_has_prefabs_too_and_the_others_cross_threads() {
    #[derive(Component, Clone)]
    struct Texture(Rc<u8>);
    context!(local View: Texture);
    let (texture, mut prefabs, mut view) = (Rc::new(0), Prefabs::<View>::new(), Context::new());
    prefabs.insert("tile", Prefab::new().with(Texture(Rc::clone(&texture)))).unwrap();
    let tile = prefabs.spawn(&mut view, "tile");
    assert!(Rc::ptr_eq(&view.get::<Texture>(tile).unwrap().0, &texture));
    drop((prefabs, view));
    assert_eq!(Rc::strong_count(&texture), 1);

    let prefabs = loaded(UNITS);
    assert!(std::thread::scope(|scope| scope.spawn(|| prefabs.contains("tank")).join().unwrap()));
}
