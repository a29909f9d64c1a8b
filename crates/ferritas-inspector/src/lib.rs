//! A live inspector in the browser for games built on [`ferritas`], with any engine or none.
//!
//! ```no_run
//! # use ferritas::prelude::*;
//! # #[derive(Component)] struct Dead;
//! # context!(Game: Dead);
//! # let (mut world, mut systems) = (Context::<Game>::new(), Feature::new("game"));
//! let mut inspector = ferritas_inspector::Inspector::start()?; // prints `inspector: URL`
//! loop {
//!     if inspector.poll(&mut systems, &mut world) {
//!         systems.tick(&mut world);
//!     }
//!     // Draw, and wait for the next frame.
//! }
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Components need no extra code: one with serde can be edited, one with `Debug` is shown, and any
//! other is named.
#![warn(missing_docs)]

mod context;
mod edits;
mod frames;
mod game;
mod inspector;
mod limits;
mod messages;
mod options;
mod record;
mod request;
mod roster;
mod server;
mod session;
mod state;
mod systems;
mod undo;
mod value;

pub use inspector::Inspector;
pub use options::Options;
