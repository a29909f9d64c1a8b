//! Adding, replacing, modifying and removing the components of one entity.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn each_edit_takes_effect_at_once() {
    on_every_path(|game| {
        let entity = game.create();
        game.add(entity, Health(1));
        assert_eq!(game.get(entity), Some(&Health(1)));
        game.replace(entity, Health(2));
        assert_eq!(game.modify(entity, |health: &mut Health| std::mem::replace(&mut health.0, 3)), 2);
        assert_eq!(game.take::<Health>(entity), Health(3));
        game.replace(entity, Health(4));
        assert_eq!(game.get(entity), Some(&Health(4)));
        game.remove::<Health>(entity);
        assert!(!game.has::<Health>(entity));
    });
}

#[test]
fn large_values_stay_with_their_entities_when_neighbours_come_and_go() {
    on_every_path(|game| {
        let entities = game.spawn_batch((0..100).map(Health));
        (0..100).map(|n| n * 37 % 100).for_each(|n| game.add(entities[n], Cargo([n as i32; 32])));
        (0..100).step_by(3).for_each(|n| game.remove::<Cargo>(entities[n]));
        (1..100).step_by(3).for_each(|n| game.destroy(entities[n]));
        let owners: Vec<_> = game.read::<(&Health, &Cargo)>().map(|(health, cargo)| (health.0, cargo.0)).collect();
        assert_eq!(owners, (2..100).step_by(3).map(|n| (n, [n; 32])).collect::<Vec<_>>());
    });
}

#[test]
fn has_asks_for_one_all_or_any() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn((Health(1), Frozen));
    assert!(game.has_all::<(Health, Frozen)>(entity) && !game.has_all::<(Health, Speed)>(entity));
    assert!(game.has_any::<(Speed, Frozen)>(entity) && !game.has_any::<(Speed, Cell)>(entity));
}

#[test]
fn a_flag_is_turned_on_and_off_any_number_of_times() {
    on_every_path(|game| {
        let entity = game.create();
        for on in [false, true, true, false] {
            game.set::<Frozen>(entity, on);
            assert_eq!(game.has::<Frozen>(entity), on);
        }
    });
}

#[test]
fn remove_all_leaves_the_entity_alive_and_empty() {
    on_every_path(|game| {
        let drops = Log::new();
        let entity = game.spawn((Health(1), Frozen, Cell(1), drops.token("a")));
        game.remove_all(entity);
        assert_eq!((debug(game.entity(entity)).as_str(), drops.take()), ("Game entity 0 []", vec!["a"]));
        assert!(game.entities_with_cell(&1).is_empty());
    });
}

