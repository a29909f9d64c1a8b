//! `mem::forget` on everything that the library hands out.

#![expect(clippy::forget_non_drop, reason = "a type without a destructor today may gain one")]

use std::mem::forget;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ferritas::prelude::*;

use crate::ledger::{Label, assert_balanced};
use crate::parts::*;

type Game = Context<Narrow>;

/// Entities with `Small` and `Heap` over two blocks, and a collector of writes to `Small`.
fn watched() -> (Game, Vec<Entity<Narrow>>, Collector<Narrow>) {
    let mut game = Game::new();
    let entities = game.spawn_batch((0..100).map(|number| (Small::of(number), Heap::of(number))));
    let collector = Collector::new(&mut game, Matcher::all_of::<Small>().updated());
    (game, entities, collector)
}

fn write_and_forget(game: &mut Game) {
    let mut query = game.query::<&mut Small>();
    query.iter().next().unwrap().write(500);
    forget(query);
}

#[test]
fn the_writes_of_a_forgotten_query_are_announced_before_any_later_change() {
    type Change = fn(&mut Game, Entity<Narrow>);
    let changes: [Change; 12] = [
        |game, _| _ = game.spawn(Marked),
        |game, _| _ = game.build().spawn(),
        |game, _| _ = game.spawn_batch([Marked]),
        |game, entity| game.set::<Marked>(entity, true),
        |game, entity| game.replace(entity, Heap::of(1)),
        |game, entity| game.modify(entity, |heap: &mut Heap| heap.write(1)),
        |game, entity| game.remove::<Small>(entity),
        |game, entity| game.remove_all(entity),
        |game, entity| game.destroy(entity),
        |game, entity| _ = game.copy_of(entity).spawn(),
        |game, _| game.query::<&mut Heap>().for_each(|heap| heap.write(1)),
        |game, _| game.reset(),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let (mut game, entities, collector) = watched();
        write_and_forget(&mut game);
        change(&mut game, entities[0]);
        assert_eq!(collector.pending(&game), entities.len(), "change {number}");
    }
}

#[test]
fn a_snapshot_remembers_the_writes_of_a_forgotten_query() {
    let (mut game, entities, mut collector) = watched();
    write_and_forget(&mut game);
    let snapshot = game.snapshot();
    collector.clear(&mut game);
    game.restore(&snapshot);
    assert!(collector.drain(&mut game).contains(&entities[0]));
}

#[test]
fn a_query_that_a_queued_edit_forgets_while_the_context_catches_up_is_noticed_too() {
    let (mut game, entities, _) = watched();
    let mut collector = Collector::new(&mut game, Matcher::all_of::<Heap>().updated());
    let small = game.group(Matcher::all_of::<Small>());
    game.on(On::Updated(small), |_, _, edits| {
        edits.unsubscribe();
        edits.run(|game| {
            let mut query = game.query::<&mut Heap>();
            query.for_each(|heap| heap.write(1));
            forget(query);
        });
    });
    write_and_forget(&mut game);
    game.query::<&mut Small>().for_each(|small| small.write(1));
    assert_eq!(*collector.drain(&mut game), entities);
}

#[test]
fn what_a_forgotten_iterator_has_handed_out_counts_as_written() {
    let (mut game, entities, mut collector) = watched();
    let mut query = game.query::<&mut Small>();
    let (mut items, others) = query.split();
    items.nth(70).unwrap().write(500);
    forget((items, others));
    query.iter().next().unwrap().write(500);
    drop(query);
    assert_eq!(*collector.drain(&mut game), entities[..=70]);
}

#[test]
fn a_forgotten_tracked_value_counts_if_it_was_written() {
    let (mut game, entities, mut collector) = watched();
    game.query::<Tracked<Small>>().for_each(|mut small| {
        if small.number() == 70 {
            small.write(500);
        }
        forget(small);
    });
    assert_eq!(*collector.drain(&mut game), [entities[70]]);
}

#[test]
fn the_marks_of_a_forgotten_tracked_query_do_not_count_for_the_next() {
    let (mut game, _, mut collector) = watched();
    let mut query = game.query::<Tracked<Small>>();
    query.for_each(|mut small| small.write(500));
    forget(query);
    assert_eq!(collector.drain(&mut game).len(), 100);
    game.query::<Tracked<Small>>().for_each(|small| assert_eq!(small.number(), 500));
    assert_eq!(collector.drain(&mut game).len(), 0);
}

#[test]
fn the_components_of_a_forgotten_builder_reach_no_entity_and_no_handler() {
    let (mut game, entities, _) = watched();
    let (heap, calls) = (game.group(Matcher::all_of::<Heap>()), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&calls);
    game.on(On::Added(heap), move |_, event, _| {
        assert!(event.previous().is_none(), "{event:?}");
        counter.fetch_add(1, Ordering::Relaxed);
    });
    let abandon = |game: &mut Game| forget(game.build().with(Heap::of(500)).with(Bulky::of(500)));
    abandon(&mut game);
    let new = game.build().with(Marked).spawn();
    assert_eq!(game.components_of(new).count(), 1);
    abandon(&mut game);
    game.add(new, Heap::of(1));
    abandon(&mut game);
    game.modify(new, |heap: &mut Heap| heap.write(2));
    abandon(&mut game);
    game.shrink_to_fit();
    game.query::<&mut Heap>().for_each(|heap| heap.write(3));
    abandon(&mut game);
    assert_eq!(game.take::<Heap>(entities[0]).number(), 3);
    assert_eq!((calls.load(Ordering::Relaxed), game.read::<&Bulky>().count()), (2 + 101, 0));
    abandon(&mut game);
    drop(game);
    assert_balanced();
}

#[test]
fn the_values_that_a_forgotten_batch_did_not_hand_over_are_dropped_once() {
    let (mut game, entities, _) = watched();
    let mut collector = Collector::new(&mut game, Matcher::all_of::<Heap>().left().keep::<Heap>().take_over::<Heap>());
    game.destroy_all();
    let mut batch = collector.drain(&mut game);
    let mut values = batch.take::<Heap>();
    assert_eq!(values.next().map(|(owner, heap)| (owner, heap.number())), Some((entities[0], 0)));
    forget(values);
    forget(batch);
    assert!(collector.drain(&mut game).is_empty());
    assert_balanced();
}

#[test]
fn forgetting_a_reader_or_an_unfinished_call_changes_nothing() {
    let (mut game, entities, collector) = watched();
    game.add(entities[0], Team::of(1));
    forget(game.read::<&Heap>());
    forget(game.read_each::<&Heap>(&entities));
    forget(game.members(&Matcher::all_of::<Heap>()));
    forget(game.entities_with::<Team>(&Label::new(1)));
    forget(game.components_of(entities[0]));
    forget(game.entity_mut(entities[0]));
    forget(game.copy_of(entities[0]));
    forget(game.query::<&mut Small>());
    game.destroy(entities[0]);
    assert_eq!((game.len(), collector.pending(&game)), (99, 0));
    drop(game);
    assert_balanced();
}

/// These own memory, which `forget` would leak. To the context, outliving it is the same.
#[test]
fn the_context_may_be_dropped_before_everything_that_refers_to_it() {
    let (mut game, entities, collector) = watched();
    let subscription = game.on(On::Created, |_, _, _| ());
    let (inbox, snapshot) = (game.inbox(), game.snapshot());
    drop(game);
    subscription.unsubscribe();
    inbox.replace(entities[0], Heap::of(1));
    let mut other = Game::new();
    other.restore(&snapshot);
    assert_eq!(other.len(), entities.len());
    drop((collector, inbox, snapshot, other));
    assert_balanced();
}
