//! Spawning: placement, overrides, events, and all or nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use ferritas::ErrorKind;
use ferritas::prefab::{Prefab, Prefabs};
use ferritas::prelude::*;

use crate::support::*;

#[test]
fn a_prefab_is_placed_exactly_as_spawn_places_its_components() {
    let prefabs = loaded(UNITS);
    let (mut by_prefab, mut by_hand) = (Context::<Game>::new(), Context::<Game>::new());
    let unit = || (Position { x: 0, y: 0 }, Health { now: 10, max: 10 }, Order::Wait);
    for _ in 0..100 {
        assert_eq!(prefabs.spawn(&mut by_prefab, "unit"), by_hand.spawn(unit()));
        assert_eq!(by_prefab.spawn(unit()), by_hand.spawn(unit()));
        assert_eq!(prefabs.build(&mut by_prefab, "unit").with(Frozen).spawn(), by_hand.spawn((unit(), Frozen)));
        let gun = by_hand.spawn(Weapon::Gun { damage: 3, shells: vec![] });
        by_hand.spawn((Label("Rohr für 7,5 cm".into()), ChildOf(gun)));
        assert_eq!(prefabs.spawn(&mut by_prefab, "gun"), gun);
    }
    assert_eq!(by_prefab.checksum(), by_hand.checksum());
}

#[test]
fn overrides_replace_add_modify_and_remove_for_one_instance() {
    let (mut game, prefabs) = (Context::new(), loaded(UNITS));
    let enemy = prefabs.spawn(&mut game, "unit");
    let tank = (prefabs.build(&mut game, "tank").with((Position { x: 7, y: 8 }, Leader)))
        .modify(|health: &mut Health| health.now = health.max)
        .modify(|aim: &mut Aim| aim.spread = 0)
        .without::<Speed>()
        .with_in("turret", (Order::Follow(enemy), Frozen))
        .spawn_instance();
    let (root, turret) = (tank.root(), tank.part("turret").unwrap());
    assert_eq!((game.get(root), game.get(root)), (Some(&Position { x: 7, y: 8 }), Some(&Health { now: 50, max: 50 })));
    assert_eq!(game.get(root), Some(&Aim { at: tank.part("turret/barrel").unwrap(), spread: 0 }));
    assert!(game.has::<Leader>(root) && !game.has::<Speed>(root) && game.has::<Frozen>(turret));
    assert_eq!(game.get(turret), Some(&Order::Follow(enemy)));

    let plain = prefabs.spawn(&mut game, "tank");
    assert_eq!((game.get(plain), game.has::<Speed>(plain)), (Some(&Health { now: 10, max: 50 }), true));
}

#[test]
fn each_spawn_follows_its_name_whatever_was_spawned_or_loaded_before() {
    let (mut game, mut prefabs) = (Context::new(), Prefabs::<Game>::new());
    for names in [&["a", "b", "c"][..], &["c", "a"], &["b"], &["a", "b"]] {
        let places = names.iter().zip(names.len() * 10..);
        let file: String =
            places.clone().map(|(name, x)| format!("{name}: {{ Position: {{ x: {x}, y: 0 }} }},")).collect();
        prefabs.load_bytes("units.json5", format!("{{ {file} }}")).unwrap();
        assert_eq!(prefabs.try_spawn(&mut game, "c").is_ok(), names.contains(&"c"));
        for (name, x) in places.clone().chain(places).flat_map(|twice| [twice; 2]) {
            let entity = prefabs.spawn(&mut game, name);
            assert_eq!(game.get::<Position>(entity).map(|position| position.x as usize), Some(x));
        }
    }
}

#[test]
fn the_last_override_of_a_component_wins() {
    let (mut game, prefabs) = (Context::new(), loaded(UNITS));
    for name in ["unit", "tank"] {
        let spawner = prefabs.build(&mut game, name).with((Speed(1.0), Frozen)).without::<(Frozen, Order)>();
        let entity =
            spawner.with_in("", Speed(2.0)).modify(|speed: &mut Speed| speed.0 += 1.0).with(Order::Wait).spawn();
        assert_eq!(
            (game.get(entity), game.has::<Frozen>(entity), game.has::<Order>(entity)),
            (Some(&Speed(3.0)), false, true)
        );
    }
}

