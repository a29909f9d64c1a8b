//! Reading a value from MessagePack.

use core::str::FromStr;

use rmp::Marker;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, Unexpected, Visitor};

use super::{Head, take_head, take_value};
use crate::encoding::handles::kind_of;
use crate::encoding::{Depth, Failure, MapHandles};
use crate::util::hints::out_of_line;
use crate::util::prelude::*;

/// Reads values off the front of some bytes, which need not have been checked. It lends nothing from them.
///
/// Text will do for a number or a bool, since the keys of text formats are read through this too.
pub(crate) struct Decoder<'a> {
    rest: &'a [u8],
    pub(in crate::encoding) depth: Depth,
    /// How many of the `Some`s round the nil that comes next have been entered.
    pub(in crate::encoding) entered: u8,
    pub(in crate::encoding) handles: Option<MapHandles<'a>>,
}

#[cold]
fn damaged() -> Failure {
    Failure::new("expected a MessagePack value")
}

fn utf8(bytes: &[u8]) -> Result<&str, Failure> {
    str::from_utf8(bytes).map_err(|_| Failure::new("a text is not UTF-8"))
}

impl<'a> Decoder<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, depth: Depth::TOP, entered: 0, handles: None }
    }

    /// What is left to read.
    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    fn marker(&self) -> Marker {
        self.rest.first().map_or(Marker::Reserved, |&byte| Marker::from_u8(byte))
    }

    /// Leaves a nil in place, and says how many `Some`s are still round it, until there are none.
    #[inline]
    fn head(&mut self) -> Result<Head<'a>, Failure> {
        let before = self.rest;
        let head = take_head(&mut self.rest).ok_or_else(damaged)?;
        let Head::Nil(count) = head else { return Ok(head) };
        let left = count.saturating_sub(self.entered);
        (self.rest, self.entered) = if left == 0 { (self.rest, 0) } else { (before, self.entered + 1) };
        Ok(Head::Nil(left))
    }

    #[inline]
    fn at<R>(&mut self, depth: Depth, read: impl FnOnce(&mut Self) -> Result<R, Failure>) -> Result<R, Failure> {
        let outer = core::mem::replace(&mut self.depth, depth);
        let value = read(self);
        self.depth = outer;
        value
    }

    #[inline]
    fn items<R>(
        &mut self,
        count: usize,
        fields: &'static [&'static str],
        visit: impl FnOnce(&mut Items<'_, 'a>) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        self.at(self.depth.level()?, |decoder| {
            let mut items = Items { decoder, left: count, fields };
            let value = visit(&mut items)?;
            if items.left == 0 { Ok(value) } else { Err(Failure::invalid_length(count, &"fewer items")) }
        })
    }

    fn visit<'de, V: Visitor<'de>>(&mut self, head: Head<'a>, visitor: V) -> Result<V::Value, Failure> {
        match head {
            Head::Nil(0) => visitor.visit_unit(),
            Head::Nil(_) => self.at(self.depth.wrapper()?, |decoder| visitor.visit_some(decoder)),
            Head::Bool(value) => visitor.visit_bool(value),
            Head::Unsigned(value) => visitor.visit_u64(value),
            Head::Signed(value) => visitor.visit_i64(value),
            Head::F32(value) => visitor.visit_f32(value),
            Head::F64(value) => visitor.visit_f64(value),
            Head::Text(text) => visitor.visit_str(utf8(text)?),
            Head::Bytes(bytes) => visitor.visit_bytes(bytes),
            Head::Array(count) => self.items(count, &[], |items| visitor.visit_seq(items)),
            Head::Map(count) => self.items(count, &[], |items| visitor.visit_map(items)),
        }
    }
}

fn unexpected<'a>(head: Head<'a>) -> Unexpected<'a> {
    match head {
        Head::Nil(_) => Unexpected::Unit,
        Head::Bool(value) => Unexpected::Bool(value),
        Head::Unsigned(value) => Unexpected::Unsigned(value),
        Head::Signed(value) => Unexpected::Signed(value),
        Head::F32(value) => Unexpected::Float(value.into()),
        Head::F64(value) => Unexpected::Float(value),
        Head::Text(text) => str::from_utf8(text).map_or(Unexpected::Bytes(text), Unexpected::Str),
        Head::Bytes(bytes) => Unexpected::Bytes(bytes),
        Head::Array(_) => Unexpected::Seq,
        Head::Map(_) => Unexpected::Map,
    }
}

/// The scalar that `head` has as text.
#[cold]
fn parse<T: FromStr>(head: Head<'_>, expected: &dyn de::Expected) -> Result<T, Failure> {
    let parsed = if let Head::Text(text) = head { utf8(text)?.parse().ok() } else { None };
    parsed.ok_or_else(|| Failure::invalid_type(unexpected(head), expected))
}

macro_rules! scalars {
    ($($($method:ident($parsed:ident))* => $heads:tt)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
            scalars!(@match self, visitor, $parsed, $heads)
        }
    )*)*};
    (@match $self:ident, $visitor:ident, $parsed:ident, {$($head:ident: $visit:ident),*}) => {
        match $self.head()? {
            $(Head::$head(value) => $visitor.$visit(value),)*
            head => parse(head, &$visitor).and_then(|value| $visitor.$parsed(value)),
        }
    };
}

