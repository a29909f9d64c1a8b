//! Writing a document.

use serde::Serialize;

use super::{Node, binary, json};
use crate::encoding::{Encoder, Failure};
use crate::save::{Error, ErrorKind, Format};
use crate::schema::{ComponentRef, Value};
use crate::util::prelude::*;

/// How JSON sets out the items of an object or an array.
#[derive(Clone, Copy)]
pub(in crate::save) enum Style {
    Inline,
    /// So many to a line.
    Lines(usize),
}

/// An object or an array that is being written.
#[derive(Clone, Copy)]
struct Level {
    style: Style,
    is_object: bool,
    count: usize,
    indent: usize,
}

pub(in crate::save) struct Writer {
    pub(in crate::save) format: Format,
    out: Vec<u8>,
    level: Level,
    /// Whether to refuse a value that would load as another.
    exact: bool,
}

const IN_MEMORY: &str = "numbers and text can always be written to memory";

impl Writer {
    pub(in crate::save) fn new(format: Format, exact: bool) -> Self {
        let out = vec![0; if format == Format::Binary { binary::HEADER } else { 0 }];
        let level = Level { style: Style::Inline, is_object: false, count: 0, indent: 0 };
        Self { format, out, level, exact }
    }

    /// One value, outside any document.
    pub(in crate::save) fn alone(format: Format, value: Value<'_>) -> Result<Vec<u8>, Error> {
        let mut writer = Self { out: Vec::new(), ..Self::new(format, false) };
        writer.value(value).map(|()| writer.out)
    }

    pub(in crate::save) fn finish(mut self) -> Vec<u8> {
        match self.format {
            Format::Json => self.out.push(b'\n'),
            Format::Binary => binary::frame(&mut self.out),
        }
        self.out
    }

    fn new_line(&mut self, indent: usize) {
        self.out.push(b'\n');
        self.out.extend(core::iter::repeat_n(b' ', indent));
    }

    #[inline]
    fn separate(&mut self) {
        let Level { style, count, indent, .. } = self.level;
        self.level.count += 1;
        if self.format == Format::Json {
            self.out.extend((count > 0).then_some(b','));
            match style {
                Style::Lines(each) if count % each == 0 => self.new_line(indent),
                _ => self.out.extend((count > 0).then_some(b' ')),
            }
        }
    }

    #[inline]
    fn begin_value(&mut self) {
        if !self.level.is_object {
            self.separate();
        }
    }

    fn serialize(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Failure> {
        match self.format {
            Format::Json => serde_json::to_vec(value).map(|text| self.out.extend(text)).map_err(Failure::new),
            Format::Binary => value.serialize(Encoder::new(&mut self.out)),
        }
    }

    /// Starts an entry of an object. Only the binary format has keys that are not text.
    pub(in crate::save) fn key(&mut self, key: impl Serialize) -> &mut Self {
        self.separate();
        self.serialize(&key).expect(IN_MEMORY);
        self.out.extend_from_slice(if self.format == Format::Json { b": " } else { b"" });
        self
    }

    /// Writes a number, a text, a handle or a list of them.
    pub(in crate::save) fn plain(&mut self, value: impl Serialize) {
        self.begin_value();
        self.serialize(&value).expect(IN_MEMORY);
    }

    /// Writes what [`alone`](Self::alone) gave.
    pub(in crate::save) fn raw(&mut self, value: &[u8]) {
        self.begin_value();
        self.out.extend_from_slice(value);
    }

    /// Writes bytes that hold the values which `fill` writes, in a binary document. A reader can skip them at once.
    pub(in crate::save) fn pack(&mut self, fill: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.begin_value();
        self.out.extend([rmp::Marker::Bin32.to_u8(), 0, 0, 0, 0]);
        let (outer, start) = (self.level, self.out.len());
        fill(self)?;
        self.level = outer;
        let length = u32::try_from(self.out.len() - start);
        let length = length.map_err(|_| Error::new(ErrorKind::TooLarge, "one component takes more than 4 GiB."))?;
        self.out[start - 4..start].copy_from_slice(&length.to_be_bytes());
        Ok(())
    }

    pub(in crate::save) fn object<R>(&mut self, style: Style, fill: impl FnOnce(&mut Self) -> R) -> R {
        self.compound(true, style, fill)
    }

    pub(in crate::save) fn array<R>(&mut self, style: Style, fill: impl FnOnce(&mut Self) -> R) -> R {
        self.compound(false, style, fill)
    }

    fn compound<R>(&mut self, is_object: bool, style: Style, fill: impl FnOnce(&mut Self) -> R) -> R {
        self.begin_value();
        let (outer, start, lines) = (self.level, self.out.len(), matches!(style, Style::Lines(_)));
        self.level = Level { style, is_object, count: 0, indent: outer.indent + if lines { 2 } else { 0 } };
        self.out.push(if is_object { b'{' } else { b'[' });
        let result = fill(self);
        let count = core::mem::replace(&mut self.level, outer).count;
        if self.format == Format::Json {
            if lines && count > 0 {
                self.new_line(outer.indent);
            }
            self.out.push(if is_object { b'}' } else { b']' });
        } else {
            // MessagePack has the count first, so that takes the place of the bracket.
            let mut head = Vec::new();
            _ = match is_object {
                true => rmp::encode::write_map_len(&mut head, count as u32),
                false => rmp::encode::write_array_len(&mut head, count as u32),
            };
            self.out.splice(start..=start, head);
        }
        result
    }

    #[inline]
    pub(in crate::save) fn component(&mut self, component: ComponentRef<'_>) -> Result<(), Error> {
        let Some(value) = component.as_value() else {
            // As a struct without fields, so that a flag can gain fields that have defaults.
            self.raw(if self.format == Format::Json { b"{}" } else { b"\x80" });
            return Ok(());
        };
        self.value(value).map_err(|error| error.about(component.info().name()))
    }

    /// Writes a component or a state field, and makes sure that it will load.
    pub(in crate::save) fn value(&mut self, value: Value<'_>) -> Result<(), Error> {
        self.begin_value();
        let start = self.out.len();
        let written = match self.format {
            Format::Json => value.spelt().and_then(|spelt| self.serialize(&spelt)),
            Format::Binary => value.encode(&mut self.out),
        };
        written.map_err(Error::unsavable)?;
        let mut written = Node::detached(self.format, &self.out[start..]);
        let copy = match self.format {
            Format::Json => json::check(written).and_then(|()| written.value(value.ops)),
            Format::Binary => written.take_value(value.ops).and_then(|copy| written.expect_end().map(|()| copy)),
        };
        let refuse = |reason: &str| Error::new(ErrorKind::Unsavable, reason);
        let copy = copy.map_err(|error| {
            refuse(&format!("the value would not load ({}). Check that its type reads what it writes.", error.reason()))
        })?;
        if self.exact && (Value { any: &*copy, ..value }).hash_unordered().ok() != value.hash_unordered().ok() {
            return Err(refuse("the value would load as another, which `Options::require_exact_values` forbids."));
        }
        Ok(())
    }
}
