//! The game's tests, in one binary.

mod processes;
mod relay;
mod sync_test;
