//! Saving and loading with a choice of format, destination and strictness.

use std::io::{Read, Write};
use std::path::Path;

use super::{Error, ErrorKind, file, read, write};
use crate::context::Contexts;
use crate::util::prelude::*;

/// The formats of a save. Both hold the same state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Text that a person can read and edit.
    Json,
    /// MessagePack with a checksum: smaller and quicker.
    Binary,
}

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
/// let mut bytes = Vec::new();
/// Options::new().format(Format::Json).write(&game, &mut bytes)?;
/// Options::new().skip_unknown_components(true).read(&mut copy, bytes.as_slice())?;
/// assert_eq!(copy.checksum(), game.checksum());
/// # Ok::<(), ferritas::save::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    format: Option<Format>,
    pub(super) skip_unknown_components: bool,
    pub(super) skip_unknown_collectors: bool,
    max_bytes: u64,
}

impl Options {
    /// Those of [`Persist::save`](super::Persist::save) and [`Persist::load`](super::Persist::load).
    pub const fn new() -> Self {
        Self { format: None, skip_unknown_components: false, skip_unknown_collectors: false, max_bytes: 1 << 30 }
    }

    /// The format to write. Without it, that is binary, unless a file's name ends in `.json`.
    /// A load goes by the content.
    pub const fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Whether a load leaves out components that the context lacks, rather than failing.
    pub const fn skip_unknown_components(self, skip: bool) -> Self {
        Self { skip_unknown_components: skip, ..self }
    }

    /// Whether a load drops the pending reactions of collectors that the context lacks, rather than failing.
    pub const fn skip_unknown_collectors(self, skip: bool) -> Self {
        Self { skip_unknown_collectors: skip, ..self }
    }

    /// The size of the largest save that is written or read. The default is 1 GiB.
    pub const fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// As [`Persist::save`](super::Persist::save).
    pub fn save(&self, world: &impl Contexts, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let name = path.as_os_str().as_encoded_bytes();
        let is_json = name.last_chunk::<5>().is_some_and(|end| end.eq_ignore_ascii_case(b".json"));
        self.encode(world, if is_json { Format::Json } else { Format::Binary })
            .and_then(|bytes| file::replace(path, &bytes).map_err(Error::io))
            .map_err(|error| error.attempting(format_args!("save {}", path.display())))
    }

    /// Saves to `writer`, which gets nothing unless the whole state can be saved.
    pub fn write(&self, world: &impl Contexts, mut writer: impl Write) -> Result<(), Error> {
        self.encode(world, Format::Binary)
            .and_then(|bytes| writer.write_all(&bytes).and_then(|()| writer.flush()).map_err(Error::io))
            .map_err(|error| error.attempting("save"))
    }

    /// As [`Persist::load`](super::Persist::load).
    pub fn load(&self, world: &mut impl Contexts, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let mut load = || {
            let file = std::fs::File::open(path).map_err(Error::io)?;
            self.check_size(file.metadata().map_err(Error::io)?.len())?;
            self.decode(world, file)
        };
        load().map_err(|error| error.attempting(format_args!("load {}", path.display())))
    }

    /// Loads from `reader`, such as a `&[u8]`, which it reads to the end.
    pub fn read(&self, world: &mut impl Contexts, reader: impl Read) -> Result<(), Error> {
        self.decode(world, reader).map_err(|error| error.attempting("load"))
    }

    fn encode(&self, world: &impl Contexts, default: Format) -> Result<Vec<u8>, Error> {
        let bytes = write::write(world, self.format.unwrap_or(default))?;
        self.check_size(bytes.len() as u64).map(|()| bytes)
    }

    fn decode(&self, world: &mut impl Contexts, reader: impl Read) -> Result<(), Error> {
        let mut bytes = Vec::new();
        reader.take(self.max_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(Error::io)?;
        self.check_size(bytes.len() as u64)?;
        read::load(world, &bytes, self)
    }

    fn check_size(&self, size: u64) -> Result<(), Error> {
        if size <= self.max_bytes {
            return Ok(());
        }
        let reason = format!("the save has more than {} bytes. Raise `Options::max_bytes`.", self.max_bytes);
        Err(Error::new(ErrorKind::TooLarge, reason))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
