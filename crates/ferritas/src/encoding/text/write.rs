//! Writing a value to a human-readable format.

use core::fmt::Display;

use serde::ser::{self, Serialize, Serializer};

use super::compound::{Compound, Map, fits_object};
use super::{FLOAT, MAP, SOME};
use crate::encoding::{EXACT_NUMBER, Encoder, Head, take_head};
use crate::util::prelude::*;

/// The one `f32` whose shortest digits give another if they are read as an `f64` and then rounded.
const ROUNDS_TWICE: f32 = 7.038531e-26;

/// How to write a map whose keys are numbers or bools.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keys {
    /// As an object, with the keys in quotes. Only a reader that knows their type can tell them from text.
    Quoted,
    /// As a `$map`.
    Exact,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Anywhere,
    /// Directly in a `Some`.
    Some,
    /// It is the list of a `$map`.
    Pairs,
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    keys: Keys,
    /// Whether the value is within a `$map` or a `Some(Some(…))`, which are read before its type is known.
    buffered: bool,
}

impl Rules {
    pub(super) fn spell(self, value: &dyn erased_serde::Serialize) -> Spelt<'_> {
        Spelt { value, rules: self, place: Place::Anywhere }
    }
}

/// A value that serializes with escapes.
#[derive(Clone, Copy)]
pub(crate) struct Spelt<'a> {
    value: &'a dyn erased_serde::Serialize,
    rules: Rules,
    place: Place,
}

impl<'a> Spelt<'a> {
    /// `value` must be one that an [`Encoder`] takes, and so within the limit of nesting.
    pub(crate) fn new(value: &'a dyn erased_serde::Serialize, keys: Keys) -> Self {
        Rules { keys, buffered: false }.spell(value)
    }

    /// How a `Some` or a map starts depends on what is in it, and serde has no other way to look ahead.
    fn encoded<E: ser::Error>(self) -> Result<Vec<u8>, E> {
        Encoder::encode(self.value).map_err(E::custom)
    }
}

impl Serialize for Spelt<'_> {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(Writer { format, whole: *self })
    }
}

struct Escape<T>(&'static str, T);

impl<T: Serialize> Serialize for Escape<T> {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        format.collect_map([(self.0, &self.1)])
    }
}

struct Writer<'a, S> {
    format: S,
    /// The value that is calling.
    whole: Spelt<'a>,
}

macro_rules! as_they_are {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        fn $method(self, $($name: $type),*) -> Result<S::Ok, S::Error> {
            self.format.$method($($name),*)
        }
    )*};
}

macro_rules! wide_integers {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<S::Ok, S::Error> {
            // Read without its type, it would be rounded to a float.
            match self.whole.rules.buffered && i64::try_from(value).is_err() && u64::try_from(value).is_err() {
                true => self.format.collect_str(&value),
                false => self.format.$method(value),
            }
        }
    )*};
}

macro_rules! compounds {
    ($($method:ident($($name:ident: $type:ty),*) -> $kind:ident;)*) => {$(
        type $kind = Compound<S::$kind, S::Ok>;

        fn $method(self, $($name: $type),*) -> Result<Self::$kind, S::Error> {
            Ok(Compound::Open(self.format.$method($($name),*)?, self.whole.rules))
        }
    )*};
}

type Name = &'static str;

impl<S: Serializer> Serializer for Writer<'_, S> {
    type Ok = S::Ok;
    type Error = S::Error;
    type SerializeMap = Map<S>;
    type SerializeStruct = Compound<S::SerializeStruct, S::Ok>;

    as_they_are! {
        serialize_i8(value: i8) serialize_i16(value: i16) serialize_i32(value: i32) serialize_i64(value: i64)
        serialize_u8(value: u8) serialize_u16(value: u16) serialize_u32(value: u32) serialize_u64(value: u64)
        serialize_bool(value: bool) serialize_char(value: char) serialize_str(value: &str) serialize_bytes(value: &[u8])
        serialize_none() serialize_unit() serialize_unit_struct(name: Name)
        serialize_unit_variant(name: Name, index: u32, variant: Name)
    }

    wide_integers!(serialize_i128(i128) serialize_u128(u128));

    compounds! {
        serialize_seq(count: Option<usize>) -> SerializeSeq;
        serialize_tuple(count: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, count: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, count: usize) -> SerializeTupleVariant;
        serialize_struct_variant(name: Name, index: u32, variant: Name, count: usize) -> SerializeStructVariant;
    }

    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        match value.is_finite() && value.abs() != ROUNDS_TWICE {
            true => self.format.serialize_f32(value),
            false => self.serialize_f64(value.into()),
        }
    }

    fn serialize_f64(self, value: f64) -> Result<S::Ok, S::Error> {
        match value.is_finite() {
            true => self.format.serialize_f64(value),
            false => Escape(FLOAT, format_args!("{value}")).serialize(self.format),
        }
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.format.collect_str(value)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        let Spelt { rules, place, .. } = self.whole;
        let rules = Rules { buffered: rules.buffered || place == Place::Some, ..rules };
        let content = Spelt { value: &value, rules, place: Place::Some };
        match take_head(&mut content.encoded::<S::Error>()?.as_slice()) {
            Some(Head::Nil(_)) => self.format.serialize_some(&Escape(SOME, content)),
            _ => self.format.serialize_some(&content),
        }
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Result<S::Ok, S::Error> {
        self.format.serialize_newtype_struct(name, &Spelt { value: &value, ..self.whole })
    }

    fn serialize_newtype_variant<T>(self, name: Name, index: u32, variant: Name, value: &T) -> Result<S::Ok, S::Error>
    where
        T: Serialize + ?Sized,
    {
        self.format.serialize_newtype_variant(name, index, variant, &self.whole.rules.spell(&value))
    }

    fn serialize_map(self, count: Option<usize>) -> Result<Map<S>, S::Error> {
        let Self { format, whole: whole @ Spelt { rules, .. } } = self;
        Ok(match whole.place {
            Place::Pairs => Map::Pairs(format.serialize_seq(count)?, Rules { buffered: true, ..rules }, None),
            _ if fits_object(&whole.encoded::<S::Error>()?, rules.keys) => {
                Map::Object(format.serialize_map(count)?, rules)
            }
            _ => Map::Done(Escape(MAP, Spelt { place: Place::Pairs, ..whole }).serialize(format)?),
        })
    }

    fn serialize_struct(self, name: Name, count: usize) -> Result<Self::SerializeStruct, S::Error> {
        if name != EXACT_NUMBER {
            return Ok(Compound::Open(self.format.serialize_struct(name, count)?, self.whole.rules));
        }
        let written = match take_head(&mut self.whole.encoded::<S::Error>()?.as_slice()) {
            Some(Head::Unsigned(number)) => self.format.serialize_u64(number),
            Some(Head::Signed(number)) => self.format.serialize_i64(number),
            Some(Head::F64(number)) => self.format.serialize_f64(number),
            _ => Err(ser::Error::custom("a number of serde_json has no digits")),
        };
        written.map(Compound::Done)
    }
}
