//! Reading a document piece by piece, in any order, with the position of each piece at hand.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Display;

use serde::Deserialize;

use super::binary::{self, Head};
use super::json::{self, Text};
use crate::save::{Error, ErrorKind, Format};
use crate::storage::SerdeOps;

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

    /// Checks the syntax, the nesting and the keys. The methods that go into a node rely on it.
    pub(super) fn check(self, depth: usize) -> Result<(), Error> {
        match self.format {
            Format::Json => json::check(self, depth),
            Format::Binary => binary::check(self, depth),
        }
    }

    #[cold]
    pub(in crate::save) fn error(self, kind: ErrorKind, reason: impl Display) -> Error {
        let offset = self.bytes.as_ptr().addr() - self.file.as_ptr().addr();
        Error::new(kind, reason).at(match self.format {
            Format::Json => json::position(&self.file[..offset]),
            Format::Binary => format!("byte {offset}"),
        })
    }

    pub(in crate::save) fn malformed(self, reason: impl Display) -> Error {
        self.error(ErrorKind::Malformed, reason)
    }

    fn rejected(self, kind: ErrorKind, error: &dyn Display) -> Error {
        match self.format {
            Format::Json => json::locate(self, kind, error),
            Format::Binary => self.error(kind, error),
        }
    }

    pub(in crate::save) fn parse<T: Deserialize<'a>>(self) -> Result<T, Error> {
        let rejected = |error: &dyn Display| self.rejected(ErrorKind::Malformed, error);
        match self.format {
            Format::Json => serde_json::from_slice(self.bytes).map_err(|error| rejected(&error)),
            Format::Binary => rmp_serde::from_slice(self.bytes).map_err(|error| rejected(&error)),
        }
    }

    pub(in crate::save) fn text(self) -> Result<Cow<'a, str>, Error> {
        self.parse().map(|Text(text)| text)
    }

    /// Reads a component or a state field.
    pub(in crate::save) fn value(self, ops: SerdeOps) -> Result<Box<dyn Any>, Error> {
        use erased_serde::Deserializer;
        let value = match self.format {
            Format::Json => {
                let mut json = serde_json::Deserializer::from_slice(self.bytes);
                (ops.deserialize)(&mut <dyn Deserializer>::erase(&mut json))
            }
            Format::Binary => {
                let mut binary = rmp_serde::Deserializer::from_read_ref(self.bytes).with_human_readable();
                (ops.deserialize)(&mut <dyn Deserializer>::erase(&mut binary))
            }
        };
        value.map_err(|error| self.rejected(ErrorKind::InvalidValue, &error))
    }

    fn kind(self) -> Kind {
        match self.format {
            Format::Json if self.bytes.starts_with(b"{") => Kind::Object,
            Format::Json if self.bytes.starts_with(b"[") => Kind::Array,
            Format::Json => Kind::Other,
            Format::Binary => match binary::take_head(&mut { self.bytes }) {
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
                binary::take_head(&mut rest);
                while !rest.is_empty() && pass(binary::take_value(&mut rest)) {}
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
