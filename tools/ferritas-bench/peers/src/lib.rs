//! The benchmark's workloads, harness and peers: all that does not depend on ferritas.
//!
//! A [`Workload`] is a row of the table and a [`Library`] a column. Most rows are a [`Job`]: a
//! seeded history that builds a [`World`], and a [`Task`] to repeat on it. A library answers a job
//! with one or more [`Way`]s of doing it, and is reported by its fastest.

#[macro_use]
mod components;

pub mod bodies;
pub mod cli;
pub mod frames;
mod harness;
mod job;
pub mod libraries;
pub mod places;
mod report;
pub mod trees;
pub mod workloads;

pub use components::{FLAGS, Part, Shape, Vec3, values};
pub use harness::{BASELINE, CountingAllocator, Entrants, Measure, Run, Scale, Spec, Way, Workload, heap_growth};
pub use job::{Frame, Job, Library, Step, Task, World};
