//! Passing what a human-readable format finds on to a visitor, with the escapes resolved.

use core::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error as _, IgnoredAny, MapAccess, SeqAccess,
    Unexpected, VariantAccess, Visitor,
};

use super::buffer::Buffer;
use super::pairs::Pairs;
use super::read::Rules;
use super::{FLOAT, MAP, SOME};
use crate::encoding::number::Number;
use crate::encoding::{EXACT_NUMBER, Head, take_head};
use crate::util::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expecting {
    /// An object may be an escape.
    Anything,
    /// The keys of an object are names, which go straight to the format.
    Fields,
    Bytes,
    /// Like `Anything`, but a number must not round to infinity.
    F32,
}

pub(super) struct Visit<'r, V> {
    pub(super) visitor: V,
    pub(super) rules: Rules<'r>,
    pub(super) expecting: Expecting,
}

macro_rules! as_they_are {
    ($($method:ident($($name:ident: $type:ty)?))*) => {$(
        fn $method<E: de::Error>(self, $($name: $type)?) -> Result<V::Value, E> {
            self.visitor.$method($($name)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Visit<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.visitor.expecting(f)
    }

    as_they_are! {
        visit_bool(value: bool) visit_i64(value: i64) visit_u64(value: u64) visit_i128(value: i128)
        visit_u128(value: u128) visit_f32(value: f32) visit_str(value: &str)
        visit_bytes(value: &[u8]) visit_none() visit_unit()
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<V::Value, E> {
        match self.expecting == Expecting::F32 && value.is_finite() && (value as f32).is_infinite() {
            true => Err(E::custom("number out of range")),
            false => self.visitor.visit_f64(value),
        }
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        self.visitor.visit_some(self.rules.wrapper(true)?.reader(content))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        self.visitor.visit_newtype_struct(self.rules.wrapper(self.rules.in_some)?.reader(content))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        match self.expecting {
            Expecting::Bytes => self.visitor.visit_byte_buf(Vec::deserialize(SeqAccessDeserializer::new(items))?),
            _ => self.visitor.visit_seq(Within(items, self.rules.level()?)),
        }
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.visitor.visit_enum(Within(variant, self.rules))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<V::Value, A::Error> {
        let Self { visitor, rules, expecting } = self;
        if expecting == Expecting::Fields {
            return visitor.visit_map(Within(entries, rules.level()?));
        }
        let first = next_key(&mut entries, rules)?;
        let name = match first.as_deref().and_then(|mut key| take_head(&mut key)) {
            Some(Head::Text(key)) => [FLOAT, SOME, MAP, EXACT_NUMBER].into_iter().find(|name| name.as_bytes() == key),
            _ => None,
        };
        let value = match name {
            None => return visitor.visit_map(Object { entries, rules: rules.level()?, next: Some(first) }),
            Some(SOME) => entries.next_value_seed(rules.wrapper(false)?.seed(SomeOf(visitor))),
            Some(MAP) => entries.next_value_seed(Pairs(visitor, rules.level()?)),
            Some(name) => visit_number(name, &entries.next_value::<String>()?, visitor),
        }?;
        match (entries.next_key::<IgnoredAny>()?, name) {
            (Some(_), Some(name)) => Err(A::Error::custom(format_args!("an object with `{name}` has no other key"))),
            _ => Ok(value),
        }
    }
}

fn visit_number<'de, V: Visitor<'de>, E: de::Error>(key: &str, text: &str, visitor: V) -> Result<V::Value, E> {
    match (key, text, Number::parse(text)) {
        (FLOAT, "inf", _) => visitor.visit_f64(f64::INFINITY),
        (FLOAT, "-inf", _) => visitor.visit_f64(f64::NEG_INFINITY),
        (FLOAT, "NaN", _) => visitor.visit_f64(f64::NAN),
        (FLOAT, ..) => Err(E::invalid_value(Unexpected::Str(text), &r#""inf", "-inf" or "NaN""#)),
        (.., Some(Number::Unsigned(number))) => visitor.visit_u64(number),
        (.., Some(Number::Signed(number))) => visitor.visit_i64(number),
        (.., Some(Number::Float(number))) => visitor.visit_f64(number),
        (.., None) => Err(E::custom("number out of range")),
    }
}

fn next_key<'de, A: MapAccess<'de>>(entries: &mut A, rules: Rules<'_>) -> Result<Option<Vec<u8>>, A::Error> {
    let mut key = Vec::new();
    Ok(entries.next_key_seed(rules.wrapper(false)?.seed(Buffer(&mut key)))?.map(|()| key))
}

/// The entries of an object that is no escape.
struct Object<'r, A> {
    entries: A,
    rules: Rules<'r>,
    /// The key that has been looked at, or that there is none.
    next: Option<Option<Vec<u8>>>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Object<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let key = self.next.take().map_or_else(|| next_key(&mut self.entries, self.rules), Ok)?;
        key.map(|key| self.rules.replay(&key, |decoder| seed.deserialize(decoder))).transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        self.entries.next_value_seed(self.rules.seed(seed))
    }
}

/// Gives the content of a `$some` to a visitor.
struct SomeOf<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for SomeOf<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        self.0.visit_some(content)
    }
}

/// The items of a list, the fields of a struct or a variant, each read with the escapes.
struct Within<'r, A>(A, Rules<'r>);

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Within<'_, A> {
    type Error = A::Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, A::Error> {
        self.0.next_element_seed(self.1.seed(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Within<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        self.0.next_key_seed(seed)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        self.0.next_value_seed(self.1.seed(seed))
    }
}

impl<'de, 'r, A: EnumAccess<'de>> EnumAccess<'de> for Within<'r, A> {
    type Error = A::Error;
    type Variant = Within<'r, A::Variant>;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self::Variant), A::Error> {
        self.0.variant_seed(seed).map(|(name, content)| (name, Within(content, self.1)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Within<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, A::Error> {
        self.0.newtype_variant_seed(self.1.level()?.seed(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, A::Error> {
        self.0.tuple_variant(count, Visit { visitor, rules: self.1.level()?, expecting: Expecting::Fields })
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&str], visitor: V) -> Result<V::Value, A::Error> {
        self.0.struct_variant(fields, Visit { visitor, rules: self.1.level()?, expecting: Expecting::Fields })
    }
}
