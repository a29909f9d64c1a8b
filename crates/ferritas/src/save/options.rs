//! Saving and loading with a choice of format, destination and strictness.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::header::Header;
use super::{Error, ErrorKind, Format, OldSave};
use crate::util::prelude::*;

type Migration = fn(&mut OldSave<'_, '_>) -> Result<(), Error>;

/// How to save and load, where [`Persist`](super::Persist) does not do.
///
/// ```
/// # use ferritas::prelude::*;
/// use ferritas::save::{Format, Options};
/// # #[derive(Component)] struct Alive;
/// # context!(Game: Alive);
/// # let (mut game, mut copy) = (Context::<Game>::new(), Context::<Game>::new());
/// # game.spawn(Alive);
///
/// let bytes = Options::new().format(Format::Json).to_bytes(&game)?;
/// Options::new().skip_unknown_components(true).load_bytes(&mut copy, &bytes)?;
/// assert_eq!(copy.checksum(), game.checksum());
/// # Ok::<(), ferritas::save::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(super) format: Option<Format>,
    pub(super) version: u32,
    pub(super) header: Option<Header>,
    /// By the version that they lead to, in ascending order.
    pub(super) migrations: Vec<(u32, Migration)>,
    pub(super) skip_unknown_components: bool,
    pub(super) skip_unknown_collectors: bool,
    pub(super) skip_unknown_contexts: bool,
    pub(super) skip_unknown_state_fields: bool,
    pub(super) require_exact_values: bool,
    pub(super) max_bytes: u64,
    pub(super) max_slots: u32,
}

impl Options {
    /// Those that [`Persist`](super::Persist) saves and loads with.
    pub const fn new() -> Self {
        Self {
            format: None,
            version: 0,
            header: None,
            migrations: Vec::new(),
            skip_unknown_components: false,
            skip_unknown_collectors: false,
            skip_unknown_contexts: false,
            skip_unknown_state_fields: false,
            require_exact_values: false,
            max_bytes: 1 << 30,
            max_slots: 1 << 26,
        }
    }

    /// The format to write. Without it, that is binary, unless a file's name ends in `.json`.
    /// A load goes by the content.
    pub const fn format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// The game's own version of its saves, which starts at 0. A save records it, and a load refuses a later one.
    pub const fn version(mut self, version: u32) -> Self {
        self.version = version;
        self
    }

    /// Adds the step from the version before to `version`, and raises the [version](Self::version) to that.
    ///
    /// A load runs the steps that the save has not had, in the order of their versions.
    pub fn migration(mut self, version: u32, migrate: fn(&mut OldSave<'_, '_>) -> Result<(), Error>) -> Self {
        let position = self.migrations.partition_point(|&(earlier, _)| earlier <= version);
        self.migrations.insert(position, (version, migrate));
        self.version = self.version.max(version);
        self
    }

    /// A value of up to 1 MiB to write at the start of a save, which a [`Preview`](super::Preview) reads.
    pub fn header<T: Serialize + DeserializeOwned + 'static>(mut self, header: &T) -> Self {
        self.header = Some(Header::new(header));
        self
    }

    /// Whether a load leaves out components that the context lacks, rather than failing.
    pub const fn skip_unknown_components(mut self, skip: bool) -> Self {
        self.skip_unknown_components = skip;
        self
    }

    /// Whether a load drops the pending reactions of collectors that the context lacks, rather than failing.
    pub const fn skip_unknown_collectors(mut self, skip: bool) -> Self {
        self.skip_unknown_collectors = skip;
        self
    }

    /// Whether a load leaves out contexts that the game lacks, rather than failing. It still needs one that it has.
    pub const fn skip_unknown_contexts(mut self, skip: bool) -> Self {
        self.skip_unknown_contexts = skip;
        self
    }

    /// Whether a load leaves out state fields that the game lacks, rather than failing.
    pub const fn skip_unknown_state_fields(mut self, skip: bool) -> Self {
        self.skip_unknown_state_fields = skip;
        self
    }

    /// Whether saving refuses a value that would load as another, such as one that its `Deserialize` rounds.
    ///
    /// A game that must play on from a save exactly as it would have without wants this, at least in its tests.
    pub const fn require_exact_values(mut self, require: bool) -> Self {
        self.require_exact_values = require;
        self
    }

    /// The size of the largest save that is written or read. The default is 1 GiB.
    pub const fn max_bytes(mut self, max_bytes: u64) -> Self {
        self.max_bytes = max_bytes;
        self
    }

    /// How many slots a context may have, which is about the most entities that it has had at once.
    ///
    /// Free slots take memory, but next to no room in a save. The default is 2^26.
    pub const fn max_slots(mut self, max_slots: u32) -> Self {
        self.max_slots = max_slots;
        self
    }

    pub(super) fn check_size(&self, size: u64) -> Result<(), Error> {
        if size <= self.max_bytes {
            return Ok(());
        }
        let reason = format!("the save has more than {} bytes. Raise `Options::max_bytes`.", self.max_bytes);
        Err(Error::new(ErrorKind::TooLarge, reason))
    }

    pub(super) fn check_slots(&self, slots: u64) -> Result<(), Error> {
        if slots <= self.max_slots.into() {
            return Ok(());
        }
        let reason = format!("it has more than {} slots. Raise `Options::max_slots`.", self.max_slots);
        Err(Error::new(ErrorKind::TooLarge, reason))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
