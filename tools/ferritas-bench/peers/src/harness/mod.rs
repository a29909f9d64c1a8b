//! What a row of the table is, and how it is measured.

mod heap;
mod measure;

pub use heap::{CountingAllocator, growth as heap_growth};
pub(crate) use measure::{Figure, Plan, measure, median};

use crate::Library;

/// The name under which a row's stated limit or baseline is reported.
pub const BASELINE: &str = "baseline";

/// A row of the table.
pub trait Workload {
    fn spec(&self) -> Spec;

    /// Generates the script and says who runs it. Worlds are built later, if selected.
    fn entrants(&self, scale: Scale, libraries: &[Box<dyn Library>]) -> Entrants;

    /// The cases that are measured apart. The row reports the one in which ferritas does worst.
    fn cases(&self, scale: Scale, libraries: &[Box<dyn Library>]) -> Vec<Entrants> {
        vec![self.entrants(scale, libraries)]
    }
}

/// The facts of a row that do not depend on its size.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    /// What a figure is the cost of, such as `entity`.
    pub unit: &'static str,
    pub measure: Measure,
    /// The size of the world unless overridden.
    pub entities: usize,
    /// Steps in one timing, at that size.
    pub steps: usize,
    /// The least speed-up that `ferritas` must reach.
    pub target: f64,
    /// The least speed-up that `ferritas_portable` must reach.
    pub portable_target: Option<f64>,
}

impl Spec {
    /// A timed row.
    pub const fn new(name: &'static str, unit: &'static str, entities: usize, steps: usize, target: f64) -> Self {
        Self { name, unit, measure: Measure::Time, entities, steps, target, portable_target: None }
    }
}

/// What a row's figures measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// Nanoseconds.
    Time,
    /// Bytes alive after building the world and running one step.
    Heap,
    /// Bytes that one step adds.
    HeapGrowth,
}

/// How large to make a row.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub entities: usize,
    /// How many steps will be run in all, warm-ups included.
    pub steps: usize,
}

/// Everyone who runs a row.
pub struct Entrants {
    /// How many units one step handles.
    pub units: usize,
    /// Each way, with the name of its library.
    pub ways: Vec<(&'static str, Way)>,
}

/// One way in which a library can do a job, not yet built.
pub struct Way {
    pub(crate) name: &'static str,
    pub(crate) build: Box<dyn FnOnce() -> Box<dyn Run>>,
}

impl Way {
    /// For a row that is not a [`Job`](crate::Job). `build` is not timed.
    pub fn new<R: Run + 'static>(name: &'static str, build: impl FnOnce() -> R + 'static) -> Self {
        Self { name, build: Box::new(|| Box::new(build())) }
    }
}

/// A built world and the step to repeat on it.
pub trait Run {
    /// Runs the next step.
    fn step(&mut self);

    /// Sums up all steps so far. Every entrant of a row must give the same.
    fn checksum(&mut self) -> u64;
}
