//! Copying an entity with its descendants, and writing it out.

use ferritas::Relation;
use ferritas::prefab::ErrorKind;
use ferritas::prelude::*;

use crate::support::*;

fn children(game: &Context<Game>, parent: Entity<Game>) -> Vec<Entity<Game>> {
    ChildOf::sources(game, parent).collect()
}

/// A tank of a scene, which points to its own parts and to an entity outside in several ways.
fn tank_in_action(game: &mut Context<Game>) -> (Entity<Game>, Entity<Game>) {
    let tank = loaded(UNITS).build(game, "tank").spawn_instance();
    let (root, radio, outsider) = (tank.root(), tank.part("radio").unwrap(), game.spawn(Leader));
    game.entity_mut(root).add(ChildOf(outsider)).add(Sprite(1)).add(Escorts(vec![outsider, radio]));
    game.entity_mut(radio).add(Order::Follow(outsider)).add(Weapon::Homing { target: root });
    ChildOf::move_before(game, root, radio, tank.part("turret"));
    (root, outsider)
}

#[test]
fn a_copy_points_to_its_own_parts_and_to_the_same_outsiders() {
    let mut game = Context::new();
    let (tank, outsider) = tank_in_action(&mut game);
    let copy = empty().copy(&mut game, tank).with(Speed(9.0)).spawn();

    let [radio, turret] = children(&game, copy)[..] else { panic!("it has two children") };
    assert_eq!(
        (game.get(radio), game.get(radio)),
        (Some(&Order::Follow(outsider)), Some(&Weapon::Homing { target: copy }))
    );
    assert_eq!(game.get::<Aim>(copy).map(|aim| vec![aim.at]), Some(children(&game, turret)));
    assert_eq!((game.get(copy), game.get(copy)), (Some(&Escorts(vec![outsider, radio])), Some(&Speed(9.0))));
    assert_eq!((children(&game, outsider), game.has::<Sprite>(copy), game.len()), (vec![tank, copy], false, 9));
}

#[test]
fn a_copy_in_another_instance_names_no_stranger() {
    let (mut game, mut other) = (Context::new(), Context::new());
    let (tank, _) = tank_in_action(&mut game);
    tank_in_action(&mut other);
    let copy = empty().copy_into(&mut other, &game, tank).spawn();
    let radio = children(&other, copy)[0];
    assert_eq!((other.get(copy), other.has::<ChildOf>(copy)), (Some(&Escorts(vec![radio])), false));
    assert_eq!(other.get(radio), Some(&Order::Follow(Entity::DANGLING)));
}

#[test]
fn a_copy_that_would_repeat_a_key_is_refused_unless_it_is_overridden() {
    let (mut game, prefabs) = (Context::<Game>::new(), empty());
    let hero = game.spawn((Badge(1), Leader));
    game.spawn(ChildOf(hero));
    let refused = prefabs.copy(&mut game, hero).without::<Leader>().try_spawn();
    assert_eq!((refused.unwrap_err().kind(), game.len()), (ferritas::ErrorKind::DuplicateKey, 2));
    prefabs.copy(&mut game, hero).without::<Leader>().with(Badge(2)).spawn();
    assert_eq!(game.len(), 4);
}

#[test]
fn a_dead_entity_is_neither_copied_nor_written() {
    let mut game = Context::<Game>::new();
    let error = empty().copy(&mut game, Entity::DANGLING).try_spawn().unwrap_err();
    assert_eq!(error.kind(), ferritas::ErrorKind::DeadEntity);
    assert_eq!(empty().write(&game, Entity::DANGLING, "it").unwrap_err().kind(), ErrorKind::DeadEntity);
}

#[test]
fn a_written_entity_reads_as_a_person_would_type_it() {
    let mut game = Context::new();
    let gun = loaded(UNITS).build(&mut game, "gun").with((Frozen, Speed(0.1))).spawn();
    game.add(gun, Order::Follow(children(&game, gun)[0]));
    let expected = r#"{
  "old gun": {
    Speed: 0.1,
    Frozen: {},
    Order: {Follow: "@part1"},
    Weapon: {type: "Gun", damage: 3},
    children: [{part: "part1", Label: "Rohr für 7,5 cm"}],
  },
}
"#;
    assert_eq!(empty().write(&game, gun, "old gun").unwrap(), expected);
}

#[test]
fn what_is_written_spawns_the_same_as_a_copy() {
    let mut game = Context::new();
    let map = loaded(UNITS).spawn(&mut game, "map");
    let (tank, _) = tank_in_action(&mut game);
    let odd = "{ it: { Label: '@\"\\\\\\n\\0', Odd: { far: -Infinity, maybe: { $some: null }, slots: { 1: 'é' },
        grid: { $map: [[[1, 2], 170141183460469231731687303715884105727]] } }, Threats: { '@': 1 } } }";
    game.add(tank, InScene(map));
    loaded(odd).build(&mut game, "it").with(ChildOf(map)).spawn();

    let (mut copied, mut written) = (Context::new(), Context::new());
    empty().copy_into(&mut copied, &game, map).spawn();
    loaded(&empty().write(&game, map, "it").unwrap()).spawn(&mut written, "it");
    assert_eq!((written.len(), written.checksum()), (15, copied.checksum()));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_long_chain_is_copied_without_recursion_and_is_too_deep_to_write() {
    on_a_small_stack(|| {
        let mut game = Context::<Game>::new();
        let root = game.create();
        (0..20_000).fold(root, |parent, _| game.spawn(ChildOf(parent)));
        let copy = empty().copy(&mut game, root).spawn();
        assert_eq!(ChildOf::descendants(&game, copy).count(), 20_000);
        assert_eq!(empty().write(&game, root, "it").unwrap_err().kind(), ErrorKind::TooLarge);
    });
}

#[test]
fn a_copy_keeps_the_order_of_sources_in_every_relation_and_drops_dead_targets() {
    let mut game = Context::<Game>::new();
    let (root, gone) = (game.create(), game.create());
    let [first, second] = [(); 2].map(|()| game.spawn((ChildOf(root), Mount { on: gone, height: 0 })));
    game.add(second, Escorts(vec![root]));
    game.add(first, Escorts(vec![root]));
    game.destroy(gone);

    let copy = empty().copy(&mut game, root).spawn();
    assert_eq!(Escorts::sources(&game, copy).rev().collect::<Vec<_>>(), children(&game, copy));
    assert_eq!(game.read::<&Mount>().count(), 2);
}
