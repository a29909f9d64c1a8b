//! The inspector, driven over HTTP as its page drives it.

mod debugger;
mod editing;
mod game;
mod guards;
mod listing;
mod recording;
mod rig;
mod running;
