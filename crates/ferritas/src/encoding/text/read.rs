//! Reading a value from a human-readable format.

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::buffer::Buffer;
use super::visit::{Expecting, Visit};
use crate::encoding::handles::kind_of;
use crate::encoding::{Decoder, Depth, Failure, Head, MapHandles, take_head};
use crate::util::prelude::*;

/// A parser for JSON whose nesting is limited by other means, since escapes can take more than serde_json allows.
pub(crate) fn json_parser(text: &[u8]) -> serde_json::Deserializer<serde_json::de::SliceRead<'_>> {
    let mut json = serde_json::Deserializer::from_slice(text);
    json.disable_recursion_limit();
    json
}

#[derive(Clone, Copy)]
pub(super) struct Rules<'r> {
    depth: Depth,
    handles: Option<MapHandles<'r>>,
    /// Whether the value is directly in a `Some`, which may yet turn out to be spelt `$some`.
    pub(super) in_some: bool,
}

impl<'r> Rules<'r> {
    /// For the items of a list, a map or a variant.
    pub(super) fn level<E: de::Error>(self) -> Result<Self, E> {
        Ok(Self { depth: self.depth.level().map_err(E::custom)?, in_some: false, ..self })
    }

    /// For the content of a `Some` or a newtype.
    pub(super) fn wrapper<E: de::Error>(self, in_some: bool) -> Result<Self, E> {
        Ok(Self { depth: self.depth.wrapper().map_err(E::custom)?, in_some, ..self })
    }

    pub(super) fn reader<D>(self, format: D) -> Reader<'r, D> {
        Reader { format, rules: self }
    }

    pub(super) fn seed<T>(self, seed: T) -> Seed<'r, T> {
        Seed { seed, rules: self }
    }

    /// Reads what a [`Buffer`] has kept.
    pub(super) fn replay<T, E: de::Error>(
        self,
        bytes: &[u8],
        read: impl FnOnce(&mut Decoder<'_>) -> Result<T, Failure>,
    ) -> Result<T, E> {
        let mut decoder = Decoder::new(bytes);
        (decoder.depth, decoder.handles) = (self.depth, self.handles);
        decoder.entered = u8::from(self.in_some && matches!(take_head(&mut { bytes }), Some(Head::Nil(1..))));
        read(&mut decoder).map_err(E::custom)
    }
}

pub(super) struct Seed<'r, T> {
    seed: T,
    rules: Rules<'r>,
}

impl<'de, T: DeserializeSeed<'de>> DeserializeSeed<'de> for Seed<'_, T> {
    type Value = T::Value;

    fn deserialize<D: Deserializer<'de>>(self, format: D) -> Result<T::Value, D::Error> {
        self.seed.deserialize(self.rules.reader(format))
    }
}

/// A deserializer that reads the escapes, and otherwise passes each request on to the format.
pub(crate) struct Reader<'r, D> {
    format: D,
    rules: Rules<'r>,
}

impl<'de, 'r, D: Deserializer<'de>> Reader<'r, D> {
    pub(crate) fn new(format: D, handles: Option<MapHandles<'r>>) -> Self {
        Self { format, rules: Rules { depth: Depth::TOP, handles, in_some: false } }
    }

    /// Only the whole content of a `Some` tells whether it is a `$some` or the value itself.
    fn buffered<T>(self, read: impl FnOnce(&mut Decoder<'_>) -> Result<T, Failure>) -> Result<T, D::Error> {
        let mut bytes = Vec::new();
        Buffer(&mut bytes).deserialize(Rules { in_some: false, ..self.rules }.reader(self.format))?;
        self.rules.replay(&bytes, read)
    }
}

macro_rules! as_they_are {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.format.$method(visitor)
        }
    )*};
}

macro_rules! wrapped {
    ($($method:ident($($name:ident: $type:ty),*) => $request:ident, $expecting:ident $(, unless $flag:ident)?;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            wrapped!(@buffer self, $($flag)?, |decoder| decoder.$method($($name,)* visitor));
            self.format.$request($($name,)* Visit { visitor, rules: self.rules, expecting: Expecting::$expecting })
        }
    )*};
    (@buffer $self:ident, , $read:expr) => {};
    (@buffer $self:ident, $flag:ident, $read:expr) => {
        if $self.rules.$flag {
            return $self.buffered($read);
        }
    };
}

type Name = &'static str;

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Reader<'_, D> {
    type Error = D::Error;

    as_they_are! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_bool deserialize_char deserialize_string deserialize_identifier deserialize_ignored_any
    }

    wrapped! {
        deserialize_any() => deserialize_any, Anything, unless in_some;
        deserialize_option() => deserialize_option, Anything, unless in_some;
        deserialize_unit() => deserialize_unit, Anything, unless in_some;
        deserialize_unit_struct(name: Name) => deserialize_unit_struct, Anything, unless in_some;
        deserialize_f32() => deserialize_any, F32;
        deserialize_f64() => deserialize_any, Anything;
        deserialize_bytes() => deserialize_bytes, Bytes;
        deserialize_byte_buf() => deserialize_byte_buf, Bytes;
        deserialize_newtype_struct(name: Name) => deserialize_newtype_struct, Fields;
        deserialize_seq() => deserialize_seq, Anything;
        deserialize_tuple(count: usize) => deserialize_tuple, Anything;
        deserialize_tuple_struct(name: Name, count: usize) => deserialize_tuple_struct, Anything;
        deserialize_map() => deserialize_map, Anything;
        deserialize_struct(name: Name, fields: &'static [Name]) => deserialize_struct, Fields;
        deserialize_enum(name: Name, variants: &'static [Name]) => deserialize_enum, Fields;
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        match self.rules.handles.and_then(|map| Some((map, kind_of(&visitor)?))) {
            Some((map, kind)) => {
                visitor.visit_string(map(&kind, &String::deserialize(self.format)?).map_err(D::Error::custom)?)
            }
            None => self.format.deserialize_str(visitor),
        }
    }
}
