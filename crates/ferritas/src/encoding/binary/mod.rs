//! Values in MessagePack, with structs as maps and types in their human-readable form.
//!
//! rmp-serde would need `std`, and cannot hold `Some(None)`. Nor can `rmp::decode::MessageLen` skip values here:
//! it needs `std` too, and panics at an extension type.

mod decode;
mod encode;

pub(crate) use decode::Decoder;
pub(crate) use encode::Encoder;
use rmp::Marker;

/// The extension type that stands for nil within as many `Some`s as its one byte says.
const SOME: u8 = 1;

/// The start of a value, which is all of it unless it is an array or a map.
#[derive(Clone, Copy)]
pub(crate) enum Head<'a> {
    /// Within so many `Some`s.
    Nil(u8),
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    F32(f32),
    F64(f64),
    /// Not yet known to be UTF-8.
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    Array(usize),
    Map(usize),
}

#[inline]
fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    let (bytes, after) = rest.split_first_chunk()?;
    *rest = after;
    Some(*bytes)
}

#[inline]
fn take_length<const N: usize>(rest: &mut &[u8]) -> Option<usize> {
    take::<N>(rest).map(|bytes| bytes.iter().fold(0, |length, &byte| length << 8 | usize::from(byte)))
}

#[inline]
fn take_run<'a, const N: usize>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_length::<N>(rest)?;
    rest.split_off(..length)
}

/// Takes the head of a value off `rest`. Returns `None` at the end, and for what the encoder never writes.
pub(crate) fn take_head<'a>(rest: &mut &'a [u8]) -> Option<Head<'a>> {
    Some(match Marker::from_u8(*rest.split_off_first()?) {
        Marker::Null => Head::Nil(0),
        Marker::FixExt1 => take(rest).filter(|&[kind, _]| kind == SOME).map(|[_, count]| Head::Nil(count))?,
        Marker::False => Head::Bool(false),
        Marker::True => Head::Bool(true),
        Marker::FixPos(number) => Head::Unsigned(number.into()),
        Marker::U8 => Head::Unsigned(u8::from_be_bytes(take(rest)?).into()),
        Marker::U16 => Head::Unsigned(u16::from_be_bytes(take(rest)?).into()),
        Marker::U32 => Head::Unsigned(u32::from_be_bytes(take(rest)?).into()),
        Marker::U64 => Head::Unsigned(u64::from_be_bytes(take(rest)?)),
        Marker::FixNeg(number) => Head::Signed(number.into()),
        Marker::I8 => Head::Signed(i8::from_be_bytes(take(rest)?).into()),
        Marker::I16 => Head::Signed(i16::from_be_bytes(take(rest)?).into()),
        Marker::I32 => Head::Signed(i32::from_be_bytes(take(rest)?).into()),
        Marker::I64 => Head::Signed(i64::from_be_bytes(take(rest)?)),
        Marker::F32 => Head::F32(f32::from_be_bytes(take(rest)?)),
        Marker::F64 => Head::F64(f64::from_be_bytes(take(rest)?)),
        Marker::FixStr(length) => Head::Text(rest.split_off(..usize::from(length))?),
        Marker::Str8 => Head::Text(take_run::<1>(rest)?),
        Marker::Str16 => Head::Text(take_run::<2>(rest)?),
        Marker::Str32 => Head::Text(take_run::<4>(rest)?),
        Marker::Bin8 => Head::Bytes(take_run::<1>(rest)?),
        Marker::Bin16 => Head::Bytes(take_run::<2>(rest)?),
        Marker::Bin32 => Head::Bytes(take_run::<4>(rest)?),
        // Each item takes a byte at least, so no count claims memory that the input does not back.
        Marker::FixArray(count) => Head::Array(count.into()),
        Marker::Array16 => Head::Array(take_length::<2>(rest).filter(|&count| count <= rest.len())?),
        Marker::Array32 => Head::Array(take_length::<4>(rest).filter(|&count| count <= rest.len())?),
        Marker::FixMap(count) => Head::Map(count.into()),
        Marker::Map16 => Head::Map(take_length::<2>(rest).filter(|&count| count <= rest.len() / 2)?),
        Marker::Map32 => Head::Map(take_length::<4>(rest).filter(|&count| count <= rest.len() / 2)?),
        _ => return None,
    })
}

/// Takes one value off `rest`, if it is whole.
pub(crate) fn take_value<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (start, mut wanted) = (*rest, 1usize);
    while wanted > 0 {
        wanted = (wanted - 1).checked_add(match take_head(rest)? {
            Head::Array(count) => count,
            Head::Map(count) => 2 * count,
            _ => 0,
        })?;
    }
    Some(&start[..start.len() - rest.len()])
}
