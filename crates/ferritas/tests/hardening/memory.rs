//! A long churn at constant population holds constant memory.

use std::collections::VecDeque;

use ferritas::prelude::*;

use crate::ledger::Label;
use crate::parts::*;

type Game = Context<Narrow>;

const POPULATION: usize = 100;
const BIRTHS_PER_FRAME: usize = 5;
const WARM_UP_FRAMES: usize = 200;
const FRAMES: usize = 1_000;

/// Replaces the oldest entities in every frame, and lets `each_birth` have each new one and `each_frame` end the frame.
///
/// A table may still double once after the warm-up, so some growth is allowed: less than a leak of one handle a frame.
fn assert_constant_memory(
    game: &mut Game,
    each_birth: &mut dyn FnMut(&mut Game, Entity<Narrow>, u32),
    each_frame: &mut dyn FnMut(&mut Game),
) {
    let (mut living, mut number) = (VecDeque::new(), 0);
    let mut frame = || {
        for _ in 0..BIRTHS_PER_FRAME {
            number += 1;
            // The shape drifts, so blocks and pages pass from one to another.
            let builder = game.build().with(Small::of(number)).with(Heap::of(number));
            let kind = [Kind::Large, Kind::Bulky, Kind::Ghost, Kind::View][number as usize / 150 % 4];
            let entity = (kind.calls().with)(builder, number).spawn();
            each_birth(game, entity, number);
            living.push_back(entity);
        }
        living.drain(..living.len().saturating_sub(POPULATION)).for_each(|oldest| game.destroy(oldest));
        each_frame(game);
    };
    let mut held = 0;
    let mut peak_during = |frames: usize| {
        let held_after_frame = (0..frames).map(|_| {
            held += allocation_counter::measure(&mut frame).bytes_current;
            held
        });
        held_after_frame.max().unwrap()
    };
    let (warm, late) = (peak_during(WARM_UP_FRAMES), peak_during(FRAMES));
    assert!(late - warm < (FRAMES * size_of::<Entity<Narrow>>()) as i64, "it grew by {} bytes", late - warm);
}

#[test]
#[should_panic(expected = "it grew by")]
fn the_check_notices_a_collector_that_is_never_drained() {
    let mut game = Game::new();
    let _collector = Collector::new(&mut game, Matcher::all_of::<Large>().entered());
    assert_constant_memory(&mut game, &mut |_, _, _| (), &mut |_| ());
}

#[test]
fn collecting_keeping_and_taking_over_hold_constant_memory() {
    let mut game = Game::new();
    let trigger = || Matcher::all_of::<Heap>().added_or_removed();
    let mut drained = [trigger().keep::<Heap>(), trigger().take_over::<View>()].map(|it| Collector::new(&mut game, it));
    let inactive = Collector::new(&mut game, trigger().keep::<Heap>());
    inactive.deactivate(&mut game);
    assert_constant_memory(&mut game, &mut |game, entity, _| game.replace(entity, Heap::of(0)), &mut |game| {
        drained.iter_mut().for_each(|collector| assert!(!collector.drain(game).is_empty()));
        drop(Collector::new(game, trigger().keep::<Heap>()));
    });
}

#[test]
fn indices_hold_constant_memory_although_no_key_comes_twice() {
    let mut game = Game::new();
    let index = game.add_multi_index(Matcher::all_of::<Cell>(), |keys| {
        let cell = keys.get().map_or(0, Cell::number);
        [cell, cell / 10, 0]
    });
    let mut each_birth = |game: &mut Game, entity, number| {
        game.add(entity, Id::of(number));
        game.add(entity, Team::of(number / 20));
        game.add(entity, Cell::of(number));
        assert!(game.try_spawn((Team::of(u32::MAX - number), Id::of(number))).is_err());
        assert_eq!(game.entity_with::<Id>(&Label::new(number + 1)), None);
        assert!(game.lookup(index, &(number + 1)).is_empty());
    };
    assert_constant_memory(&mut game, &mut each_birth, &mut |_| ());
}

#[test]
fn names_retains_and_lookups_hold_constant_memory() {
    let mut each_birth = |game: &mut Game, entity, number: u32| {
        game.rename(entity, &format!("{number:08}"));
        game.retain(entity, "test");
        assert_eq!(game.find_by_creation_index(u64::from(number) - 1), Some(entity));
    };
    assert_constant_memory(&mut Game::new(), &mut each_birth, &mut |game| {
        game.retained_entities().into_iter().for_each(|entity| game.release(entity, "test"));
        game.group(Matcher::all_of::<Small>());
    });
}

#[test]
fn handlers_and_queued_edits_hold_constant_memory() {
    let mut game = Game::new();
    let group = game.group(Matcher::all_of::<Heap>());
    game.on(On::Entered(group), |_, event, edits| edits.replace(event.entity(), Small::of(0)));
    let mut each_birth = |game: &mut Game, entity, _| {
        game.on(On::EntityDestroyed(entity), move |_, _, edits| edits.destroy(entity));
        game.on(On::Left(group), |_, _, edits| edits.unsubscribe());
        game.on(On::GroupCreated, |_, _, _| ()).unsubscribe();
        game.inbox().replace(entity, Heap::of(0));
    };
    assert_constant_memory(&mut game, &mut each_birth, &mut Game::apply_inbox);
}

#[test]
fn listeners_hold_constant_memory() {
    let mut each_birth = |game: &mut Game, entity, _| {
        game.listen::<Heap>().of(entity).with_current().added(|_: &mut Game, _, _: &Heap| ());
        game.listen::<Heap>().removed(|_: &mut Game, _| ()).unsubscribe();
    };
    assert_constant_memory(&mut Game::new(), &mut each_birth, &mut Game::notify_listeners);
}

#[test]
fn rolling_back_again_and_again_holds_constant_memory() {
    let mut game = Game::new();
    let mut view = Collector::new(&mut game, Matcher::all_of::<Team>().left().transient());
    let mut snapshot = game.snapshot();
    let mut frame = 0u32;
    assert_constant_memory(
        &mut game,
        &mut |game, entity, number| game.add(entity, Team::of(number / 20)),
        &mut |game| {
            frame += 1;
            if frame.is_multiple_of(4) {
                game.snapshot_into(&mut snapshot);
                game.spawn((Id::of(frame), Bulky::of(frame)));
                game.restore(&snapshot);
            }
            view.drain(game);
        },
    );
}
