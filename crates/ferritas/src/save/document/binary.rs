//! The binary format: a header, MessagePack, and a hash of both.

use rmp::Marker;
use smallvec::SmallVec;
use twox_hash::XxHash64;

use super::{Node, check_version, repeated, too_deep};
use crate::save::{Error, ErrorKind, VERSION};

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

/// The start of a value.
pub(super) enum Head {
    /// There is no more to it.
    Leaf,
    Array(usize),
    Map(usize),
}

/// Takes the head of a value off `rest`. Returns `None` at the end, and for what no save has.
pub(super) fn take_head(rest: &mut &[u8]) -> Option<Head> {
    let marker = Marker::from_u8(*rest.split_off_first()?);
    let mut length =
        |width: usize| Some(rest.split_off(..width)?.iter().fold(0, |length, &byte| length << 8 | usize::from(byte)));
    let content = match marker {
        Marker::FixArray(count) => return Some(Head::Array(count.into())),
        Marker::Array16 => return length(2).map(Head::Array),
        Marker::Array32 => return length(4).map(Head::Array),
        Marker::FixMap(count) => return Some(Head::Map(count.into())),
        Marker::Map16 => return length(2).map(Head::Map),
        Marker::Map32 => return length(4).map(Head::Map),
        Marker::FixPos(_) | Marker::FixNeg(_) | Marker::Null | Marker::True | Marker::False => 0,
        Marker::U8 | Marker::I8 => 1,
        Marker::U16 | Marker::I16 => 2,
        Marker::U32 | Marker::I32 | Marker::F32 => 4,
        Marker::U64 | Marker::I64 | Marker::F64 => 8,
        Marker::FixStr(length) => length.into(),
        Marker::Str8 | Marker::Bin8 => length(1)?,
        Marker::Str16 | Marker::Bin16 => length(2)?,
        Marker::Str32 | Marker::Bin32 => length(4)?,
        _ => return None,
    };
    rest.split_off(..content).map(|_| Head::Leaf)
}

/// Takes one value off `rest`, which has been checked.
pub(super) fn take_value<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let (start, mut wanted) = (*rest, 1);
    while wanted > 0 {
        wanted += match take_head(rest) {
            Some(Head::Array(count)) => count,
            Some(Head::Map(count)) => 2 * count,
            Some(Head::Leaf) | None => 0,
        };
        wanted -= 1;
    }
    &start[..start.len() - rest.len()]
}

/// Makes sure that every length is backed by as many bytes, before anything is allocated for it.
pub(super) fn check(node: Node<'_>, depth: usize) -> Result<(), Error> {
    let mut rest = node.bytes;
    check_value(node, &mut rest, depth)?;
    if rest.is_empty() { Ok(()) } else { Err(node.part(rest).malformed("there is more after the end")) }
}

fn check_value<'a>(node: Node<'a>, rest: &mut &'a [u8], depth: usize) -> Result<(), Error> {
    let here = node.part(rest);
    match take_head(rest).ok_or_else(|| here.malformed("expected a MessagePack value"))? {
        Head::Leaf => Ok(()),
        _ if depth == 0 => Err(here.error(ErrorKind::TooLarge, too_deep())),
        Head::Array(count) => (0..count).try_for_each(|_| check_value(node, rest, depth - 1)),
        Head::Map(count) => {
            let mut keys = SmallVec::<[&[u8]; 8]>::new();
            for _ in 0..count {
                let start = *rest;
                check_value(node, rest, depth - 1)?;
                keys.push(&start[..start.len() - rest.len()]);
                check_value(node, rest, depth - 1)?;
            }
            keys.sort_unstable();
            let Some(pair) = keys.windows(2).find(|pair| pair[0] == pair[1]) else { return Ok(()) };
            let key = node.part(pair[1]);
            Err(key.malformed(repeated(&key.parse::<String>().unwrap_or_else(|_| format!("{:02x?}", pair[1])))))
        }
    }
}
