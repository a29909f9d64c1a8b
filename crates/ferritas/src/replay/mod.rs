//! Recording a game as its start and its inputs, and playing it back. Start with [`Recorder`] and [`Replay`].
//!
//! ```
//! use ferritas::prelude::*;
//! use ferritas::replay::{Recorder, Replay};
//! # use serde::{Deserialize, Serialize};
//! #[derive(Component, Clone, Serialize, Deserialize)]
//! struct Coin(u8);
//! context!(Game: Coin);
//!
//! fn advance(game: &mut Context<Game>, input: &u8) {
//!     game.spawn(Coin(*input));
//! }
//!
//! let mut game = Context::<Game>::new();
//! let mut recorder = Recorder::new(Vec::new(), "coins 1.0", &game)?;
//! for input in [3, 1, 4] {
//!     advance(&mut game, &input);
//!     recorder.record(&input, game.checksum())?;
//! }
//! let file = recorder.finish()?;
//!
//! let mut replay = Replay::from_bytes(file, "coins 1.0", &mut game)?;
//! replay.seek(&mut game, 2, advance)?;
//! assert_eq!(game.len(), 2);
//! # Ok::<(), ferritas::replay::Error>(())
//! ```

mod error;
#[cfg(feature = "std")]
mod file;
mod format;
mod keyframes;
mod player;
mod recorder;
mod sink;

pub use error::{Error, ErrorKind};
pub use player::Replay;
pub use recorder::Recorder;
pub use sink::Sink;
