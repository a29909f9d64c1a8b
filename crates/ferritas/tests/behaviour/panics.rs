//! After a panic in user code the context is consistent and usable.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

/// The groups, the indices and the count agree, and a new entity is like any other.
#[track_caller]
fn assert_usable(game: &mut Context<Game>) {
    assert_eq!(game.entities().count(), game.len());
    assert!(game.read::<(Entity<Game>, &Cell)>().map(|(entity, _)| entity).eq(game.entities_with_cell(&1)));
    let mut changes = Collector::new(game, healthy().entered());
    let entity = game.spawn((Health(1), Cell(1)));
    assert_eq!((game.components_of(entity).count(), drain(&mut changes, game)), (2, vec![entity]));
    game.destroy(entity);
}

type Action = fn(&mut Context<Game>, Entity<Game>, &Log<&'static str>);

/// Runs `action` on the first of two entities, whose token or chest panics when it is dropped.
fn assert_bomb_is_contained(action: Action, (token, chest): (&'static str, &'static str), left: &[&str]) {
    on_every_path(|game| {
        let drops = Log::new();
        let entity = game.spawn((drops.token(token), Chest::of(drops.token(chest)), Cell(1), Dead));
        game.spawn((drops.token("x"), Chest::of(drops.token("y")), Cell(1), Dead));
        assert_eq!(panic_text(|| action(game, entity, &drops)), "boom");
        let dropped = drops.take();
        assert_usable(game);
        assert!(game.read::<&Chest>().all(|chest| chest.1 == [7; 16] && !dropped.contains(&chest.0.0)));
        *game = Context::new();
        assert_eq!(drops.sorted(), left);
        let mut expected: Vec<_> = [token, chest, "x", "y"].into_iter().filter(|name| !left.contains(name)).collect();
        expected.retain(|name| dropped.iter().filter(|it| it == &name).count() != 1);
        assert!(expected.is_empty(), "{expected:?} not dropped exactly once in {dropped:?}");
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_destructor_that_panics_in_a_removal_runs_once() {
    assert_bomb_is_contained(|game, it, _| game.remove::<Token>(it), ("bomb", "b"), &["b", "x", "y"]);
    assert_bomb_is_contained(|game, it, _| game.remove::<Chest>(it), ("a", "bomb"), &["a", "x", "y"]);
    assert_bomb_is_contained(|game, it, _| game.remove_all(it), ("bomb", "b"), &["x", "y"]);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_destructor_that_panics_in_a_replace_runs_once_and_the_new_value_stays() {
    assert_bomb_is_contained(|game, it, log| game.replace(it, log.token("n")), ("bomb", "b"), &["b", "n", "x", "y"]);
    let replace_chest: Action = |game, it, log| game.replace(it, Chest::of(log.token("n")));
    assert_bomb_is_contained(replace_chest, ("a", "bomb"), &["a", "n", "x", "y"]);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_destructor_that_panics_in_a_destroy_runs_once_and_the_other_components_go_too() {
    assert_bomb_is_contained(|game, it, _| game.destroy(it), ("bomb", "b"), &["x", "y"]);
    assert_bomb_is_contained(|game, it, _| game.destroy(it), ("a", "bomb"), &["x", "y"]);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_destructor_that_panics_in_a_reset_or_a_cleanup_runs_once_and_the_other_entities_go_too() {
    for names in [("bomb", "b"), ("a", "bomb")] {
        assert_bomb_is_contained(|game, _, _| game.reset(), names, &[]);
        assert_bomb_is_contained(|game, _, _| game.run_cleanups(), names, &[]);
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_change_is_collected_although_the_old_values_destructor_panics() {
    on_every_path(|game| {
        let drops = Log::new();
        let [replaced, removed, destroyed] = [(); 3].map(|()| game.spawn(drops.token("bomb")));
        let mut changes = Collector::new(game, Matcher::all_of::<Token>().removed());
        panic_text(|| game.replace(replaced, drops.token("new")));
        panic_text(|| game.remove::<Token>(removed));
        panic_text(|| game.destroy(destroyed));
        assert_eq!(drain(&mut changes, game), [replaced, removed, destroyed]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_batch_in_which_a_system_panics_is_not_delivered_again_but_later_changes_are() {
    on_every_path(|game| {
        let log = Log::new();
        let writer = log.clone();
        let system = Reactive::new(game, healthy().added(), move |game: &mut Context<Game>, batch| {
            for entity in batch {
                writer.push(game.entity(entity).health().0);
                assert!(game.entity(entity).health().0 != 2, "boom");
            }
        });
        let mut systems = Feature::<Context<Game>>::new("game").with(system);
        let entities = game.spawn_batch((1..=3).map(Health));
        assert_eq!((panic_text(|| systems.tick(game)).as_str(), log.take()), ("boom", vec![1, 2]));
        game.replace(entities[1], Health(20));
        systems.tick(game);
        assert_eq!(log.take(), [20]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_handler_that_panics_neither_undoes_the_change_nor_keeps_it_from_other_handlers() {
    on_every_path(|game| {
        let group = game.group(healthy());
        let faulty = game.on(On::Added(group), |_, _, _| panic!("boom"));
        let others = record(game, On::Added(group));
        assert_eq!(panic_text(|| game.spawn((Health(5), Cell(1)))), "boom");
        assert_eq!((healths(game), others.take().len()), (vec![5], 1));
        faulty.unsubscribe();
        assert_usable(game);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_modify_that_panics_counts_as_a_write_but_leaves_a_key_as_it_was() {
    on_every_path(|game| {
        let entity = game.spawn((Health(1), Cell(1)));
        let mut changes = Collector::new(game, healthy().updated());
        panic_text(|| game.modify(entity, |health: &mut Health| panic!("{}", std::mem::replace(&mut health.0, 2))));
        panic_text(|| game.modify(entity, |cell: &mut Cell| panic!("{}", std::mem::replace(&mut cell.0, 2))));
        assert_eq!((drain(&mut changes, game), game.get(entity)), (vec![entity], Some(&Cell(1))));
        assert_usable(game);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_key_function_that_panics_changes_nothing() {
    on_every_path(|game| {
        let index = game.add_index(Matcher::all_of::<Cell>(), |entity| 10 / entity.cell().0);
        let entity = game.spawn(Cell(1));
        let before = contents(game);
        panic_text(|| game.replace(entity, Cell(0)));
        panic_text(|| game.spawn(Cell(0)));
        assert_eq!((contents(game), game.lookup(index, &10).single()), (before, Some(entity)));
        assert_usable(game);
    });
}
