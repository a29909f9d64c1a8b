//! Children, and links between the parts of an instance.

use std::collections::BTreeMap;

use ferritas::Relation;
use ferritas::prefab::{ErrorKind, Instance, Prefabs};
use ferritas::prelude::*;

use crate::support::*;

/// Spawns the prefab `it`, which may extend those of the sample file.
fn instance_of(it: &str) -> (Context<Game>, Instance<Game>) {
    let (mut game, mut prefabs) = (Context::new(), loaded(UNITS));
    prefabs.load_bytes("it.json5", format!("{{ it: {it} }}")).unwrap();
    let instance = prefabs.build(&mut game, "it").spawn_instance();
    (game, instance)
}

#[test]
fn each_instance_points_to_its_own_parts() {
    let (mut game, prefabs) = (Context::new(), loaded(UNITS));
    for tank in [(); 2].map(|()| prefabs.build(&mut game, "tank").spawn_instance()) {
        let (root, turret, barrel) = (tank.root(), tank.part("turret").unwrap(), tank.part("turret/barrel").unwrap());
        assert_eq!(game.get(root), Some(&Aim { at: barrel, spread: 2 }));
        assert_eq!(game.get(turret), Some(&Order::Follow(root)));
        assert_eq!(
            [root, turret, barrel].map(|part| game.get(part)),
            [None, Some(&ChildOf(root)), Some(&ChildOf(turret))]
        );
        assert_eq!((tank.part(""), tank.part("barrel")), (Some(root), None));
    }
    assert_eq!(game.len(), 8);
}

#[test]
fn a_prefab_within_another_keeps_its_links_to_itself() {
    let (game, convoy) =
        instance_of("{ children: { a: { extends: 'tank' }, b: { extends: 'tank', Aim: { spread: 9 } } } }");
    let part = |path| convoy.part(path).unwrap();
    assert_eq!(game.get(part("a")), Some(&Aim { at: part("a/turret/barrel"), spread: 2 }));
    assert_eq!(game.get(part("b")), Some(&Aim { at: part("b/turret/barrel"), spread: 9 }));
    assert_eq!(game.get(part("b/turret")), Some(&Order::Follow(part("b"))));
}

#[test]
fn an_inherited_child_can_be_changed_and_given_siblings() {
    let (game, tank) = instance_of("{ extends: 'tank', children: { hatch: {}, turret: { Weapon: { damage: 8 } } } }");
    assert_eq!(game.get(tank.part("turret").unwrap()), Some(&Weapon::Gun { damage: 8, shells: vec![] }));
    assert_eq!(game.get(tank.part("hatch").unwrap()), Some(&ChildOf(tank.root())));
    assert_eq!(game.len(), 5);
}

#[test]
fn a_child_that_extends_replaces_the_inherited_one_and_links_follow_the_names() {
    let (game, tank) =
        instance_of("{ extends: 'tank', children: { turret: { extends: 'unit', children: { barrel: {} } } } }");
    let (turret, barrel) = (tank.part("turret").unwrap(), tank.part("turret/barrel").unwrap());
    assert!(game.has::<Health>(turret) && !game.has::<Weapon>(turret) && !game.has::<Label>(barrel));
    assert_eq!(game.get(turret), Some(&ChildOf(tank.root())));
    assert_eq!((game.get::<Aim>(tank.root()).unwrap().at, game.len()), (barrel, 4));
}

#[test]
fn null_removes_a_child_with_its_own_unless_a_link_still_needs_one() {
    let (game, tank) = instance_of("{ extends: 'tank', Aim: { at: '@radio' }, children: { turret: null } }");
    assert_eq!((game.len(), tank.part("turret")), (2, None));
    assert_eq!(game.get::<Aim>(tank.root()).map(|aim| aim.at), tank.part("radio"));

    let error = loaded(UNITS).load_bytes("it", "{ it: { extends: 'tank', children: { turret: null } } }").unwrap_err();
    assert_eq!((error.kind(), error.component()), (ErrorKind::UnknownPart, Some("Aim")));
}