macro_rules! wide_integers {
    ($($method:ident($type:ty) = $visit:ident;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
            match self.head()? {
                Head::Unsigned(value) => visitor.$visit(value.into()),
                Head::Signed(value) => visitor.visit_i128(value.into()),
                Head::Bytes(bytes) => match bytes.try_into() {
                    Ok(bytes) => visitor.$visit(<$type>::from_be_bytes(bytes)),
                    Err(_) => Err(Failure::invalid_length(bytes.len(), &"16 bytes")),
                },
                head => parse(head, &visitor).and_then(|value| visitor.$visit(value)),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Decoder<'_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        let head = self.head()?;
        self.visit(head, visitor)
    }

    scalars! {
        deserialize_bool(visit_bool) => { Bool: visit_bool }
        deserialize_i8(visit_i64) deserialize_i16(visit_i64) deserialize_i32(visit_i64) deserialize_i64(visit_i64)
        deserialize_u8(visit_u64) deserialize_u16(visit_u64) deserialize_u32(visit_u64) deserialize_u64(visit_u64)
            => { Unsigned: visit_u64, Signed: visit_i64, F32: visit_f32, F64: visit_f64 }
        deserialize_f64(visit_f64) => { F32: visit_f32, F64: visit_f64, Unsigned: visit_u64, Signed: visit_i64 }
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        // Most of a world is these, and one that goes through a `Head` waits for that to be stored.
        if let Some((&[marker, ref bits @ ..], rest)) = self.rest.split_first_chunk::<5>()
            && marker == Marker::F32.to_u8()
        {
            self.rest = rest;
            return visitor.visit_f32(f32::from_be_bytes(*bits));
        }
        out_of_line(
            || scalars!(@match self, visitor, visit_f32, { F64: visit_f64, Unsigned: visit_u64, Signed: visit_i64 }),
        )
    }

    wide_integers! {
        deserialize_i128(i128) = visit_i128;
        deserialize_u128(u128) = visit_u128;
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match (self.head()?, self.handles.and_then(|map| Some((map, kind_of(&visitor)?)))) {
            (Head::Text(text), Some((map, kind))) => {
                visitor.visit_string(map(&kind, utf8(text)?).map_err(Failure::new)?)
            }
            (head, _) => self.visit(head, visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match self.marker() {
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => visitor.visit_byte_buf(Vec::deserialize(self)?),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.deserialize_bytes(visitor)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if matches!(self.marker(), Marker::Null | Marker::FixExt1) && matches!(self.head()?, Head::Nil(0)) {
            return visitor.visit_none();
        }
        self.at(self.depth.wrapper()?, |decoder| visitor.visit_some(decoder))
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Failure> {
        match self.head()? {
            // Format 1 has the empty array.
            Head::Nil(0) | Head::Array(0) => visitor.visit_unit(),
            head => Err(Failure::invalid_type(unexpected(head), &visitor)),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Failure> {
        self.at(self.depth.wrapper()?, |decoder| visitor.visit_newtype_struct(decoder))
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        match self.head()? {
            Head::Map(count) => self.items(count, fields, |items| visitor.visit_map(items)),
            Head::Array(count) => self.items(count, &[], |items| visitor.visit_seq(items)),
            head => Err(Failure::invalid_type(unexpected(head), &visitor)),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        match self.head()? {
            Head::Text(name) => visitor.visit_enum(utf8(name)?.into_deserializer()),
            Head::Map(1) => self.at(self.depth.level()?, |decoder| visitor.visit_enum(decoder)),
            head => Err(Failure::invalid_type(unexpected(head), &visitor)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.entered = 0;
        take_value(&mut self.rest).ok_or_else(damaged)?;
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any!(char string unit seq tuple tuple_struct map identifier);
}

/// The rest of an array or a map.
struct Items<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    left: usize,
    /// The fields of a struct that are likely to come next.
    fields: &'static [&'static str],
}

impl Items<'_, '_> {
    /// Takes the next key if it is the expected field, which saves checking it for UTF-8.
    #[inline]
    fn expected_field(&mut self) -> Option<&'static str> {
        let name = *self.fields.split_off_first()?;
        let (&marker, rest) = self.decoder.rest.split_first()?;
        let is_next = name.len() < 32 && marker == Marker::FixStr(name.len() as u8).to_u8();
        self.decoder.rest = rest.strip_prefix(name.as_bytes()).filter(|_| is_next)?;
        Some(name)
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Failure;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Failure> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.decoder).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, '_> {
    type Error = Failure;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Failure> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        match self.expected_field() {
            Some(name) => seed.deserialize(name.into_deserializer()).map(Some),
            None => seed.deserialize(&mut *self.decoder).map(Some),
        }
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Failure> {
        seed.deserialize(&mut *self.decoder)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> de::EnumAccess<'de> for &mut Decoder<'_> {
    type Error = Failure;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Failure> {
        Ok((seed.deserialize(&mut *self)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Decoder<'_> {
    type Error = Failure;

    fn unit_variant(self) -> Result<(), Failure> {
        <()>::deserialize(self)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Failure> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Failure> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Failure> {
        self.deserialize_struct("", fields, visitor)
    }
}
