//! Replays in files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Recorder, Replay, format, recorder};
use crate::context::Contexts;
use crate::util::prelude::*;

impl<I: Serialize + ?Sized> Recorder<I, File> {
    /// Like [`new`](Self::new), to a file in place of any other at `path`.
    pub fn create(path: impl AsRef<Path>, game: &str, world: &impl Contexts) -> Result<Self, Error> {
        let path = path.as_ref();
        let started =
            recorder::head(game, world).and_then(|head| Self::start(File::create(path).map_err(Error::io)?, &head));
        started.map_err(|error| error.attempting(format_args!("record to {}", path.display())))
    }
}

impl<W: Contexts, I: DeserializeOwned> Replay<W, I> {
    /// Like [`from_bytes`](Self::from_bytes), from the file at `path`.
    pub fn open(path: impl AsRef<Path>, game: &str, world: &mut W) -> Result<Self, Error> {
        let path = path.as_ref();
        let started = read(path).and_then(|file| Self::start(file, game, world));
        started.map_err(|error| error.attempting(format_args!("play {}", path.display())))
    }
}

/// Gives up early on what is no replay, or has no end.
fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let (mut file, mut bytes) = (File::open(path).map_err(Error::io)?, Vec::new());
    if file.metadata().map_err(Error::io)?.len() > format::MAX_BYTES as u64 {
        return Err(format::too_large());
    }
    (&mut file).take(format::PREAMBLE_BYTES as u64).read_to_end(&mut bytes).map_err(Error::io)?;
    format::check_preamble(&bytes)?;
    file.take(format::MAX_BYTES as u64).read_to_end(&mut bytes).map_err(Error::io)?;
    Ok(bytes)
}
