//! Why recording or playing a replay failed.

use core::fmt::{self, Display};

use crate::util::prelude::*;

/// Why recording or playing a replay failed.
pub struct Error {
    kind: ErrorKind,
    frame: Option<u64>,
    text: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed.
    Io,
    /// The data is not a replay.
    NotAReplay,
    /// The replay has a later version of the format.
    NewerVersion,
    /// The replay is of another game, or another version of it.
    OtherGame,
    /// The replay ends before its starting state does.
    Truncated,
    /// Some of the replay's bytes have changed.
    Damaged,
    /// The replay is larger than 1 GiB.
    TooLarge,
    /// The starting state cannot be saved or loaded.
    Start,
    /// An input cannot be written, or does not fit the type that it is read as.
    Input,
    /// The replay ends before the frame that was asked for.
    NoSuchFrame,
    /// Playing a frame gave another checksum than it was recorded with.
    Desync,
}

impl Error {
    #[cold]
    pub(super) fn new(kind: ErrorKind, reason: impl Display) -> Self {
        Self { kind, frame: None, text: reason.to_string() }
    }

    #[cfg(feature = "std")]
    pub(super) fn io(cause: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, cause)
    }

    pub(super) fn attempting(self, attempt: impl Display) -> Self {
        Self { text: format!("cannot {attempt}: {}", self.text), ..self }
    }

    pub(super) fn in_frame(self, verb: &str, frame: u64) -> Self {
        Self { frame: Some(frame), ..self.attempting(format_args!("{verb} frame {frame} of the replay")) }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The frame concerned, if one is.
    pub fn frame(&self) -> Option<u64> {
        self.frame
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl core::error::Error for Error {}