#[test]
fn a_refused_instance_leaves_no_trace() {
    let prefabs = loaded(
        "{ leader: { children: [{ Speed: 1 }, { Leader: {} }] },
           badge: { children: [{ Speed: 1 }, { Badge: 1 }] },
           alone: { Badge: 1 },
           twins: { children: [{ Badge: 2 }, { Badge: 2 }] },
           seats: { children: [{ Seat: ['@', 0] }, { Seat: ['@', 0] }] },
           fine: { children: { a: {} } } }",
    );
    let (mut game, mut untouched) = (Context::<Game>::new(), Context::<Game>::new());
    game.spawn((Leader, Badge(1)));
    untouched.spawn((Leader, Badge(1)));
    let created = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&created);
    let _handler = game.on(On::Created, move |_, _, _| _ = count.fetch_add(1, Ordering::Relaxed));

    assert_eq!(prefabs.try_spawn(&mut game, "leader").unwrap_err().kind(), ErrorKind::DuplicateUnique);
    for name in ["badge", "alone", "twins", "seats"] {
        assert_eq!(prefabs.try_spawn(&mut game, name).unwrap_err().kind(), ErrorKind::DuplicateKey, "{name}");
    }
    let refused = prefabs.build(&mut game, "fine").with_in("a", Badge(1)).try_spawn();
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::DuplicateKey);
    let refused = prefabs.build(&mut game, "fine").with_in("a", Escorts(vec![Entity::DANGLING])).try_spawn();
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::DeadTarget);
    drop(prefabs.build(&mut game, "fine").with(Frozen));

    assert_eq!(created.load(Ordering::Relaxed), 0);
    assert_eq!(prefabs.spawn(&mut game, "fine"), prefabs.spawn(&mut untouched, "fine"));
    assert_eq!(game.checksum(), untouched.checksum());
}

#[test]
fn two_parts_cannot_both_have_a_unique_component() {
    let (mut game, prefabs) = (Context::new(), loaded("{ it: { children: [{ Leader: {} }] } }"));
    assert_eq!(prefabs.build(&mut game, "it").with(Leader).try_spawn().unwrap_err().kind(), ErrorKind::DuplicateUnique);
    assert!(game.is_empty());
}

#[test]
fn a_primary_key_that_holds_a_link_differs_between_instances() {
    let (mut game, prefabs) =
        (Context::new(), loaded("{ it: { children: { a: { Seat: ['@', 0] }, b: { Seat: ['@', 1] } } } }"));
    for car in [(); 2].map(|()| prefabs.build(&mut game, "it").spawn_instance()) {
        assert_eq!(game.entity_with::<Seat>(&(car.root(), 1)), car.part("b"));
    }
}

#[test]
fn an_unknown_prefab_part_or_component_is_refused_by_name() {
    let (mut game, prefabs) = (Context::new(), loaded(UNITS));
    let error = prefabs.try_spawn(&mut game, "tnak").unwrap_err();
    assert!(error.kind() == ErrorKind::UnknownPrefab && error.to_string().ends_with("Did you mean `tank`?"), "{error}");
    let error = prefabs.build(&mut game, "tank").with_in("turet", Frozen).try_spawn().unwrap_err();
    assert!(error.kind() == ErrorKind::UnknownPart && error.to_string().ends_with("Did you mean `turret`?"), "{error}");
    let error = prefabs.build(&mut game, "unit").modify(|speed: &mut Speed| speed.0 = 0.0).try_spawn().unwrap_err();
    assert_eq!((error.kind(), game.len()), (ErrorKind::Absent, 0));
}

#[test]
fn handlers_hear_of_parents_first_and_see_the_whole_instance() {
    let (mut game, prefabs) = (Context::<Game>::new(), loaded(UNITS));
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&heard);
    let _handler = game.on(On::Created, move |game, event, _| {
        log.lock().unwrap().push((event.entity(), game.read::<&ChildOf>().count()));
    });
    let frozen = Collector::new(&mut game, Matcher::all_of::<Frozen>().added());
    let tank = prefabs.build(&mut game, "tank").spawn_instance();
    let expected = ["", "turret", "turret/barrel", "radio"].map(|path| (tank.part(path).unwrap(), 3));
    assert_eq!(*heard.lock().unwrap(), expected);
    assert_eq!(frozen.pending(&game), 1);
}

#[test]
fn a_component_that_is_not_clone_is_read_anew_for_each_instance() {
    let (mut game, prefabs) = (Context::new(), loaded("{ it: { Script: 'run' } }"));
    for entity in [(); 2].map(|()| prefabs.spawn(&mut game, "it")) {
        assert_eq!(game.get(entity), Some(&Script("run".into())));
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_panic_in_a_clone_spawns_nothing() {
    static CLONES_LEFT: AtomicUsize = AtomicUsize::new(usize::MAX);
    #[derive(Component)]
    struct Brittle(#[expect(dead_code)] Box<u8>);
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert_ne!(CLONES_LEFT.fetch_sub(1, Ordering::Relaxed), 0, "the clone fails");
            Self(Box::new(0))
        }
    }
    #[derive(Component, Clone)]
    #[component(relation(on_target_destroyed = destroy))]
    struct In(Entity<Shelf>);
    context!(Shelf: Brittle, In);

    let (mut shelf, mut prefabs) = (Context::<Shelf>::new(), Prefabs::new().with_children(In));
    let brittle = || Prefab::new().with(Brittle(Box::new(0)));
    prefabs.insert("vase", brittle().with_child("lid", brittle())).unwrap();
    CLONES_LEFT.store(1, Ordering::Relaxed);
    assert!(catch_unwind(AssertUnwindSafe(|| prefabs.spawn(&mut shelf, "vase"))).is_err());
    assert!(shelf.is_empty());
    prefabs.spawn(&mut shelf, "vase");
    assert_eq!(shelf.read::<&Brittle>().count(), 2);
}
