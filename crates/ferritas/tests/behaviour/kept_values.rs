//! Collectors that keep or take over values.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn a_collector_keeps_the_value_that_a_removal_or_a_destruction_took() {
    let endings: [Edit; 5] = [
        |game, entity| game.remove::<Health>(entity),
        |game, entity| _ = game.take::<Health>(entity),
        |game, entity| game.remove_all(entity),
        |game, entity| game.destroy(entity),
        |game, _| game.reset(),
    ];
    for end in endings {
        on_every_path(|game| {
            let entity = game.spawn((Health(1), Cargo([5; 32])));
            let mut losses = Collector::new(game, healthy().left().keep::<Health>());
            game.replace(entity, Health(2));
            end(game, entity);
            game.spawn(Health(9));
            let batch = losses.drain(game);
            assert_eq!(*batch, [entity]);
            assert_eq!((batch.previous(entity), batch.removed(entity)), (Some(&Health(1)), Some(&Health(2))));
        });
    }
}

#[test]
fn the_previous_value_is_that_of_the_last_drain_however_it_was_overwritten() {
    let doublings: [Edit; 5] = [
        |game, entity| game.replace(entity, Health(game.entity(entity).health().0 * 2)),
        |game, entity| game.modify(entity, |health: &mut Health| health.0 *= 2),
        |game, entity| game.modify_many::<&mut Health, 1, _>([entity], |[health]| health.0 *= 2),
        |game, _| game.query::<&mut Health>().for_each(|health| health.0 *= 2),
        |game, _| game.query::<Tracked<Health>>().for_each(|mut health| health.0 *= 2),
    ];
    for double in doublings {
        on_every_path(|game| {
            let mut changes = Collector::new(game, healthy().added().keep::<Health>());
            let entity = game.spawn(Health(1));
            for previous in [None, Some(&Health(4)), Some(&Health(16))] {
                double(game, entity);
                double(game, entity);
                let batch = changes.drain(game);
                assert_eq!((batch.previous(entity), batch.removed::<Health>(entity)), (previous, None));
            }
        });
    }
}

#[test]
fn a_value_that_cannot_be_cloned_is_taken_over_and_dropped_once() {
    on_every_path(|game| {
        let drops = Log::new();
        let mut views = Collector::new(game, Matcher::all_of::<Token>().left().take_over::<Token>());
        let [first, second] = ["a", "b"].map(|name| game.spawn(drops.token(name)));
        game.replace(first, drops.token("c"));
        game.destroy(second);
        game.remove::<Token>(first);
        let taken: Vec<_> = views.drain(game).take::<Token>().take(2).collect();
        assert_eq!(taken.iter().map(|(entity, it)| (*entity, it.0)).collect::<Vec<_>>(), [(first, "a"), (second, "b")]);
        assert!(drops.take().is_empty());
        views.drain(game);
        drop(taken);
        assert_eq!(drops.take(), ["c", "a", "b"]);
    });
}

#[test]
fn values_are_dropped_at_once_again_when_their_taker_is_dropped() {
    on_every_path(|game| {
        let drops = Log::new();
        let views = Collector::new(game, Matcher::all_of::<Token>().left().take_over::<Token>());
        let [first, second] = ["a", "b"].map(|name| game.spawn(drops.token(name)));
        game.destroy(first);
        drop(views);
        game.destroy(second);
        assert_eq!(drops.take(), ["a", "b"]);
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_second_collector_cannot_take_over_the_same_component() {
    let mut game = Context::<Game>::new();
    let trigger = || healthy().left().take_over::<Token>().named("fade");
    let _first = Collector::new(&mut game, trigger());
    let text = "cannot take over Token in Game: the collector `fade` already does, and a value has one owner. \
                Drop that collector, or `keep` copies instead.";
    assert_refused!(
        game,
        Collector::new(&mut game, trigger()),
        Collector::try_new(&mut game, trigger()),
        AlreadyTakenOver,
        text
    );
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn asking_a_batch_for_values_that_were_not_kept_names_the_cure() {
    let mut game = Context::<Game>::new();
    let mut changes = Collector::new(&mut game, healthy().added());
    let text = |call| {
        format!("this Game batch has no values of Health. Ask for them with `.{call}::<Health>()` on the trigger.")
    };
    let mut batch = changes.drain(&mut game);
    assert_eq!(panic_text(|| batch.removed::<Health>(Entity::DANGLING).is_some()), text("keep"));
    assert_eq!(panic_text(|| batch.take::<Health>().count()), text("take_over"));
}
