//! The inspector, driven over HTTP as its page drives it.

mod debugger;
mod editing;
mod game;
mod guards;
mod keeping;
mod listing;
mod recording;
mod relating;
mod revising;
mod rig;
mod running;
mod travelling;
mod undoing;
