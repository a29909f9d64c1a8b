//! Random operations on a context and on a naive model of it, which must agree.
//!
//! `FERRITAS_OPERATIONS` sets the number of operations of each test, and `FERRITAS_SEED` the first seed.

mod compare;
mod dice;
mod edits;
mod naive;
mod observers;
mod places;
mod queries;
mod relations;
mod rewind;
mod run;
mod watchers;

use crate::ledger::assert_balanced;
use crate::parts::{Kit, Narrow, Wide};
use run::{Run, Watching};

/// The operations on one context. The next has the next seed, and so other groups and other parts.
const EPISODE: u64 = 1_000;
const DEFAULT_OPERATIONS: u64 = 3 * EPISODE;

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

/// Says how to get back to a failure.
struct Progress {
    seed: u64,
    operations: u64,
}

impl Drop for Progress {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let (Self { seed, operations }, thread) = (self, std::thread::current());
            let test = thread.name().filter(|&name| name != "main").unwrap_or("model");
            eprintln!(
                "to reproduce: FERRITAS_SEED={seed} FERRITAS_OPERATIONS={operations} cargo test -p ferritas --test hardening {test}"
            );
        }
    }
}

fn agree<C: Kit>(watching: Watching, population: usize, default_operations: u64) {
    let operations = setting("FERRITAS_OPERATIONS").unwrap_or(default_operations);
    let first_seed = setting("FERRITAS_SEED").unwrap_or(0);
    for episode in 0..operations.div_ceil(EPISODE) {
        let mut progress = Progress { seed: first_seed.wrapping_add(episode), operations: 1 };
        let mut run = Run::<C>::new(progress.seed, watching, population);
        for number in 1..=EPISODE.min(operations - episode * EPISODE) {
            progress.operations = number;
            run.step();
            if number % 200 == 0 {
                run.compare_everything();
            }
        }
        run.compare_everything();
        run.drain_all();
        drop(run);
        assert_balanced();
    }
}

#[test]
fn an_unwatched_context_agrees_with_the_model() {
    agree::<Narrow>(Watching::Nobody, 400, DEFAULT_OPERATIONS);
}

#[test]
fn a_context_with_collectors_agrees_with_the_model() {
    agree::<Narrow>(Watching::Collectors, 400, DEFAULT_OPERATIONS);
}

#[test]
fn a_fully_watched_context_agrees_with_the_model() {
    agree::<Narrow>(Watching::Everybody, 400, DEFAULT_OPERATIONS);
}

#[test]
fn a_fully_watched_context_of_few_entities_agrees_with_the_model() {
    agree::<Narrow>(Watching::Everybody, 12, 6 * DEFAULT_OPERATIONS);
}

#[test]
fn a_context_of_over_64_blocks_agrees_with_the_model() {
    agree::<Narrow>(Watching::Collectors, 4_500, EPISODE / 4);
}

#[test]
fn an_unwatched_context_of_over_64_components_agrees_with_the_model() {
    agree::<Wide>(Watching::Nobody, 300, DEFAULT_OPERATIONS);
}

#[test]
fn a_context_of_over_64_components_with_collectors_agrees_with_the_model() {
    agree::<Wide>(Watching::Collectors, 200, DEFAULT_OPERATIONS);
}

#[test]
fn a_fully_watched_context_of_over_64_components_agrees_with_the_model() {
    agree::<Wide>(Watching::Everybody, 200, DEFAULT_OPERATIONS);
}