#[test]
fn a_part_can_be_named_in_a_key_and_in_an_enum_without_an_outer_tag() {
    let (game, it) =
        instance_of("{ Threats: { '@': 1, '@a': 2 }, Weapon: { type: 'Homing', target: '@a' }, children: { a: {} } }");
    let child = it.part("a").unwrap();
    assert_eq!(game.get(it.root()), Some(&Threats(BTreeMap::from([(it.root(), 1), (child, 2)]))));
    assert_eq!(game.get(it.root()), Some(&Weapon::Homing { target: child }));

    let error = refusal("{ it: { Weapon: { type: 'Homing', target: '@turet' }, children: { turret: {} } } }");
    assert!(error.to_string().ends_with("Did you mean `turret`?"), "{error}");
}

#[test]
fn a_key_that_names_a_part_overrides_the_inherited_one() {
    let prefabs = loaded("{ a: { Threats: { '@': 1 } }, it: { extends: 'a', Threats: { '@': 2 } } }");
    let mut game = Context::new();
    let it = prefabs.spawn(&mut game, "it");
    assert_eq!(game.get(it), Some(&Threats(BTreeMap::from([(it, 2)]))));
}

#[test]
fn text_that_looks_like_a_path_stays_text_and_another_context_has_no_parts() {
    assert_eq!(spawned::<Label>("{ it: { Label: '@' } }").0, "@");
    assert_eq!(refusal("{ it: { Button: '@' } }").kind(), ErrorKind::InvalidValue);
}

#[test]
fn children_are_linked_in_the_order_written_and_die_with_their_parent() {
    let (mut game, tank) = instance_of("{ extends: 'tank', children: { hatch: {}, turret: { extends: 'gun' } } }");
    let children: Vec<_> = ChildOf::sources(&game, tank.root()).map(Some).collect();
    assert_eq!(children, ["turret", "radio", "hatch"].map(|name| tank.part(name)));
    game.destroy(tank.root());
    assert!(game.is_empty());
}

#[test]
fn a_relation_may_point_to_parts_that_come_later() {
    let (game, it) = instance_of("{ Escorts: ['@b', '@a'], children: { a: { Escorts: ['@b'] }, b: {} } }");
    let [a, b] = ["a", "b"].map(|name| it.part(name).unwrap());
    assert_eq!(game.get(it.root()), Some(&Escorts(vec![b, a])));
    assert_eq!(Escorts::sources(&game, b).collect::<Vec<_>>(), [it.root(), a]);
}

#[test]
fn a_child_can_override_the_data_beside_its_link_to_the_parent() {
    let mut prefabs = Prefabs::<Game>::new().with_children(|on| Mount { on, height: 1 });
    prefabs.load_bytes("it", "{ it: { children: [{}, { Mount: { height: 2 } }] } }").unwrap();
    let mut game = Context::new();
    let on = prefabs.spawn(&mut game, "it");
    let mounts: Vec<_> = Mount::sources(&game, on).map(|child| game.get(child).unwrap()).collect::<Vec<&Mount>>();
    assert_eq!(mounts, [&Mount { on, height: 1 }, &Mount { on, height: 2 }]);
}

#[test]
fn a_cycle_in_an_acyclic_relation_is_refused_at_load() {
    for text in ["{ it: { ChildOf: '@' } }", "{ it: { ChildOf: '@a/b', children: { a: { children: { b: {} } } } } }"] {
        let error = refusal(text);
        assert_eq!((error.kind(), error.component()), (ErrorKind::Cycle, Some("ChildOf")));
    }
    let (game, it) = instance_of("{ children: { a: { ChildOf: '@b' }, b: {} } }");
    assert_eq!(ChildOf::ancestors(&game, it.part("a").unwrap()).count(), 2);
}
