//! A two-sided real-time strategy game, in integers so that every machine computes the same.
//!
//! ```
//! use skirmish::components::Side;
//! use skirmish::{Battle, Data, script};
//!
//! let data = Data::built_in();
//! let mut battle = Battle::new(&data, 7, 20);
//! for _ in 0..30 {
//!     battle.step(&script::orders(&battle.world, Side::Blue));
//! }
//! let replayed = Battle::from_replay(&data, battle.to_replay()?, None)?;
//! assert_eq!(replayed.checksum(), battle.checksum());
//! # Ok::<(), skirmish::Error>(())
//! ```

mod battle;
pub mod components;
mod data;
pub mod geometry;
pub mod messages;
pub mod script;
mod systems;
mod world;

pub use battle::Battle;
pub use data::Data;
pub use world::World;

pub const FRAMES_PER_SECOND: u32 = 30;
/// The units that start on one copy of the map.
pub const UNITS_PER_MAP: u32 = 120;

pub type Error = Box<dyn std::error::Error>;
