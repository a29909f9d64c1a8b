//! Inheriting, and overriding single fields.

use std::collections::BTreeMap;

use ferritas::prefab::ErrorKind;

use crate::support::*;

fn overridden<T: ferritas::Component + Clone>(base: &str, own: &str) -> T
where
    Game: ferritas::Has<T>,
{
    spawned(&format!("{{ it: {{ extends: 'base', {0}: {own} }}, base: {{ {0}: {base} }} }}", T::NAME))
}

#[test]
fn each_step_of_a_chain_overrides_only_the_fields_that_it_names() {
    let text = "{ a: { Health: { now: 1, max: 2 } }, b: { extends: 'a', Life: { max: 3 } }, it: { extends: 'b', Health: { now: 4 } } }";
    assert_eq!(spawned::<Health>(text), Health { now: 4, max: 3 });
    assert_eq!(loaded(text).component::<Health>("a"), Some(&Health { now: 1, max: 2 }));
}

#[test]
fn structs_and_maps_merge_at_any_depth_and_lists_are_replaced() {
    let base =
        "{ front: { thickness: 9, slope: 1 }, rear: { thickness: 2 }, against: { fire: 1, ice: 2 }, spares: [1, 2] }";
    let own = "{ front: { slope: 5 }, rear: { slope: 6 }, against: { ice: 7, acid: 8 }, spares: [3] }";
    let against = BTreeMap::from([("fire".into(), 1), ("ice".into(), 7), ("acid".into(), 8)]);
    let (front, rear) = (Plate { thickness: 9, slope: 5 }, Some(Plate { thickness: 2, slope: 6 }));
    assert_eq!(overridden::<Armour>(base, own), Armour { front, rear, against, spares: vec![3] });
    assert_eq!(overridden::<Armour>(base, "{ rear: null }").rear, None);
}

#[test]
fn a_variant_merges_only_with_itself() {
    let base = "{ Move: { x: 1, y: 2 } }";
    assert_eq!(overridden::<Order>(base, "{ Move: { x: 3 } }"), Order::Move { x: 3, y: 2 });
    assert_eq!(overridden::<Order>(base, "{ Patrol: { x: 3 } }"), Order::Patrol { x: 3, y: 0 });
    assert_eq!(overridden::<Order>(base, "'Wait'"), Order::Wait);
}

#[test]
fn enums_without_an_outer_tag_merge_and_change_variant_too() {
    assert_eq!(overridden::<Shape>("{ width: 1, height: 2 }", "{ width: 3 }"), Shape::Box { width: 3, height: 2 });
    assert_eq!(overridden::<Shape>("{ radius: 1 }", "{ width: 3, height: 4 }"), Shape::Box { width: 3, height: 4 });
    let gun = overridden::<Weapon>("{ type: 'Gun', damage: 1, shells: [2] }", "{ damage: 5 }");
    assert_eq!(gun, Weapon::Gun { damage: 5, shells: vec![2] });
}

#[test]
fn values_that_need_an_escape_are_inherited_and_overridden_whole() {
    let base = "{ far: Infinity, maybe: { $some: null }, grid: { $map: [[[1, 2], 3]] }, slots: { 1: 'a', 2: 'b' } }";
    let (grid, slots) = (BTreeMap::from([((1, 2), 3)]), BTreeMap::from([(1, 'a'), (2, 'c')]));
    assert_eq!(
        overridden::<Odd>(base, "{ slots: { 2: 'c' } }"),
        Odd { far: f64::INFINITY, maybe: Some(None), grid, slots }
    );
    assert_eq!(overridden::<Odd>(base, "{ grid: {} }").grid, BTreeMap::new());
}

#[test]
fn remove_takes_away_an_inherited_component_and_refuses_another() {
    let prefabs = loaded("{ a: { Frozen: {}, Speed: 1 }, b: { extends: 'a', remove: ['Frozen'] } }");
    assert_eq!((prefabs.component::<Frozen>("b"), prefabs.component::<Speed>("b")), (None, Some(&Speed(1.0))));
    assert_eq!(refusal("{ a: { remove: ['Frozen'] } }").kind(), ErrorKind::UnknownComponent);
}
