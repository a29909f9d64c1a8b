//! The JSON format, as editors leave it.

use alloc::borrow::Cow;
use core::cell::Cell;
use core::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::{Node, repeated};
use crate::encoding::{Depth, decode_text, json_parser, position};
use crate::save::{Error, ErrorKind};
use crate::util::prelude::*;

/// How many objects and arrays may be within each other. A document wraps its values in at most 10.
const DEPTH: usize = Depth::SPELT + 10;

/// Returns UTF-8 without a byte-order mark, if `file` starts like a JSON object.
pub(super) fn decode(file: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    let text = decode_text(file);
    let start = text.as_deref().unwrap_or_else(String::as_str).trim_ascii_start();
    if start.contains('\0') {
        return Err(Error::new(ErrorKind::NotASave, "it is neither a binary save nor UTF-8. Save text as UTF-8."));
    }
    match start.chars().next() {
        Some('{') => {}
        None if text.is_ok() => return Err(Error::new(ErrorKind::Truncated, "it is empty.")),
        _ => {
            let quote: String = start.lines().next().unwrap_or_default().chars().take(20).collect();
            let reason = format!("it is not a binary save, and JSON would start with `{{`, not with {quote:?}.");
            return Err(Error::new(ErrorKind::NotASave, reason));
        }
    }
    match text {
        Ok(Cow::Borrowed(text)) => Ok(text.as_bytes().into()),
        Ok(Cow::Owned(text)) => Ok(text.into_bytes().into()),
        Err(before) => {
            // A file that was cut within a character has at most three bytes of it.
            let is_cut = file.len().checked_sub(before.len()).is_some_and(|left| left < 4 && !file.ends_with(b"}"));
            Err(match is_cut {
                true => Error::new(ErrorKind::Truncated, "it ends within a character."),
                false => Error::new(ErrorKind::Malformed, "this is not UTF-8. Save it as UTF-8."),
            }
            .at(position(before.as_bytes())))
        }
    }
}

/// Turns an error of serde_json, whose position counts from the start of `node`, into one of ours.
pub(super) fn locate(node: Node<'_>, kind: ErrorKind, error: &serde_json::Error) -> Error {
    let (line, column) = (error.line(), error.column());
    let before = node.bytes.split_inclusive(|&byte| byte == b'\n').take(line.saturating_sub(1));
    let offset = before.map(<[u8]>::len).sum::<usize>().saturating_add(column.saturating_sub(1));
    let rest = &node.bytes[offset.min(node.bytes.len())..];
    let hint = match rest {
        _ if kind != ErrorKind::Malformed => "",
        [b'/', b'/' | b'*', ..] | [b'#', ..] => ": JSON has no comments",
        [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..] => r#": JSON has no NaN or infinity. Write {"$float": "inf"}."#,
        _ => "",
    };
    // serde_json shows its reason only with that position, which would mislead.
    let reason = error.to_string().replace(&format!(" at line {line} column {column}"), "");
    node.part(rest).error(kind, format_args!("{reason}{hint}"))
}

pub(super) fn check(node: Node<'_>) -> Result<(), Error> {
    let (mut json, kind) = (json_parser(node.bytes), Cell::new(ErrorKind::Malformed));
    let checked = Check { depth: DEPTH, kind: &kind }.deserialize(&mut json).and_then(|()| json.end());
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
            return Err(E::custom(Depth::exceeded()));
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
