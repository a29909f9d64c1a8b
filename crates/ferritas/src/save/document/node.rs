//! Reading a document piece by piece, in any order, with the position of each piece at hand.

use alloc::borrow::Cow;
use core::any::Any;
use core::fmt::Display;

use serde::de::DeserializeOwned;

use super::json::{self, Text};
use super::{DEPTH, binary};
use crate::encoding::{Decoder, Failure, Head, Reader, position, take_head, take_value};
use crate::save::{Error, ErrorKind, Format};
use crate::schema::SerdeOps;
use crate::util::prelude::*;

/// One value of a document, not yet parsed.
#[derive(Clone, Copy)]
pub(in crate::save) struct Node<'a> {
    pub(in crate::save) format: Format,
    file: &'a [u8],
    /// A part of `file`.
    pub(super) bytes: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Object,
    Array,
    Other,
}

impl<'a> Node<'a> {
    pub(super) fn new(format: Format, file: &'a [u8], bytes: &'a [u8]) -> Self {
        Self { format, file, bytes }
    }

    pub(super) fn part(self, bytes: &'a [u8]) -> Self {
        Self { bytes, ..self }
    }

    /// Checks the syntax, and for JSON the nesting and the keys. The methods that go into a node rely on it.
    pub(super) fn check(self) -> Result<(), Error> {
        match self.format {
            Format::Json => json::check(self, DEPTH),
            Format::Binary => binary::check(self),
        }
    }

    #[cold]
    pub(in crate::save) fn error(self, kind: ErrorKind, reason: impl Display) -> Error {
        let offset = self.bytes.as_ptr().addr() - self.file.as_ptr().addr();
        Error::new(kind, reason).at(match self.format {
            Format::Json => position(&self.file[..offset]),
            Format::Binary => format!("byte {offset}"),
        })
    }

    pub(in crate::save) fn malformed(self, reason: impl Display) -> Error {
        self.error(ErrorKind::Malformed, reason)
    }

    fn failed(self, kind: ErrorKind, failure: Failure) -> Error {
        self.error(if failure.is_too_deep() { ErrorKind::TooLarge } else { kind }, failure)
    }

    /// Reads a part of the document itself, which has no escapes.
    pub(in crate::save) fn parse<T: DeserializeOwned>(self) -> Result<T, Error> {
        let kind = ErrorKind::Malformed;
        match self.format {
            Format::Json => serde_json::from_slice(self.bytes).map_err(|error| json::locate(self, kind, &error)),
            Format::Binary => T::deserialize(&mut Decoder::new(self.bytes)).map_err(|error| self.failed(kind, error)),
        }
    }

    pub(in crate::save) fn text(self) -> Result<Cow<'a, str>, Error> {
        let borrowed = match self.format {
            Format::Json => serde_json::from_slice(self.bytes).ok().map(|Text(text)| text),
            Format::Binary => match take_head(&mut { self.bytes }) {
                Some(Head::Text(text)) => str::from_utf8(text).ok().map(Cow::Borrowed),
                _ => None,
            },
        };
        borrowed.map_or_else(|| self.parse().map(Cow::Owned), Ok)
    }

    /// Reads a component or a state field.
    pub(in crate::save) fn value(self, ops: SerdeOps) -> Result<Box<dyn Any>, Error> {
        use erased_serde::Deserializer;
        let kind = ErrorKind::InvalidValue;
        match self.format {
            Format::Json => {
                (ops.deserialize)(&mut <dyn Deserializer>::erase(Reader::new(&mut json::parser(self.bytes))))
                    .map_err(|error| json::locate(self, kind, &serde::de::Error::custom(error)))
            }
            Format::Binary => (ops.deserialize)(&mut <dyn Deserializer>::erase(&mut Decoder::new(self.bytes)))
                .map_err(|error| self.error(kind, error)),
        }
    }

    fn kind(self) -> Kind {
        match self.format {
            Format::Json if self.bytes.starts_with(b"{") => Kind::Object,
            Format::Json if self.bytes.starts_with(b"[") => Kind::Array,
            Format::Json => Kind::Other,
            Format::Binary => match take_head(&mut { self.bytes }) {
                Some(Head::Map(_)) => Kind::Object,
                Some(Head::Array(_)) => Kind::Array,
                _ => Kind::Other,
            },
        }
    }

    pub(in crate::save) fn is_object(self) -> bool {
        self.kind() == Kind::Object
    }

    fn each_child(self, kind: Kind, each: &mut dyn FnMut(Self) -> Result<(), Error>) -> Result<(), Error> {
        if self.kind() != kind {
            return Err(self.malformed(if kind == Kind::Array { "expected an array" } else { "expected an object" }));
        }
        let (mut outcome, mut rest) = (Ok(()), self.bytes);
        let mut pass = |child| {
            outcome = each(self.part(child));
            outcome.is_ok()
        };
        match self.format {
            Format::Json => json::each_child(rest, &mut pass),
            Format::Binary => {
                take_head(&mut rest);
                while take_value(&mut rest).is_some_and(&mut pass) {}
            }
        }
        outcome
    }

    pub(in crate::save) fn each_item(self, mut each: impl FnMut(Self) -> Result<(), Error>) -> Result<(), Error> {
        self.each_child(Kind::Array, &mut each)
    }

    /// Calls `each` with every key and its value.
    pub(in crate::save) fn each_entry(
        self,
        mut each: impl FnMut(Self, Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut key = None;
        self.each_child(Kind::Object, &mut |child| match key.take() {
            Some(key) => each(key, child),
            None => {
                key = Some(child);
                Ok(())
            }
        })
    }

    /// The values of an object that has no keys but `names`.
    pub(in crate::save) fn fields<const N: usize>(self, names: [&str; N]) -> Result<[Option<Self>; N], Error> {
        let mut fields = [None; N];
        self.each_entry(|key, value| {
            let name = key.text()?;
            let position = names.iter().position(|known| *known == name).ok_or_else(|| {
                key.malformed(format_args!("unknown key `{name}`; expected `{}`", names.join("`, `")))
            })?;
            fields[position].replace(value).map_or(Ok(()), |_| Err(key.malformed(super::repeated(&name))))
        })?;
        Ok(fields)
    }

    /// The value of one key of an object.
    pub(in crate::save) fn field(self, name: &str) -> Result<Option<Self>, Error> {
        let mut found = None;
        self.each_entry(|key, value| key.text().map(|key| found = found.or((key == name).then_some(value))))?;
        Ok(found)
    }

    /// Insists on one of the [`fields`](Self::fields) of this object.
    pub(in crate::save) fn require(self, field: Option<Self>, name: &str) -> Result<Self, Error> {
        field.ok_or_else(|| self.malformed(format_args!("this object lacks `{name}`")))
    }
}
