//! Stages and parallel loops, tested through the public API.

mod equivalence;
mod loops;
mod members;
mod panics;
mod refusals;
mod support;
mod waves;
