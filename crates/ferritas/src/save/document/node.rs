//! Reading a document piece by piece, in any order, with the position of each piece at hand.

use alloc::borrow::Cow;
use core::any::Any;

use serde::de::DeserializeOwned;

use super::Node;
use super::json::{self, Text};
use crate::encoding::{Decoder, Head, Reader, json_parser, take_head, take_value};
use crate::save::{Error, ErrorKind, Format};
use crate::schema::SerdeOps;
use crate::util::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Object,
    Array,
    Other,
}

impl<'a> Node<'a> {
    /// Reads a part of the document itself, which has no escapes.
    pub(in crate::save) fn parse<T: DeserializeOwned>(self) -> Result<T, Error> {
        let kind = ErrorKind::Malformed;
        match self.format {
            Format::Json => serde_json::from_slice(self.bytes).map_err(|error| json::locate(self, kind, &error)),
            Format::Binary => T::deserialize(&mut Decoder::new(self.bytes)).map_err(|error| self.error(kind, error)),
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
    pub(in crate::save) fn value(mut self, ops: SerdeOps) -> Result<Box<dyn Any>, Error> {
        match self.format {
            Format::Json => self.read_erased(ops.deserialize),
            Format::Binary => self.take_value(ops),
        }
    }

    /// Reads a value as a type that no context has.
    pub(in crate::save) fn read_as<T: DeserializeOwned>(self) -> Result<T, Error> {
        self.read_erased(|format| erased_serde::deserialize(format))
    }

    fn read_erased<T>(
        self,
        read: fn(&mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<T>,
    ) -> Result<T, Error> {
        use erased_serde::Deserializer;
        let (kind, mut json) = (ErrorKind::InvalidValue, json_parser(self.bytes));
        let value = match (self.format, self.version) {
            (Format::Binary, _) => read(&mut <dyn Deserializer>::erase(&mut Decoder::new(self.bytes))),
            // It has no escapes, and reserves no key.
            (Format::Json, 1) => {
                read(&mut <dyn Deserializer>::erase(&mut serde_json::Deserializer::from_slice(self.bytes)))
            }
            (Format::Json, _) => read(&mut <dyn Deserializer>::erase(Reader::new(&mut json, None))),
        };
        value.map_err(|error| match self.format {
            Format::Json => json::locate(self, kind, &serde::de::Error::custom(error)),
            Format::Binary => self.error(kind, error),
        })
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

    pub(in crate::save) fn is_array(self) -> bool {
        self.kind() == Kind::Array
    }

    /// Any object will do for a flag: serde too ignores the fields that a struct has lost.
    pub(in crate::save) fn is_flag(self) -> bool {
        match self.format {
            _ if self.kind() == Kind::Object => true,
            Format::Json => self.bytes == b"null",
            Format::Binary => matches!(take_head(&mut { self.bytes }), Some(Head::Nil(0))),
        }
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

    /// The items of an array that has at most `N`.
    pub(in crate::save) fn items<const N: usize>(self) -> Result<[Option<Self>; N], Error> {
        let mut items = [None; N];
        let mut places = items.iter_mut();
        self.each_item(|item| {
            *places.next().ok_or_else(|| item.malformed(format_args!("expected at most {N} items")))? = Some(item);
            Ok(())
        })?;
        Ok(items)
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

    /// The values of `names`. In a binary document they come first, and nothing after them is looked at.
    pub(in crate::save) fn leading_fields<const N: usize>(self, names: [&str; N]) -> Result<[Option<Self>; N], Error> {
        let (mut fields, mut rest) = ([None; N], self);
        take_head(&mut rest.bytes);
        let mut next = || rest.take_node().map_err(|_| Error::new(ErrorKind::Truncated, "it ends too early."));
        for (field, name) in fields.iter_mut().zip(names) {
            *field = match self.format {
                Format::Json => self.field(name)?,
                Format::Binary if next()?.text()? == name => Some(next()?),
                Format::Binary => break,
            };
        }
        Ok(fields)
    }

    /// Insists on one of the [`fields`](Self::fields) of this object.
    pub(in crate::save) fn require(self, field: Option<Self>, name: &str) -> Result<Self, Error> {
        field.ok_or_else(|| self.malformed(format_args!("this object lacks `{name}`")))
    }
}
