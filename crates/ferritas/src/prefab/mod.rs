//! Prefabs and scenes: entities that are described once, in a file or in code, and spawned many times.
//!
//! ```
//! # use ferritas::prelude::*;
//! # use serde::{Deserialize, Serialize};
//! use ferritas::prefab::Prefabs;
//!
//! #[derive(Component, Clone, Serialize, Deserialize)]
//! struct Health { now: u32, max: u32 }
//! context!(Game: Health);
//!
//! let mut prefabs = Prefabs::<Game>::new();
//! prefabs.load_bytes("units.json5", r#"{
//!     unit: { Health: { now: 10, max: 10 } },
//!     tank: { extends: "unit", Health: { max: 50 } },
//! }"#)?;
//!
//! let mut game = Context::<Game>::new();
//! let tank = prefabs.spawn(&mut game, "tank");
//! assert_eq!((game.entity(tank).health().now, game.entity(tank).health().max), (10, 50));
//! # Ok::<(), ferritas::prefab::Error>(())
//! ```
//!
//! The manual's page on prefabs describes the files.
//!
//! # Limits
//!
//! | of | at most |
//! |---|---|
//! | one file | 32 MiB |
//! | objects and lists within each other | 128 |
//! | the entities of one instance | 1,000,000 |
//! | all prefabs together, with every `extends` written out | 512 MiB |

// A file becomes a `document`, and that a `definition` for each prefab. The `library` has `expand` turn each into a
// `template`, from which a `spawner` makes entities; `extract` makes one from entities, to be spawned or written.
// Only `prefabs`, `builder` and `spawner` know the kind of context.
mod builder;
mod checksum;
mod cycles;
mod definition;
mod document;
mod error;
mod expand;
mod extract;
#[cfg(feature = "std")]
mod files;
mod library;
mod limits;
mod prefabs;
mod spawner;
mod suggest;
mod template;
mod value;
mod write;

pub use builder::Prefab;
pub use error::{Error, ErrorKind};
pub use prefabs::Prefabs;
pub use spawner::{Instance, Spawner};
