//! How much a file may ask for. `docs/prefabs.md` states the same numbers.

use super::{Error, ErrorKind};

/// The size of one file.
pub(super) const FILE_BYTES: usize = 32 << 20;

/// How many objects and lists may be within each other. It bounds every recursion on a document.
pub(super) const NESTING: usize = 128;

/// The entities of one instance.
pub(super) const ENTITIES: usize = 1_000_000;

/// The size of all prefabs together, with every `extends` written out. It bounds the work of a load and of a spawn.
pub(super) const EXPANDED_BYTES: usize = 512 << 20;

pub(super) fn check_file_size(bytes: usize) -> Result<(), Error> {
    if bytes > FILE_BYTES {
        let limit = FILE_BYTES >> 20;
        return Err(Error::new(ErrorKind::TooLarge, format_args!("the file is larger than {limit} MiB. Split it.")));
    }
    Ok(())
}
