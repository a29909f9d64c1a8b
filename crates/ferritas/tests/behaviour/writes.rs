//! Which writes in place count as a replace.

use ferritas::prelude::*;

use crate::paths::on_every_path;
use crate::support::*;

/// Asserts that collectors, and handlers too, hear of exactly these of 200 entities, whose health is their number.
#[track_caller]
fn assert_announced(write: fn(&mut Context<Game>), expected: impl IntoIterator<Item = usize> + Clone) {
    for handled in [false, true] {
        on_every_path(|game| {
            let (entities, group) = (game.spawn_batch((0..200).map(Health)), game.group(healthy()));
            let expected: Vec<_> = expected.clone().into_iter().map(|number| entities[number]).collect();
            let mut collector = Collector::new(game, group.updated());
            let handler = handled.then(|| record(game, On::Updated(group)));
            write(game);
            assert_eq!(drain(&mut collector, game), expected);
            handler.inspect(|log| assert_eq!(log.take(), expected));
        });
    }
}

#[test]
fn a_mutable_borrow_counts_for_every_entity_that_the_loop_was_given() {
    assert_announced(|game| game.query::<&mut Health>().for_each(|_| ()), 0..200);
    assert_announced(|game| for _ in &mut game.query::<Option<&mut Health>>() {}, 0..200);
}

#[test]
fn a_shared_borrow_or_a_query_that_is_never_iterated_counts_for_nothing() {
    assert_announced(|game| game.query::<(&Health, Option<&mut Speed>)>().for_each(|_| ()), []);
    assert_announced(|game| drop(game.query::<&mut Health>()), []);
    assert_announced(|game| game.query::<&mut Health>().with::<Frozen>().for_each(|_| ()), []);
}

#[test]
fn after_a_break_only_the_entities_handed_out_count() {
    fn until<const LAST: i32>(game: &mut Context<Game>) {
        for health in &mut game.query::<&mut Health>() {
            if health.0 == LAST {
                break;
            }
        }
    }
    assert_announced(until::<0>, 0..=0);
    assert_announced(until::<63>, 0..=63);
    assert_announced(until::<70>, 0..=70);
    assert_announced(|game| game.query::<&mut Health>().iter().take(5).for_each(|_| ()), 0..5);
}

#[test]
fn a_query_that_is_iterated_twice_counts_each_entity_once() {
    assert_announced(
        |game| {
            let mut query = game.query::<&mut Health>();
            query.iter().nth(99);
            query.iter().nth(9);
        },
        0..100,
    );
}

#[test]
fn a_tracked_borrow_counts_only_for_the_entities_written() {
    assert_announced(
        |game| game.query::<Tracked<Health>>().iter().filter(|it| it.0 % 70 == 1).for_each(|mut it| it.0 = 0),
        [1, 71, 141],
    );
}

#[test]
fn a_tracked_write_that_nobody_watched_is_not_announced_later() {
    let mut game = Context::<Game>::new();
    game.spawn(Health(1));
    game.query::<Tracked<Health>>().for_each(|mut health| health.0 = 2);
    let mut written = Collector::new(&mut game, healthy().updated());
    game.query::<Tracked<Health>>().for_each(|health| assert_eq!(health.0, 2));
    assert_eq!(drain(&mut written, &mut game), []);
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn the_writes_of_a_forgotten_or_unwinding_query_are_announced_at_the_next_change() {
    fn forget(game: &mut Context<Game>) {
        let mut query = game.query::<&mut Health>();
        query.for_each(|health| health.0 += 1);
        std::mem::forget(query);
    }
    assert_announced(forget, 0..200);
    assert_announced(|game| _ = panic_text(|| game.query::<&mut Health>().for_each(|it| assert!(it.0 < 199))), 0..200);
}

#[test]
fn a_write_is_announced_only_to_groups_that_hold_the_entity_and_name_the_component() {
    on_every_path(|game| {
        let member = game.spawn((Health(0), Speed(0)));
        game.spawn((Health(0), Speed(0), Frozen));
        let mut thawed = Collector::new(game, healthy().none_of::<Frozen>().updated());
        let mut moving = Collector::new(game, Matcher::all_of::<Speed>().updated());
        game.query::<(&mut Health, &Speed)>().for_each(|_| ());
        assert_eq!((drain(&mut thawed, game), drain(&mut moving, game)), (vec![member], vec![]));
    });
}

#[test]
fn a_handler_hears_of_a_write_in_place_once_the_borrow_has_ended() {
    on_every_path(|game| {
        let ([first, _], log) = ([1, 2].map(|n| game.spawn(Health(n))), Log::new());
        let writer = log.clone();
        game.on(On::ComponentReplaced(first), move |game, event, _| {
            writer.push((debug((event.previous(), event.current())), healths(game)));
        });
        game.query::<&mut Health>().for_each(|health| health.0 *= 10);
        assert_eq!(log.take(), [("(None, Some(Health(10)))".to_owned(), vec![10, 20])]);
        game.modify(first, |health: &mut Health| health.0 += 1);
        assert_eq!(log.take(), [("(None, Some(Health(11)))".to_owned(), vec![11, 20])]);
    });
}

#[test]
fn a_write_does_not_count_for_the_entities_that_its_query_leaves_out() {
    let mut game = Context::<Game>::new();
    let [frozen, thawed] = [1, 2].map(|health| game.spawn(Health(health)));
    game.add(frozen, Frozen);
    let mut changes = Collector::new(&mut game, healthy().added());
    game.query::<ferritas::Without<&mut Health, Frozen>>().for_each(|health| health.0 += 1);
    assert_eq!(drain(&mut changes, &mut game), [thawed]);
    game.query::<ferritas::With<&mut Health, Frozen>>().for_each(|health| health.0 += 1);
    assert_eq!(drain(&mut changes, &mut game), [frozen]);
}

#[test]
fn a_write_is_collected_for_a_group_only_if_both_its_other_terms_hold() {
    let mut game = Context::<Game>::new();
    let member = game.spawn((Health(1), Speed(1)));
    game.spawn((Health(1), Speed(1), Frozen));
    game.spawn(Health(1));
    let mut changes = Collector::new(&mut game, Matcher::all_of::<(Health, Speed)>().none_of::<Frozen>().added());
    game.query::<&mut Health>().for_each(|health| health.0 += 1);
    assert_eq!(drain(&mut changes, &mut game), [member]);
}

#[test]
fn a_write_that_meets_two_triggers_of_a_collector_is_collected_once() {
    let mut game = Context::<Game>::new();
    let entity = game.spawn((Health(1), Speed(1)));
    for other in [healthy(), Matcher::all_of::<(Health, Speed)>()] {
        let mut changes = Collector::new(&mut game, healthy().added().or(other.added()));
        game.query::<&mut Health>().for_each(|health| health.0 += 1);
        assert_eq!(drain(&mut changes, &mut game), [entity]);
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn no_handler_runs_while_a_panic_unwinds_a_query() {
    let mut game = Context::<Game>::new();
    let (entity, group) = (game.spawn(Health(1)), game.group(healthy()));
    let updates = record(&mut game, On::Updated(group));
    assert_eq!(panic_text(|| game.query::<&mut Health>().for_each(|_| panic!("boom"))), "boom");
    assert_eq!(updates.take(), []);
    game.create();
    assert_eq!(updates.take(), [entity]);
}
