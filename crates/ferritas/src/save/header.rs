//! The game's own value at the start of a save.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::document::Writer;
use super::{Error, ErrorKind, Format};
use crate::schema::{SerdeOps, Value};
use crate::util::prelude::*;

/// The size of the largest header, in the binary format.
pub(super) const MAX_HEADER: usize = 1 << 20;

/// A header in each format, or why it cannot be saved.
#[derive(Clone, Debug)]
pub(super) struct Header(Result<[Vec<u8>; 2], (ErrorKind, String)>);

impl Header {
    pub(super) fn new<T: Serialize + DeserializeOwned + 'static>(header: &T) -> Self {
        let spell = |format| Writer::alone(format, Value { ops: SerdeOps::of::<T>(), any: header });
        let both = spell(Format::Binary).and_then(|binary| match binary.len() <= MAX_HEADER {
            true => Ok([spell(Format::Json)?, binary]),
            false => Err(Error::new(ErrorKind::TooLarge, "it has more than 1 MiB. Keep the rest in a state field.")),
        });
        Self(both.map_err(|error| (error.kind(), error.reason().to_owned())))
    }

    pub(super) fn spelt(&self, format: Format) -> Result<&[u8], Error> {
        match &self.0 {
            Ok([json, binary]) => Ok(if format == Format::Json { json } else { binary }),
            Err((kind, reason)) => Err(Error::new(*kind, reason).within("the header")),
        }
    }
}
