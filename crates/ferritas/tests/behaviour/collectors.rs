//! What collectors gather, and in which order.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

#[test]
fn each_trigger_fires_for_its_own_changes() {
    on_every_path(|game| {
        let group = game.group(healthy().none_of::<Frozen>());
        let triggers =
            [Group::added, Group::removed, Group::added_or_removed, Group::entered, Group::updated, Group::left];
        let mut collectors = triggers.map(|trigger| Collector::new(game, trigger(group)));
        let mut fired = |game: &mut Context<Game>| collectors.each_mut().map(|it| it.drain(game).len());
        let (entered, updated, left) = ([1, 0, 1, 1, 0, 0], [1, 1, 1, 0, 1, 0], [0, 1, 1, 0, 0, 1]);
        let entity = game.spawn((Health(1), Speed(1)));
        assert_eq!(fired(game), entered);
        game.replace(entity, Health(1));
        assert_eq!(fired(game), updated);
        game.modify(entity, |_: &mut Health| ());
        assert_eq!(fired(game), updated);
        game.query::<&mut Health>().for_each(|_| ());
        assert_eq!(fired(game), updated);
        game.replace(entity, Speed(2));
        assert_eq!(fired(game), [0; 6]);
        game.set::<Frozen>(entity, true);
        assert_eq!(fired(game), left);
        game.replace(entity, Health(2));
        assert_eq!(fired(game), [0; 6]);
        game.set::<Frozen>(entity, false);
        assert_eq!(fired(game), entered);
        game.remove::<Health>(entity);
        assert_eq!(fired(game), left);
        game.replace(entity, Health(3));
        assert_eq!(fired(game), entered);
        game.destroy(entity);
        assert_eq!(fired(game), left);
    });
}

#[test]
fn a_spawned_entity_never_passes_through_a_group_that_a_part_of_it_would_match() {
    on_every_path(|game| {
        let mut thawed = Collector::new(game, healthy().none_of::<Frozen>().added_or_removed());
        game.spawn((Health(1), Frozen));
        game.build().with(Health(1)).with(Frozen).spawn();
        assert_eq!(drain(&mut thawed, game), []);
    });
}

#[test]
fn a_collector_starts_empty_and_lists_each_entity_once_in_the_order_first_collected() {
    on_every_path(|game| {
        let [first, _, third] = [1, 2, 3].map(|n| game.spawn(Health(n)));
        let mut changes = Collector::new(game, healthy().added());
        [third, first, third].into_iter().for_each(|entity| game.replace(entity, Health(0)));
        assert_eq!(changes.pending(game), 2);
        assert_eq!(drain(&mut changes, game), [third, first]);
        assert_eq!(drain(&mut changes, game), []);
    });
}

#[test]
fn an_entity_for_which_two_triggers_fire_is_in_the_batch_once() {
    on_every_path(|game| {
        let mut changes = Collector::new(game, healthy().added().or(Matcher::all_of::<Speed>().added_or_removed()));
        let (both, fast) = (game.spawn((Health(1), Speed(1))), game.spawn(Speed(1)));
        game.query::<(&mut Health, &mut Speed)>().for_each(|_| ());
        game.destroy(both);
        assert_eq!(drain(&mut changes, game), [both, fast]);
    });
}

#[test]
fn a_slot_that_is_reused_twice_before_the_drain_gives_each_entity_that_triggered_once() {
    on_every_path(|game| {
        let mut changes = Collector::new(game, healthy().updated());
        let successors = [true, false, true, false].map(|triggers| {
            game.destroy_all();
            let entity = game.spawn(Health(0));
            if triggers {
                game.replace(entity, Health(1));
                game.query::<&mut Health>().for_each(|_| ());
            }
            entity
        });
        assert!(successors.iter().all(|entity| entity.to_bits() as u32 == 0), "the test needs one slot");
        assert_eq!(drain(&mut changes, game), [successors[0], successors[2]]);
    });
}

#[test]
fn more_than_sixty_four_collectors_each_tell_an_entity_from_its_successor() {
    let mut game = Context::<Game>::new();
    let mut collectors: Vec<_> = (0..130).map(|_| Collector::new(&mut game, healthy().added())).collect();
    let first = game.spawn(Health(1));
    game.destroy(first);
    let second = game.spawn(Health(2));
    collectors.iter_mut().for_each(|collector| assert_eq!(drain(collector, &mut game), [first, second]));
}

#[test]
fn a_deactivated_collector_forgets_and_ignores_changes_until_it_is_activated() {
    on_every_path(|game| {
        let mut changes = Collector::new(game, healthy().added());
        let first = game.spawn(Health(1));
        changes.deactivate(game);
        game.spawn(Health(2));
        assert!(!changes.is_active(game));
        changes.activate(game);
        let third = game.spawn(Health(3));
        changes.activate(game);
        game.replace(first, Health(0));
        assert_eq!(drain(&mut changes, game), [third, first]);
    });
}

#[test]
fn a_cleared_collector_forgets_and_goes_on() {
    on_every_path(|game| {
        let mut changes = Collector::new(game, healthy().added());
        let [_, second] = [1, 2].map(|n| game.spawn(Health(n)));
        changes.clear(game);
        game.replace(second, Health(0));
        assert_eq!(drain(&mut changes, game), [second]);
    });
}

#[test]
fn a_new_collector_inherits_nothing_from_a_dropped_one() {
    on_every_path(|game| {
        let dropped = Collector::new(game, healthy().added());
        let entity = game.spawn(Health(1));
        drop(dropped);
        let mut speeds = Collector::new(game, Matcher::all_of::<Speed>().added());
        game.spawn(Health(2));
        game.add(entity, Speed(1));
        assert_eq!(drain(&mut speeds, game), [entity]);
    });
}

#[test]
fn filters_judge_an_entity_as_it_is_at_the_drain() {
    on_every_path(|game| {
        let weak = healthy().added().filter(|it| it.get::<Health>().is_some_and(|health| health.0 < 5));
        let frozen = healthy().added().if_matches(Matcher::all_of::<Frozen>());
        let [mut weak, mut frozen] = [weak, frozen].map(|trigger| Collector::new(game, trigger));
        let [healed, hurt] = [1, 2].map(|n| game.spawn(Health(n)));
        game.entity_mut(healed).replace_health(9).set_frozen(true);
        assert_eq!((drain(&mut weak, game), drain(&mut frozen, game)), (vec![hurt], vec![healed]));
    });
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_collector_refuses_another_instance() {
    let mut collector = Collector::new(&mut Context::new(), healthy().added());
    assert_eq!(
        panic_text(|| drain(&mut collector, &mut Context::new())),
        "the collector `all(Health) added` belongs to another instance of Game. Build one for this instance, or keep \
         the instance and `reset` it."
    );
}

#[test]
fn stock_filters_run_before_custom_ones() {
    let mut game = Context::<Game>::new();
    let trigger = healthy().added().filter(|entity| entity.health().0 > 0).if_matches(healthy());
    let mut changes = Collector::new(&mut game, trigger);
    let [lost, kept] = [1, 2].map(|n| game.spawn(Health(n)));
    game.remove::<Health>(lost);
    assert_eq!(drain(&mut changes, &mut game), [kept]);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn joining_a_trigger_that_has_a_filter_is_refused() {
    let (game, plain, filtered) = (Context::new(), || healthy().left(), || healthy().added().if_alive());
    let text =
        "cannot join Game triggers with `or` when one has a filter: it would apply to both. Put filters after `or`.";
    assert_refused!(game, plain().or(filtered()), filtered().try_or(plain()), InvalidMatcher, text);
}
