//! Reading and writing the entities of a list or a batch.

use ferritas::prelude::*;
use ferritas::{EntityList, ErrorKind};

use crate::paths::on_every_path;
use crate::support::*;

fn write_all<C: Has<Health>>(game: &mut Context<C>) {
    game.query::<&mut Health>().for_each(|health| health.0 += 1);
}

/// Checks `read_each` against `get`, when it is folded after some steps and when it is stepped to the end.
#[track_caller]
fn assert_reads(game: &Context<Game>, list: &impl EntityList<Game>, handles: &[Entity<Game>]) {
    let expected: Vec<_> = handles.iter().filter_map(|&it| Some((it, game.get::<Health>(it)?))).collect();
    for steps in [0, 1, 70, usize::MAX] {
        let mut items = game.read_each::<(Entity<Game>, &Health)>(list);
        let mut actual: Vec<_> = std::iter::from_fn(|| items.next()).take(steps).collect();
        items.for_each(|item| actual.push(item));
        assert_eq!(actual, expected);
    }
}

#[test]
fn the_batch_of_a_query_follows_every_change_of_population_from_frame_to_frame() {
    let mut game = Context::<Game>::new();
    game.spawn_batch((0..300).map(Health));
    let mut written = Collector::new(&mut game, healthy().updated());
    type Change = fn(&mut Context<Game>, &[Entity<Game>]);
    let changes: [Change; 5] = [
        |_, _| (),
        |game, all| {
            game.destroy(all[70]);
            game.spawn(Health(0));
        },
        |game, all| game.destroy(all[3]),
        |game, all| game.remove::<Health>(all[130]),
        |game, _| game.shrink_to_fit(),
    ];
    for change in changes {
        let all: Vec<_> = game.members(&healthy()).iter().collect();
        change(&mut game, &all);
        // A collector has two lists that take turns, so each is met both before and after it is brought up to date.
        for _ in 0..4 {
            write_all(&mut game);
            assert_eq!(drain(&mut written, &mut game), game.members(&healthy()).iter().collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_batch_of_a_query_is_whole_after_frames_in_which_other_entities_were_collected() {
    let mut game = Context::<Game>::new();
    let all = game.spawn_batch((0..200).map(Health));
    let mut written = Collector::new(&mut game, healthy().updated());
    for frame in 0..12 {
        let first = [&[][..], &all[190..], &[]][frame / 2 % 3];
        first.iter().for_each(|&entity| game.replace(entity, Health(0)));
        if frame < 4 || first.is_empty() {
            write_all(&mut game);
            assert_eq!(drain(&mut written, &mut game), [first, &all[..200 - first.len()]].concat());
        } else {
            assert_eq!(drain(&mut written, &mut game), first);
        }
    }
}

#[test]
fn the_batch_of_a_query_has_the_entities_of_the_present_timeline() {
    context!(Arena: Health);
    let mut game = Context::<Arena>::new();
    let all = game.spawn_batch((0..64).map(Health));
    let mut written = Collector::new(&mut game, Matcher::all_of::<Health>().updated());
    let start = game.snapshot();
    for &victim in &all[..4] {
        game.restore(&start);
        game.destroy(victim);
        game.spawn(Health(0));
        for _ in 0..2 {
            write_all(&mut game);
            assert_eq!(*written.drain(&mut game), game.entities().collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_filter_drops_its_entities_from_the_batch_of_a_query_and_only_while_it_says_so() {
    let mut game = Context::<Game>::new();
    let all = game.spawn_batch((0..200).map(Health));
    let mut written = Collector::new(&mut game, healthy().updated().if_matches(healthy().none_of::<Frozen>()));
    for frozen in [None, Some(127), Some(128), None, None, Some(0), Some(199), None, None] {
        all.iter().enumerate().for_each(|(position, &entity)| game.set::<Frozen>(entity, Some(position) == frozen));
        write_all(&mut game);
        let batch = written.drain(&mut game);
        let expected: Vec<_> = all.iter().copied().filter(|&entity| !game.has::<Frozen>(entity)).collect();
        assert_eq!(*batch, expected);
        assert_reads(&game, &batch, &expected);
    }
}

#[test]
fn reading_a_batch_sees_what_has_happened_since_it_was_drained() {
    let mut game = Context::<Game>::new();
    let all = game.spawn_batch((0..330).map(Health));
    let mut written = Collector::new(&mut game, healthy().updated());
    game.replace(all[100], Health(0));
    write_all(&mut game);
    let batch = written.drain(&mut game);
    assert_reads(&game, &batch, &batch);

    game.destroy(all[130]);
    game.spawn_batch((0..60).map(Health));
    all[192..256].iter().chain(all[256..320].iter().step_by(2)).for_each(|&entity| game.remove::<Health>(entity));
    assert_reads(&game, &batch, &batch);
    assert_eq!(game.read_each::<&Health>(&batch).count(), 330 - 1 - 64 - 32);
}

#[test]
fn reading_a_batch_never_takes_the_next_entity_in_a_slot_for_one_that_died() {
    type Change = fn(&mut Context<Game>, Entity<Game>);
    let changes: [Change; 4] = [
        |_, _| (),
        |game, first| game.destroy(first),
        |game, _| game.destroy_all(),
        |game, first| {
            game.destroy(first);
            ferritas::pack(game);
        },
    ];
    for (change, before_draining) in changes.into_iter().flat_map(|change| [(change, true), (change, false)]) {
        let mut game = Context::<Game>::new();
        let all = game.spawn_batch((0..200).map(Health));
        let mut written = Collector::new(&mut game, healthy().updated());
        game.modify_each::<&mut Health>(&[all[0], all[70], all[199]], |health| health.0 += 1);
        let change = |game: &mut Context<Game>| {
            change(game, all[0]);
            game.spawn_batch((1000..1200).map(Health));
        };
        if before_draining {
            change(&mut game);
        }
        let batch = written.drain(&mut game);
        if !before_draining {
            change(&mut game);
        }
        assert_eq!(*batch, [all[0], all[70], all[199]]);
        assert_reads(&game, &batch, &batch);
    }
}

#[test]
fn a_batch_vouches_for_its_entities_neither_in_another_instance_nor_after_a_restore() {
    context!(Copyable: Health);
    let [mut game, other] = [0, 1].map(|replaced| {
        let mut game = Context::<Copyable>::new();
        let pair = game.spawn_batch([Health(0), Health(1)]);
        game.destroy(pair[replaced]);
        game.spawn(Health(2));
        game
    });
    let mut written = Collector::new(&mut game, Matcher::all_of::<Health>().updated().transient());
    write_all(&mut game);
    let batch = written.drain(&mut game);
    assert_eq!(game.read_each::<&Health>(&batch).count(), 2);
    assert_eq!(other.read_each::<&Health>(&batch).count(), 0);

    game.restore(&other.snapshot());
    assert_eq!(game.read_each::<&Health>(&batch).count(), 0);
}

#[test]
fn the_batch_of_another_instance_yields_only_live_entities() {
    let [mut game, mut other] = [200, 20].map(|count| {
        let mut game = Context::<Game>::new();
        game.spawn_batch((0..count).map(Health));
        game
    });
    let mut written = Collector::new(&mut game, healthy().updated());
    write_all(&mut game);
    let batch = written.drain(&mut game);
    assert_eq!(other.read_each::<Entity<Game>>(&batch).count(), 20);
    other.modify_each::<&mut Health>(&batch, |health| health.0 = 1);
    assert_eq!(healths(&other), [1; 20]);
}

#[test]
fn modify_each_goes_in_order_skips_what_does_not_match_and_counts_as_a_replace() {
    on_every_path(|game| {
        let mut list = game.spawn_batch((0..100).map(|n| (Health(n), Speed(n))));
        game.destroy(list[5]);
        game.remove::<Speed>(list[6]);
        list.extend([game.spawn((Health(-1), Speed(-1))), list[0], Entity::DANGLING]);
        list.reverse();
        let mut written = Collector::new(game, healthy().updated());
        let mut read = Collector::new(game, Matcher::all_of::<Speed>().updated());
        let mut met = Vec::new();
        game.modify_each::<(Entity<Game>, &mut Health, &Speed)>(&list, |(entity, health, speed)| {
            health.0 -= speed.0 + 1;
            met.push(entity);
        });
        list.retain(|&entity| game.has::<Speed>(entity));
        assert_eq!(met, list);
        assert_eq!(healths(game), [&[-2][..], &[-1; 98], &[6]].concat());
        assert_eq!((drain(&mut written, game), drain(&mut read, game)), (list[..99].to_vec(), vec![]));
    });
}

#[test]
fn modify_each_counts_only_the_values_that_are_there_and_the_tracked_ones_that_are_written() {
    on_every_path(|game| {
        let list = [game.spawn(Health(1)), game.spawn((Health(2), Speed(0)))];
        let mut healths = Collector::new(game, healthy().updated());
        let mut speeds = Collector::new(game, Matcher::all_of::<Speed>().updated());
        game.modify_each::<Option<&mut Speed>>(&list, |_| ());
        assert_eq!(drain(&mut speeds, game), [list[1]]);
        game.modify_each::<(&mut Health, Option<&mut Speed>)>(&list, |_| ());
        assert_eq!((drain(&mut healths, game), drain(&mut speeds, game)), (list.to_vec(), vec![list[1]]));
        game.modify_each::<Tracked<Health>>(&list, |mut health| {
            if health.0 == 1 {
                health.0 = 0;
            }
        });
        assert_eq!(drain(&mut healths, game), [list[0]]);
    });
}

#[test]
fn the_edits_that_handlers_queue_during_modify_each_run_after_the_last_entity() {
    let mut game = Context::<Game>::new();
    let list = game.spawn_batch([Health(1), Health(2)]);
    let (group, last) = (game.group(healthy()), list[1]);
    game.on(On::Updated(group), move |_, _, edits| edits.add(last, Frozen));
    let outcome = game.try_modify_each::<ferritas::Without<&mut Health, Frozen>>(&list, |health| health.0 += 10);
    assert_eq!((outcome.unwrap_err().kind(), healths(&game)), (ErrorKind::QueuedEdit, vec![11, 12]));
}

#[test]
#[cfg_attr(panic = "abort", ignore)]
fn a_panic_ends_modify_each_and_the_writes_before_it_are_noticed() {
    on_every_path(|game| {
        let list = game.spawn_batch([1, 2, 3].map(Health));
        let mut written = Collector::new(game, healthy().updated());
        let edit = |health: &mut Health| {
            health.0 *= 10;
            assert!(health.0 != 20, "boom");
        };
        assert_eq!(panic_text(|| game.modify_each::<&mut Health>(&list, edit)), "boom");
        assert_eq!(healths(game), [3, 10, 20]);
        assert!(drain(&mut written, game).starts_with(&list[..2]));
    });
}

#[test]
fn a_filter_is_asked_once_about_each_entity() {
    let (mut game, asked) = (Context::<Game>::new(), Log::new());
    let log = asked.clone();
    let odd = healthy().added().filter(move |entity| {
        log.push(entity.health().0);
        entity.health().0 % 2 == 1
    });
    let mut collector = Collector::new(&mut game, odd);
    game.spawn_batch((1..=4).map(Health));
    assert_eq!((collector.drain(&mut game).len(), asked.take()), (2, vec![1, 2, 3, 4]));
}
