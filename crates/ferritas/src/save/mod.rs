//! Checksums, diffs and saves, through serde. Start with [`Persist`].

mod bytes;
pub(crate) mod checksum;
pub(crate) mod diff;
mod document;
pub(crate) mod error;
#[cfg(feature = "serde")]
mod file;
mod format;
mod header;
mod migration;
mod options;
mod parts;
mod preview;
mod read;
mod saved;
mod serializable;
pub(crate) mod view;
mod write;

#[cfg(feature = "serde")]
use std::path::Path;

pub use checksum::hash;
pub use diff::{Diff, Difference};
pub use error::{Error, ErrorKind};
pub use format::Format;
pub use migration::{OldEntity, OldSave};
pub use options::Options;
pub use preview::Preview;
use view::View;

use crate::context::Contexts;

/// Checksums, diffs and saves, for a [`Context`](crate::Context) and every [`Contexts`](trait@Contexts) struct.
///
/// They cover the simulated state: entities with their handles, creation indices, names and components,
/// and the fields marked `#[contexts(state)]`. Using them fails to build if such a field, or a component
/// that is neither a flag nor transient, is not `Serialize` and `Deserialize`.
///
/// ```
/// # use ferritas::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// struct Health(i32);
/// context!(Game: Health);
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.json");
/// let mut game = Context::<Game>::new();
/// let hero = game.spawn(Health(10));
/// game.save(&path)?;
///
/// let mut copy = Context::<Game>::new();
/// copy.load(&path)?;
/// assert_eq!(copy.checksum(), game.checksum());
///
/// copy.replace(hero, Health(9));
/// assert_eq!(game.diff(&copy).to_string(), "Game entity 0v1, Health: 10 != 9");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Persist: Contexts {
    /// A hash of the simulated state that is the same on every machine and in every profile.
    ///
    /// All NaNs count as one value, and the order within hash maps and hash sets does not count. Neither do
    /// collectors, transient components, or the order in which components are declared.
    ///
    /// # Panics
    ///
    /// If a `Serialize` implementation fails.
    #[track_caller]
    fn checksum(&self) -> u64 {
        match self.try_checksum() {
            Ok(checksum) => checksum,
            Err(error) => panic!("{error}"),
        }
    }

    /// Like [`checksum`](Self::checksum), but returns the error.
    fn try_checksum(&self) -> Result<u64, Error>;

    /// The first differences from `other` in what the [checksum](Self::checksum) covers.
    fn diff(&self, other: &Self) -> Diff;

    /// Writes a save: JSON if the name ends in `.json`, else binary. See [`Options`] for more.
    ///
    /// The file is replaced at once or not at all. Besides what the checksum covers, it has what
    /// collectors have pending, and all that decides which handles come next.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or a value would not load.
    #[cfg(feature = "serde")]
    fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Options::new().save(self, path)
    }

    /// Takes on the state in a save of either format, as [`restore`](crate::Rewind::restore) does.
    ///
    /// Build the systems and [initialize](crate::System::initialize) them first. Pending reactions go to the
    /// collectors of the same names, and a first tick would initialize on top of the loaded state.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, or does not fit these contexts. Nothing has changed then.
    #[cfg(feature = "serde")]
    fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        Options::new().load(self, path)
    }
}

impl<W: Contexts> Persist for W {
    fn try_checksum(&self) -> Result<u64, Error> {
        checksum::checksum(&View::of(self)).map_err(|error| error.attempting("take a checksum"))
    }

    fn diff(&self, other: &W) -> Diff {
        diff::diff([&View::of(self), &View::of(other)])
    }
}
