//! One context beside its model, and the choice of what to do to both.

use std::fmt::Debug;

use ferritas::Error;
use ferritas::prelude::*;

use super::dice::Dice;
use super::naive::{Model, Outcome};
use super::observers::Observers;
use super::places::Places;
use super::rewind::Moment;
use crate::parts::{Kind, Kit};
use crate::selector::Selector;

/// Decides which of the library's paths the changes take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watching {
    Nobody,
    Collectors,
    /// Also handlers, computed indices, and collectors that keep or take over values.
    Everybody,
}

pub struct Run<C: Kit> {
    pub context: Context<C>,
    pub model: Model<C>,
    pub dice: Dice,
    pub watching: Watching,
    pub population: usize,
    /// As [`Watchers::groups`](super::watchers::Watchers::groups).
    pub groups: Vec<Group<C>>,
    pub observers: Observers<C>,
    pub places: Places<C>,
    pub moments: [Option<Moment<C>>; 2],
    /// The entity picked last, which is often picked again.
    pub recent: Entity<C>,
}

/// A weight, who must be watching, and what to do.
type Operation<C> = (usize, Watching, fn(&mut Run<C>));

#[track_caller]
pub fn same<T: Debug + PartialEq>(actual: Result<T, Error>, expected: Outcome<T>) {
    assert_eq!(actual.as_ref().map_err(Error::kind), expected.as_ref().map_err(|&kind| kind), "{actual:?}");
}

impl<C: Kit> Run<C> {
    const OPERATIONS: &[Operation<C>] = &[
        (330, Watching::Nobody, Self::edit),
        (80, Watching::Nobody, Self::spawn),
        (40, Watching::Nobody, Self::build),
        (8, Watching::Nobody, Self::spawn_batch),
        (70, Watching::Nobody, Self::destroy),
        (40, Watching::Nobody, Self::edit_by_index),
        (30, Watching::Nobody, Self::take),
        (30, Watching::Nobody, Self::swap),
        (10, Watching::Nobody, Self::remove_all),
        (30, Watching::Nobody, Self::copy),
        (15, Watching::Nobody, Self::edit_unique),
        (15, Watching::Nobody, Self::rename),
        (20, Watching::Nobody, Self::retain_or_release),
        (20, Watching::Nobody, Self::post),
        (4, Watching::Nobody, Self::walk),
        (2, Watching::Nobody, Self::destroy_many),
        (25, Watching::Nobody, Self::modify_many),
        (10, Watching::Nobody, Self::modify_each),
        (5, Watching::Nobody, Self::write_one_column),
        (5, Watching::Nobody, Self::write_a_group),
        (5, Watching::Nobody, Self::write_tracked),
        (2, Watching::Nobody, Self::forget_a_query),
        (6, Watching::Nobody, Self::manage_memory),
        (5, Watching::Nobody, Self::pack),
        (10, Watching::Nobody, Self::end_frame),
        (4, Watching::Nobody, Self::snapshot),
        (4, Watching::Nobody, Self::restore),
        (10, Watching::Collectors, Self::add_or_drop_collector),
        (50, Watching::Collectors, Self::drain),
        (8, Watching::Collectors, Self::control_collector),
        (25, Watching::Everybody, Self::add_or_drop_handler),
        (2, Watching::Everybody, Self::add_index),
        (3, Watching::Everybody, Self::add_ordered_index),
        (6, Watching::Collectors, Self::add_spatial_indices),
        (15, Watching::Collectors, Self::ask_places),
    ];

    pub fn new(seed: u64, watching: Watching, population: usize) -> Self {
        let mut dice = Dice::new(seed);
        let mut selectors = vec![Selector::all(Kind::Heap.bit())];
        for selector in (0..7).map(|_| dice.selector()) {
            if !selectors.contains(&selector) {
                selectors.push(selector);
            }
        }
        let start_index = dice.pick(&[0, 1_000]);
        let mut context = Context::with_start_index(start_index);
        let groups = selectors.iter().map(|selector| context.group(selector.matcher())).collect();
        let (model, observers) = (Model::new(start_index, selectors), Observers::default());
        let (places, moments, recent) = (Places::default(), [None, None], Entity::DANGLING);
        let mut run = Self { context, model, dice, watching, population, groups, observers, places, moments, recent };
        while run.model.rows.len() < population {
            run.spawn_batch();
        }
        if watching > Watching::Nobody {
            run.start_watching();
        }
        run
    }

    pub fn step(&mut self) {
        let allowed = || Self::OPERATIONS.iter().filter(|operation| operation.1 <= self.watching);
        let mut ticket = self.dice.below(allowed().map(|operation| operation.0).sum());
        let chosen =
            allowed().find(|operation| ticket.checked_sub(operation.0).inspect(|&rest| ticket = rest).is_none());
        let operation = chosen.expect("the ticket is below the sum of the weights").2;
        if self.model.rows.len() < self.population / 2 && self.dice.one_in(10) {
            self.spawn_batch();
        } else {
            operation(self);
        }
        self.compare_entity(self.recent);
        self.compare_heard();
        assert_eq!(self.context.len(), self.model.rows.len());
    }

    /// Mostly a live one.
    pub fn entity(&mut self) -> Entity<C> {
        let rows = &self.model.rows;
        self.recent = match self.dice.below(12) {
            0..=3 => self.recent,
            5.. if !rows.is_empty() => rows.keys().copied().nth(self.dice.below(rows.len())).expect("it is in range"),
            _ => self.dice.pick(&self.model.dead),
        };
        self.recent
    }

    pub fn group(&mut self) -> (Group<C>, Selector) {
        let position = self.dice.below(self.groups.len());
        (self.groups[position], self.model.watchers.groups[position])
    }
}
