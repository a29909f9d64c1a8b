//! Recording changes on request, through ordinary handlers.

mod batch;
mod change;
mod for_entities;
mod for_systems;
mod history;
mod life;
mod log;
mod recorder;
mod why;

pub use log::Log;
pub use recorder::Recorder;
