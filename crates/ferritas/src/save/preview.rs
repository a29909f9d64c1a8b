//! What a "load game" menu needs of a save.

use serde::de::DeserializeOwned;

use super::document::{Document, Node};
use super::{Error, Format};
use crate::util::prelude::*;

/// The game's version and header of a save, read without loading the world.
///
/// Of a binary save it reads only the start, so damage further on shows when it is loaded.
///
/// ```
/// # use ferritas::prelude::*;
/// use ferritas::save::{Options, Preview};
/// # #[derive(Component)] struct Alive;
/// # context!(Game: Alive);
/// # let game = Context::<Game>::new();
///
/// let bytes = Options::new().version(3).header(&"Chapter 2".to_owned()).to_bytes(&game)?;
/// let preview = Preview::from_bytes(&bytes)?;
/// assert_eq!((preview.version(), preview.header()?), (3, Some("Chapter 2".to_owned())));
/// # Ok::<(), ferritas::save::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Preview {
    version: u32,
    header: Option<(Format, Vec<u8>)>,
}

impl Preview {
    /// Reads the save at `path`. A JSON file is read whole, up to the default of
    /// [`Options::max_bytes`](super::Options::max_bytes).
    #[cfg(feature = "serde")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        use std::io::Read;
        let read = |path| {
            let (mut file, mut bytes) = (std::fs::File::open(path).map_err(Error::io)?, Vec::new());
            // Only a few dozen bytes come before the header.
            file.by_ref().take(super::header::MAX_HEADER as u64 + 100).read_to_end(&mut bytes).map_err(Error::io)?;
            if !Document::is_binary(&bytes) {
                bytes = super::Options::new().read_file(path)?;
            }
            Self::read(&bytes)
        };
        let path = path.as_ref();
        read(path).map_err(|error| error.attempting(format_args!("preview {}", path.display())))
    }

    /// Reads a save in memory.
    pub fn from_bytes(save: &[u8]) -> Result<Self, Error> {
        Self::read(save).map_err(|error| error.attempting("preview"))
    }

    fn read(save: &[u8]) -> Result<Self, Error> {
        let document = Document::open_start(save)?;
        let [version, header] = document.root().leading_fields(["version", "header"])?;
        Ok(Self {
            version: version.map_or(Ok(0), Node::parse)?,
            header: header.map(|header| (header.format, header.to_vec())),
        })
    }

    /// The [version](super::Options::version) of the game that wrote it.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The [header](super::Options::header), if the save has one.
    ///
    /// # Errors
    ///
    /// If it does not fit `T`. Migrations do not apply to it, so choose `T` by the [version](Self::version).
    pub fn header<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let header = self.header.as_ref().map(|(format, bytes)| Node::detached(*format, bytes).read_as());
        header.transpose().map_err(|error| Error::new(error.kind(), error.reason()).attempting("read the header"))
    }
}
