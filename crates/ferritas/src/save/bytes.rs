//! Saves in memory.

use super::view::View;
use super::{Error, Format, Options, read, write};
use crate::context::Contexts;
use crate::util::prelude::*;

impl Options {
    /// Saves to memory.
    pub fn to_bytes(&self, world: &impl Contexts) -> Result<Vec<u8>, Error> {
        self.encode(&View::of(world), Format::Binary).map_err(|error| error.attempting("save"))
    }

    /// Loads from memory.
    pub fn load_bytes(&self, world: &mut impl Contexts, save: &[u8]) -> Result<(), Error> {
        self.decode(world, save).map_err(|error| error.attempting("load"))
    }

    pub(crate) fn encode(&self, view: &View<'_>, default: Format) -> Result<Vec<u8>, Error> {
        let bytes = write::write(view, self.format.unwrap_or(default), self)?;
        self.check_size(bytes.len() as u64).map(|()| bytes)
    }

    pub(super) fn decode(&self, world: &mut impl Contexts, save: &[u8]) -> Result<(), Error> {
        self.check_size(save.len() as u64)?;
        read::load(world, save, self)
    }
}