#[test]
fn replace_and_remove_drop_the_old_value_at_once_and_take_does_not() {
    on_every_path(|game| {
        let drops = Log::new();
        let entity = game.spawn((drops.token("old"), Chest::of(drops.token("chest"))));
        game.replace(entity, drops.token("new"));
        game.remove::<Chest>(entity);
        let taken = game.take::<Token>(entity);
        assert_eq!((drops.take(), taken.0), (vec!["old", "chest"], "new"));
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn adding_what_is_there_is_refused() {
    on_every_path(|game| {
        let entity = game.spawn(Health(1));
        let mut changes = Collector::new(game, healthy().added_or_removed());
        let text = "cannot add Health to Game entity 0: it already has one. Use `replace` to overwrite it.";
        assert_refused!(game, game.add(entity, Health(2)), game.try_add(entity, Health(2)), AlreadyPresent, text);
        assert_eq!(game.try_add(entity, Health(2)).unwrap_err().component(), Some("Health"));
        assert_eq!(drain(&mut changes, game), []);
    });
}

#[test]
fn a_refused_value_is_dropped_once() {
    on_every_path(|game| {
        let drops = Log::new();
        let entity = game.spawn(drops.token("kept"));
        game.try_add(entity, drops.token("present")).unwrap_err();
        game.try_replace(Entity::DANGLING, drops.token("dead")).unwrap_err();
        assert_eq!(drops.take(), ["present", "dead"]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn removing_taking_or_modifying_what_is_not_there_is_refused() {
    on_every_path(|game| {
        let it = game.spawn(Frozen);
        let text = "cannot remove Health from Game entity 0: it has none. Check with `has` first.";
        assert_refused!(game, game.remove::<Health>(it), game.try_remove::<Health>(it), Absent, text);
        assert_refused!(game, game.take::<Health>(it), game.try_take::<Health>(it), Absent, text);
        let text = "cannot modify Health of Game entity 0: it has none. Check with `has` first.";
        assert_refused!(
            game,
            game.modify(it, |_: &mut Health| ()),
            game.try_modify(it, |_: &mut Health| ()),
            Absent,
            text
        );
        let text = "cannot modify Cell of Game entity 0: it has none. Check with `has` first.";
        assert_refused!(game, game.modify(it, |_: &mut Cell| ()), game.try_modify(it, |_: &mut Cell| ()), Absent, text);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn every_edit_of_a_dead_entity_is_refused_and_spares_its_successor() {
    on_every_path(|game| {
        let it = game.spawn((Health(1), Frozen));
        game.destroy(it);
        game.spawn((Health(2), Frozen));
        let text =
            |what| format!("cannot {what} Game entity #{it}: it has been destroyed. Check with `contains` first.");
        assert_refused!(game, game.add(it, Speed(0)), game.try_add(it, Speed(0)), DeadEntity, text("add Speed to"));
        let (value, edit) = (Health(0), |health: &mut Health| health.0 = 0);
        assert_refused!(
            game,
            game.replace(it, value),
            game.try_replace(it, value),
            DeadEntity,
            text("replace Health of")
        );
        assert_refused!(game, game.modify(it, edit), game.try_modify(it, edit), DeadEntity, text("modify Health of"));
        let why = text("remove Health from");
        assert_refused!(game, game.remove::<Health>(it), game.try_remove::<Health>(it), DeadEntity, why);
        let why = text("add Frozen to");
        assert_refused!(game, game.set::<Frozen>(it, true), game.try_set::<Frozen>(it, true), DeadEntity, why);
        assert_refused!(
            game,
            game.remove_all(it),
            game.try_remove_all(it),
            DeadEntity,
            text("remove the components of")
        );
    });
}

#[test]
fn a_tool_edits_by_lookup_index() {
    on_every_path(|game| {
        let (entity, health, frozen) = (game.create(), 0, 2);
        game.add_by_index(entity, health, Box::new(Health(1)));
        game.replace_by_index(entity, health, Box::new(Health(2)));
        game.add_by_index(entity, frozen, Game::components()[frozen].flag_value().unwrap());
        assert_eq!(game.get_by_index(entity, health).unwrap().downcast(), Some(&Health(2)));
        game.remove_by_index(entity, health);
        assert_eq!(game.components_of(entity).map(|value| value.info().name()).collect::<Vec<_>>(), ["Frozen"]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_wrong_lookup_index_or_a_value_of_the_wrong_type_is_refused() {
    let mut game = Context::<Game>::new();
    let (it, speed) = (game.create(), || Box::new(Speed(1)));
    let text = "Game has no component at lookup index 12: it has 12. Take the index from `Game::components()`.";
    assert_refused!(
        game,
        game.add_by_index(it, 12, speed()),
        game.try_add_by_index(it, 12, speed()),
        UnknownComponent,
        text
    );
    assert_refused!(game, game.remove_by_index(it, 12), game.try_remove_by_index(it, 12), UnknownComponent, text);
    assert!(game.get_by_index(it, 12).is_none());
    let text = "cannot replace Health of Game entity 0: the value is of another type. \
                Pass a boxed `behaviour::support::Health`.";
    assert_refused!(
        game,
        game.replace_by_index(it, 0, speed()),
        game.try_replace_by_index(it, 0, speed()),
        WrongType,
        text
    );
}

#[test]
fn several_entities_are_borrowed_mutably_at_once_and_each_counts_as_written() {
    on_every_path(|game| {
        let [left, _, right] = [1, 2, 3].map(|n| game.spawn((Health(n), Speed(n))));
        let mut written = Collector::new(game, healthy().updated());
        game.modify_many::<(&mut Health, &Speed), 2, _>([right, left], |[(right, _), (left, speed)]| {
            right.0 += left.0;
            left.0 = -speed.0;
        });
        assert_eq!((healths(game), drain(&mut written, game)), (vec![-1, 2, 4], vec![right, left]));
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn borrowing_one_entity_twice_or_one_that_lacks_the_component_is_refused() {
    on_every_path(|game| {
        let (it, bare) = (game.spawn(Health(1)), game.create());
        let plain = |game: &mut Context<Game>, pair| game.modify_many::<&mut Health, 2, _>(pair, |[it, _]| it.0 = 0);
        let fallible =
            |game: &mut Context<Game>, pair| game.try_modify_many::<&mut Health, 2, _>(pair, |[it, _]| it.0 = 0);
        let text = "cannot borrow Game entity 0 twice at once. Pass each entity only once.";
        assert_refused!(game, plain(game, [it, it]), fallible(game, [it, it]), RepeatedEntity, text);
        let text = "cannot modify Health of Game entity 1: it has none. Check with `has` first.";
        assert_refused!(game, plain(game, [it, bare]), fallible(game, [it, bare]), Absent, text);
    });
}

#[test]
fn borrowing_several_entities_returns_the_closures_value() {
    let mut game = Context::<Game>::new();
    let pair = [1, 2].map(|n| game.spawn(Health(n)));
    assert_eq!(game.modify_many::<&mut Health, 2, _>(pair, |[left, right]| left.0 - right.0), -1);
}

#[test]
fn a_refused_modify_is_not_collected() {
    let mut game = Context::<Game>::new();
    let (entity, mut changes) = (game.spawn(Speed(1)), Collector::new(&mut game, healthy().added()));
    assert!(game.try_modify(entity, |health: &mut Health| health.0 = 1).is_err());
    assert_eq!(drain(&mut changes, &mut game), []);
}

#[test]
fn borrowing_several_entities_heeds_with_and_without() {
    let mut game = Context::<Game>::new();
    let [frozen, thawed] = [game.spawn((Health(1), Frozen)), game.spawn(Health(2))];
    let with = game.try_modify_many::<ferritas::With<&mut Health, Frozen>, 1, _>([thawed], |_| ());
    let without = game.try_modify_many::<ferritas::Without<&mut Health, Frozen>, 1, _>([frozen], |_| ());
    let kinds = [with, without].map(|outcome| outcome.unwrap_err().kind());
    assert_eq!(kinds, [ferritas::ErrorKind::Absent, ferritas::ErrorKind::AlreadyPresent]);
}
