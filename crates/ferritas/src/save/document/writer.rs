//! Writing a document.

use serde::Serialize;

use super::{Node, binary};
use crate::encoding::{Encoder, Failure};
use crate::save::value::Value;
use crate::save::{Error, ErrorKind, Format};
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
}

const IN_MEMORY: &str = "numbers and text can always be written to memory";

impl Writer {
    pub(in crate::save) fn new(format: Format) -> Self {
        let out = vec![0; if format == Format::Binary { binary::HEADER } else { 0 }];
        let level = Level { style: Style::Inline, is_object: false, count: 0, indent: 0 };
        Self { format, out, level }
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
            let mut head = [0; 5];
            let (mut room, count) = (head.as_mut_slice(), count as u32);
            let written = match is_object {
                true => rmp::encode::write_map_len(&mut room, count),
                false => rmp::encode::write_array_len(&mut room, count),
            };
            let unused = written.map(|_| room.len()).expect(IN_MEMORY);
            self.out.splice(start..=start, head[..head.len() - unused].iter().copied());
        }
        result
    }

    /// Writes a component or a state field, and makes sure that it will load.
    pub(in crate::save) fn value(&mut self, value: Value<'_>) -> Result<(), Error> {
        self.begin_value();
        let start = self.out.len();
        match self.format {
            Format::Json => value.spelt().and_then(|spelt| self.serialize(&spelt)),
            Format::Binary => self.serialize(value.serializable()),
        }
        .map_err(Error::unsavable)?;
        let written = Node::new(self.format, &self.out[start..], &self.out[start..]);
        let unreadable = |error: Error| {
            let reason =
                format!("the value would not load ({}). Check that its type reads what it writes.", error.reason());
            Error::new(ErrorKind::Unsavable, reason)
        };
        written.check().and_then(|()| written.value(value.ops)).map(drop).map_err(unreadable)
    }
}
