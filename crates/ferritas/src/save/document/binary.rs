//! The binary format: a header, MessagePack, and a hash of both.

use twox_hash::XxHash64;

use super::{Node, check_version};
use crate::encoding::take_value;
use crate::save::{Error, ErrorKind, VERSION};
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

pub(super) fn check_frame(file: &[u8]) -> Result<(), Error> {
    let size = file.len();
    let cut = |of: &str| Error::new(ErrorKind::Truncated, format!("it ends after {size}{of} bytes."));
    let version = file.get(VERSION_AT..).and_then(<[u8]>::first_chunk).ok_or_else(|| cut(""))?;
    check_version(u32::from_le_bytes(*version).into())?;
    let length = u64::from_le_bytes(*file[LENGTH_AT..].first_chunk().ok_or_else(|| cut(""))?);
    if (size as u64) < length {
        return Err(cut(&format!(" of its {length}")));
    }
    let damaged = |reason: String| Err(Error::new(ErrorKind::Malformed, reason));
    match file.split_last_chunk().filter(|(content, _)| content.len() >= HEADER && size as u64 == length) {
        None => damaged(format!("it is damaged: it has {size} bytes, and its header says {length}.")),
        Some((content, hash)) if XxHash64::oneshot(0, content) == u64::from_le_bytes(*hash) => Ok(()),
        Some(_) => damaged("it is damaged: its content does not match its hash.".to_owned()),
    }
}

/// Of a file whose frame is right.
pub(super) fn body(file: &[u8]) -> &[u8] {
    &file[HEADER..file.len() - TRAILER]
}

/// Makes sure that every length is backed by as many bytes, before anything is allocated for it.
pub(super) fn check(node: Node<'_>) -> Result<(), Error> {
    let mut rest = node.bytes;
    match take_value(&mut rest) {
        None => Err(node.part(rest).malformed("expected a MessagePack value")),
        Some(_) if rest.is_empty() => Ok(()),
        Some(_) => Err(node.part(rest).malformed("there is more after the end")),
    }
}
