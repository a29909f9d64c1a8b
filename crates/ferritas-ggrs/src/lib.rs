//! Rollback networking for games built on ferritas, with [GGRS](ggrs).
//!
//! A [`Host`] answers GGRS's requests from a [`Timeline`](ferritas::timeline::Timeline). A game supplies its world, its
//! systems, and how inputs enter the world.
//!
//! ```
//! use ferritas::prelude::*;
//! use ferritas_ggrs::ggrs::SessionBuilder;
//! use ferritas_ggrs::{Config, Host};
//! # use serde::{Deserialize, Serialize};
//!
//! #[derive(Component, Clone, Serialize, Deserialize)]
//! struct Bullet;
//! context!(Game: Bullet);
//!
//! let mut game = Context::<Game>::new();
//! let mut host = Host::new(&mut game, Feature::new("game"), |game, fire: &[Option<bool>]| {
//!     game.spawn_batch(fire.iter().filter(|&&fire| fire == Some(true)).map(|_| Bullet));
//! });
//!
//! let mut session = SessionBuilder::<Config<bool>>::new().start_synctest_session()?;
//! for _ in 0..10 {
//!     session.add_local_input(0, true)?;
//!     session.add_local_input(1, false)?;
//!     host.advance(&mut session, &mut game)?;
//! }
//! assert_eq!(game.len(), 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod checksums;
mod error;
mod host;
mod session;
mod socket;

pub use error::Error;
pub use ggrs;
pub use host::Host;
pub use session::{Config, Session};
pub use socket::Socket;
