//! The binary format: a header, MessagePack, and a hash of both.

use twox_hash::XxHash64;

use super::{Node, check_version};
use crate::save::format::VERSION;
use crate::save::{Error, ErrorKind};
use crate::util::prelude::*;

/// No text starts with the first byte.
const MAGIC: &[u8; 9] = b"\x89ferritas";
const VERSION_AT: usize = MAGIC.len();
const LENGTH_AT: usize = VERSION_AT + 4;
pub(super) const HEADER: usize = LENGTH_AT + 8;
const TRAILER: usize = 8;

/// Whether `file` is a binary save, or the start of one.
pub(super) fn is_binary(file: &[u8]) -> bool {
    file.starts_with(MAGIC) || !file.is_empty() && MAGIC.starts_with(file)
}

/// Fills in the header that `file` has room for, and appends the hash.
pub(super) fn frame(file: &mut Vec<u8>) {
    let length = (file.len() + TRAILER) as u64;
    file[..HEADER].copy_from_slice(&[MAGIC.as_slice(), &VERSION.to_le_bytes(), &length.to_le_bytes()].concat());
    file.extend(XxHash64::oneshot(0, file).to_le_bytes());
}

fn cut_short(size: usize, of: &str) -> Error {
    Error::new(ErrorKind::Truncated, format!("it ends after {size}{of} bytes."))
}

pub(super) fn version(file: &[u8]) -> Result<u32, Error> {
    let version = file.get(VERSION_AT..).and_then(<[u8]>::first_chunk).ok_or_else(|| cut_short(file.len(), ""))?;
    check_version(u32::from_le_bytes(*version).into())
}

/// Returns the file, which has a version, without its hash.
pub(super) fn check_frame(file: &[u8]) -> Result<&[u8], Error> {
    let size = file.len();
    let length = u64::from_le_bytes(*file[LENGTH_AT..].first_chunk().ok_or_else(|| cut_short(size, ""))?);
    if (size as u64) < length {
        return Err(cut_short(size, &format!(" of its {length}")));
    }
    let damaged = |reason: String| Err(Error::new(ErrorKind::Malformed, reason));
    match file.split_last_chunk().filter(|(content, _)| content.len() >= HEADER && size as u64 == length) {
        None => damaged(format!("it is damaged: it has {size} bytes, and its header says {length}.")),
        Some((content, hash)) if XxHash64::oneshot(0, content) == u64::from_le_bytes(*hash) => Ok(content),
        Some(_) => damaged("it is damaged: its content does not match its hash.".to_owned()),
    }
}

/// Makes sure that every length is backed by as many bytes, before anything is allocated for it.
pub(super) fn check(mut root: Node<'_>) -> Result<(), Error> {
    root.take_node().and_then(|_| root.expect_end())
}
