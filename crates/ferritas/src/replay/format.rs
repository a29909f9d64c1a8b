//! The bytes of a replay.
//!
//! A file is `MAGIC`, the version as a `u32`, records, and `END` if the recording was finished. A record is a `u32`
//! length, that many bytes, and a `u32` hash of them and their position in the file. Numbers are little-endian.
//!
//! | record | holds |
//! |---|---|
//! | first | the game's name and version |
//! | second | the version of ferritas |
//! | third | a binary save of the start |
//! | each other | a frame: a byte that says whether a `u64` checksum follows, then the input as in a binary save |

use core::ops::Range;

use twox_hash::XxHash64;

use super::{Error, ErrorKind};
use crate::util::prelude::*;

/// Its line breaks show a transfer as text.
const MAGIC: &[u8] = b"\x89ferritas replay\r\n\x1a\n";
const VERSION: u32 = 1;
/// No record starts like this, since none is that long.
pub(super) const END: &[u8] = b"\xff\xff\xff\xffthe end.";
pub(super) const MAX_BYTES: usize = 1 << 30;
pub(super) const LIBRARY: &str = env!("CARGO_PKG_VERSION");

pub(super) fn too_large() -> Error {
    Error::new(ErrorKind::TooLarge, "a replay may have 1 GiB at most.")
}

pub(super) fn preamble() -> Vec<u8> {
    [MAGIC, &VERSION.to_le_bytes()].concat()
}

fn hash(content: &[u8], position: usize) -> [u8; 4] {
    (XxHash64::oneshot(position as u64, content) as u32).to_le_bytes()
}

/// Adds a record to `bytes`, which will follow `written` others in the file.
pub(super) fn push_record(bytes: &mut Vec<u8>, written: usize, content: &[u8]) -> Result<(), Error> {
    let position = written + bytes.len();
    if position + content.len() + 8 + END.len() > MAX_BYTES {
        return Err(too_large());
    }
    bytes.extend((content.len() as u32).to_le_bytes());
    bytes.extend(content);
    bytes.extend(hash(content, position));
    Ok(())
}

pub(super) fn push_checksum(frame: &mut Vec<u8>, checksum: Option<u64>) {
    frame.push(checksum.is_some().into());
    frame.extend(checksum.into_iter().flat_map(u64::to_le_bytes));
}

/// The checksum and the input in the record of a frame.
pub(super) fn split_frame(frame: &[u8]) -> Option<(Option<u64>, &[u8])> {
    match frame.split_first()? {
        (0, input) => Some((None, input)),
        (1, rest) => rest.split_first_chunk().map(|(checksum, input)| (Some(u64::from_le_bytes(*checksum)), input)),
        _ => None,
    }
}

/// Where the contents of a file's records are.
pub(super) struct Layout {
    pub(super) game: Range<usize>,
    pub(super) library: Range<usize>,
    pub(super) start: Range<usize>,
    pub(super) frames: Vec<Range<usize>>,
    pub(super) finished: bool,
}

/// How many bytes [`check_preamble`] needs.
pub(super) const PREAMBLE_BYTES: usize = MAGIC.len() + 4;

pub(super) fn check_preamble(file: &[u8]) -> Result<(), Error> {
    if file.is_empty() || !MAGIC.starts_with(&file[..file.len().min(MAGIC.len())]) {
        return Err(Error::new(
            ErrorKind::NotAReplay,
            if file.is_empty() { "it is empty." } else { "it is no replay." },
        ));
    }
    match file.get(MAGIC.len()..).and_then(<[u8]>::first_chunk).map(|version| u32::from_le_bytes(*version)) {
        None => Err(truncated()),
        Some(VERSION) => Ok(()),
        Some(0) => Err(damaged(MAGIC.len())),
        Some(version) => {
            let reason = format!("it has format {version}, and this program reads format {VERSION}. Update it.");
            Err(Error::new(ErrorKind::NewerVersion, reason))
        }
    }
}

impl Layout {
    /// `file` has passed [`check_preamble`].
    pub(super) fn of(file: &[u8]) -> Result<Self, Error> {
        let finished = file.ends_with(END);
        let records = file.strip_suffix(END).unwrap_or(file);
        let mut position = PREAMBLE_BYTES;
        let mut contents = core::iter::from_fn(|| {
            let content = content_at(records, position)?;
            position = content.end + 4;
            Some(content)
        });
        let head = [(); 3].map(|()| contents.next());
        let frames: Vec<_> = contents.collect();

        // A crash leaves half a record or zeros, but never a sound record or the end after a bad one.
        let next = declared_content(records, position).and_then(|bad| content_at(records, bad.end + 4));
        if position < records.len() && (finished || next.is_some()) {
            return Err(damaged(position));
        }
        let [Some(game), Some(library), Some(start)] = head else { return Err(truncated()) };
        match frames.iter().find(|&frame| split_frame(&file[frame.clone()]).is_none()) {
            Some(frame) => Err(damaged(frame.start)),
            None => Ok(Self { game, library, start, frames, finished }),
        }
    }
}

/// Where the length at `position` says that the record's content is, if that is within the file.
fn declared_content(file: &[u8], position: usize) -> Option<Range<usize>> {
    let (length, rest) = file.get(position..)?.split_first_chunk()?;
    let content = rest.get(..u32::from_le_bytes(*length) as usize)?;
    Some(position + 4..position + 4 + content.len())
}

fn content_at(file: &[u8], position: usize) -> Option<Range<usize>> {
    declared_content(file, position)
        .filter(|range| file[range.end..].starts_with(&hash(&file[range.clone()], position)))
}

fn truncated() -> Error {
    Error::new(ErrorKind::Truncated, "it ends before its starting state does.")
}

fn damaged(position: usize) -> Error {
    Error::new(ErrorKind::Damaged, format_args!("it is damaged, at or after byte {position}."))
}
