//! The JSON format, as editors leave it.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::{Node, repeated, too_deep};
use crate::save::{Error, ErrorKind};

/// Returns UTF-8 without a byte-order mark, if `file` starts like a JSON object.
pub(super) fn decode(file: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    let text: Cow<'_, [u8]> = match file {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(Error::new(ErrorKind::Malformed, "it is in UTF-32. Save it as UTF-8."));
        }
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes)?.into(),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes)?.into(),
        [b'{' | b' ' | b'\t' | b'\r' | b'\n', 0, ..] => from_utf16(file, u16::from_le_bytes)?.into(),
        [0, b'{' | b' ' | b'\t' | b'\r' | b'\n', ..] => from_utf16(file, u16::from_be_bytes)?.into(),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => rest.into(),
    };
    match text.trim_ascii_start().first() {
        None => return Err(Error::new(ErrorKind::Truncated, "it is empty.")),
        Some(b'{') => {}
        Some(_) => {
            let start = text.trim_ascii_start();
            let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
            let quote = String::from_utf8_lossy(&first_line[..first_line.len().min(20)]);
            let reason = format!("it is not a binary save, and JSON would start with `{{`, not with {quote:?}.");
            return Err(Error::new(ErrorKind::NotASave, reason));
        }
    }
    let Err(error) = str::from_utf8(&text) else { return Ok(text) };
    let error_at = |kind, reason| Error::new(kind, reason).at(position(&text[..error.valid_up_to()]));
    Err(match error.error_len() {
        None => error_at(ErrorKind::Truncated, "it ends within a character."),
        Some(_) => error_at(ErrorKind::Malformed, "this is not UTF-8. Save it as UTF-8."),
    })
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Vec<u8>, Error> {
    let (units, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(units.len());
    for character in char::decode_utf16(units.iter().copied().map(unit)) {
        let broken = |_| Error::new(ErrorKind::Malformed, "this is not UTF-16.").at(position(text.as_bytes()));
        text.push(character.map_err(broken)?);
    }
    if odd.is_empty() { Ok(text.into()) } else { Err(Error::new(ErrorKind::Truncated, "it ends within a character.")) }
}

/// Where the text after `before` starts, as an editor counts.
pub(super) fn position(before: &[u8]) -> String {
    let lines = before.split(|&byte| byte == b'\n').count();
    let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let characters = line.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
    format!("line {lines}, column {}", characters + 1)
}

/// Turns an error of serde_json, whose position counts from the start of `node`, into one of ours.
///
/// It goes by the text, which is all that is left of an error that has passed through erased-serde.
pub(super) fn locate(node: Node<'_>, kind: ErrorKind, error: &dyn fmt::Display) -> Error {
    let text = error.to_string();
    let (mut reason, mut offset) = (text.as_str(), 0);
    while let Some((rest, line, column)) = split_position(reason) {
        let before = node.bytes.split_inclusive(|&byte| byte == b'\n').take(line.saturating_sub(1));
        offset = before.map(<[u8]>::len).sum::<usize>().saturating_add(column.saturating_sub(1));
        reason = rest;
    }
    let rest = &node.bytes[offset.min(node.bytes.len())..];
    let hint = match rest {
        _ if kind != ErrorKind::Malformed => "",
        [b'/', b'/' | b'*', ..] | [b'#', ..] => ": JSON has no comments",
        [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..] => ": JSON has no NaN or infinity",
        _ => "",
    };
    node.part(rest).error(kind, format_args!("{reason}{hint}"))
}

fn split_position(text: &str) -> Option<(&str, usize, usize)> {
    let (rest, position) = text.rsplit_once(" at line ")?;
    let (line, column) = position.split_once(" column ")?;
    Some((rest, line.parse().ok()?, column.parse().ok()?))
}

pub(super) fn check(node: Node<'_>, depth: usize) -> Result<(), Error> {
    let (mut json, kind) = (serde_json::Deserializer::from_slice(node.bytes), Cell::new(ErrorKind::Malformed));
    let checked = Check { depth, kind: &kind }.deserialize(&mut json).and_then(|()| json.end());
    checked.map_err(|error| match error.is_eof() {
        true => node.part(&node.bytes[node.bytes.len()..]).error(ErrorKind::Truncated, "it ends too early."),
        false => locate(node, kind.get(), &error),
    })
}

/// Reads any value, and refuses deep nesting and repeated keys, of which a map would keep the last.
#[derive(Clone, Copy)]
struct Check<'a> {
    depth: usize,
    kind: &'a Cell<ErrorKind>,
}

impl Check<'_> {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        let Some(depth) = self.depth.checked_sub(1) else {
            self.kind.set(ErrorKind::TooLarge);
            return Err(E::custom(too_deep()));
        };
        Ok(Self { depth, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Check<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?))*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Check<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    accept!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = self.deeper()?;
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (inner, mut keys) = (self.deeper()?, SmallVec::<[Cow<'de, str>; 8]>::new());
        while let Some(Text(key)) = entries.next_key()? {
            keys.push(key);
            entries.next_value_seed(inner)?;
        }
        keys.sort_unstable();
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(de::Error::custom(format_args!("{} in the object that ends here", repeated(&pair[0])))),
            None => Ok(()),
        }
    }
}

/// A string, borrowed unless it has escapes.
#[derive(serde::Deserialize)]
#[serde(transparent)]
pub(super) struct Text<'a>(#[serde(borrow)] pub(super) Cow<'a, str>);

/// Passes on each item of an array, or each key and value of an object in turn, until `each` says no.
pub(super) fn each_child<'a>(checked: &'a [u8], each: &mut dyn FnMut(&'a [u8]) -> bool) {
    // The only error that checked JSON gives is that of stopping early.
    _ = serde_json::Deserializer::from_slice(checked).deserialize_any(Children(each));
}

struct Children<'a, 'f>(&'f mut dyn FnMut(&'a [u8]) -> bool);

impl<'de> Children<'de, '_> {
    fn pass(&mut self, child: &'de RawValue) -> bool {
        self.0(child.get().as_bytes())
    }
}

impl<'de> Visitor<'de> for Children<'de, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element()?.is_some_and(|item| self.pass(item)) {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry()?.is_some_and(|(key, value)| self.pass(key) && self.pass(value)) {}
        Ok(())
    }
}
