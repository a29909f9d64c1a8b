//! Slots that have been used as often as a handle can count, reached through an edited save.

use std::collections::BTreeSet;

use ferritas::prelude::*;
use ferritas::save::{Format, Options};

#[derive(Component, Clone, Copy)]
struct Spark;

context!(Old: Spark);

const LAST_GENERATION: u64 = (1 << 31) - 1;
const SLOTS: usize = 128;

fn generation(entity: Entity<Old>) -> u64 {
    entity.to_bits() >> 32
}

fn save(game: &Context<Old>) -> Vec<u8> {
    let mut bytes = Vec::new();
    Options::new().format(Format::Json).write(game, &mut bytes).unwrap();
    bytes
}

fn load(bytes: &[u8]) -> Context<Old> {
    let mut game = Context::new();
    Options::new().read(&mut game, bytes).unwrap();
    game
}

/// An empty context in which each slot has 0, 1 or 2 entities left in it.
fn worn_out() -> Context<Old> {
    let mut document: serde_json::Value = serde_json::from_slice(&save(&Context::new())).unwrap();
    document["contexts"]["Old"]["generations"] = (0..SLOTS as u64).map(|slot| LAST_GENERATION - slot % 3).collect();
    load(document.to_string().as_bytes())
}

/// Spawns, and destroys all but a few. Returns every handle.
fn churn(game: &mut Context<Old>, rounds: usize) -> Vec<Entity<Old>> {
    let mut issued = Vec::new();
    for _ in 0..rounds {
        let entities = game.spawn_batch([Spark; 50]);
        entities[1..].iter().for_each(|&entity| game.destroy(entity));
        issued.extend(entities);
    }
    issued
}

#[test]
fn a_slot_serves_up_to_its_last_generation_and_never_again() {
    let mut game = worn_out();
    let mut collector = Collector::new(&mut game, Matcher::all_of::<Spark>().entered());
    let mut issued = Vec::new();
    for _ in 0..6 {
        issued.extend(game.spawn_batch([Spark; SLOTS]));
        game.reset();
        game.shrink_to_fit();
    }
    assert_eq!(BTreeSet::from_iter(&issued).len(), issued.len());
    assert_eq!(*collector.drain(&mut game), issued);
    let worn = issued.iter().filter(|&&entity| generation(entity) > 6).count();
    assert_eq!(worn, (0..SLOTS).map(|slot| slot % 3).sum::<usize>());
    game.spawn_batch([Spark; 3 * SLOTS]);
    assert!(issued.iter().all(|&entity| !game.contains(entity) && Entity::from_bits(entity.to_bits()) == Some(entity)));
}

#[test]
fn retired_slots_stay_retired_through_a_save_and_a_restore() {
    for rounds in 1..5 {
        let mut game = worn_out();
        let earlier = churn(&mut game, rounds);
        assert!(earlier.iter().any(|&entity| generation(entity) == LAST_GENERATION));
        let (mut loaded, snapshot) = (load(&save(&game)), game.snapshot());
        let later = churn(&mut game, 5);
        assert!(later.iter().all(|entity| !earlier.contains(entity)));
        assert_eq!(churn(&mut loaded, 5), later);
        game.restore(&snapshot);
        assert_eq!(churn(&mut game, 5), later);
    }
}
