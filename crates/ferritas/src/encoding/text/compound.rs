//! Writing the items of a list, a struct or a map to a human-readable format.

use serde::ser::{self, Error as _, Serialize, SerializeSeq as _, Serializer};

use super::write::{Keys, Rules};
use super::{FLOAT, MAP, SOME};
use crate::encoding::{EXACT_NUMBER, Head, take_head, take_value};
use crate::util::prelude::*;

pub(super) enum Compound<C, Ok> {
    Open(C, Rules),
    /// It has been written in another form, so its items are ignored.
    Done(Ok),
}

macro_rules! compounds {
    ($($kind:ident::$method:ident($($name:ident)?);)*) => {$(
        impl<C: ser::$kind> ser::$kind for Compound<C, C::Ok> {
            type Ok = C::Ok;
            type Error = C::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<(), C::Error> {
                let Self::Open(items, rules) = self else { return Ok(()) };
                items.$method($($name,)? &rules.spell(&value))
            }

            $(fn skip_field(&mut self, $name: &'static str) -> Result<(), C::Error> {
                if let Self::Open(items, _) = self { items.skip_field($name) } else { Ok(()) }
            })?

            fn end(self) -> Result<C::Ok, C::Error> {
                match self {
                    Self::Open(items, _) => items.end(),
                    Self::Done(written) => Ok(written),
                }
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(name);
    SerializeStructVariant::serialize_field(name);
}

pub(super) enum Map<S: Serializer> {
    Object(S::SerializeMap, Rules),
    /// With a key that came without its value.
    Pairs(S::SerializeSeq, Rules, Option<serde_json::Value>),
    Done(S::Ok),
}

impl<S: Serializer> ser::SerializeMap for Map<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result<(), S::Error>
    where
        K: Serialize + ?Sized,
        V: Serialize + ?Sized,
    {
        match self {
            Self::Object(entries, rules) => entries.serialize_entry(key, &rules.spell(&value)),
            Self::Pairs(pairs, rules, _) => pairs.serialize_element(&(rules.spell(&key), rules.spell(&value))),
            Self::Done(_) => Ok(()),
        }
    }

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), S::Error> {
        match self {
            Self::Object(entries, _) => entries.serialize_key(key)?,
            Self::Pairs(_, rules, held) => {
                *held = Some(serde_json::to_value(rules.spell(&key)).map_err(S::Error::custom)?)
            }
            Self::Done(_) => {}
        }
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        match self {
            Self::Object(entries, rules) => entries.serialize_value(&rules.spell(&value)),
            Self::Pairs(pairs, rules, key) => pairs.serialize_element(&(key.take(), rules.spell(&value))),
            Self::Done(_) => Ok(()),
        }
    }

    fn end(self) -> Result<S::Ok, S::Error> {
        match self {
            Self::Object(entries, _) => entries.end(),
            Self::Pairs(pairs, ..) => pairs.end(),
            Self::Done(written) => Ok(written),
        }
    }
}

/// Whether an object can hold the encoded `map`: its keys are distinct, of one simple kind, and not reserved.
pub(super) fn fits_object(mut map: &[u8], keys: Keys) -> bool {
    let kind = |mut key: &[u8]| match take_head(&mut key)? {
        Head::Text(text) => {
            [FLOAT, SOME, MAP, EXACT_NUMBER].iter().all(|name| name.as_bytes() != text).then_some("text")
        }
        _ if keys == Keys::Exact => None,
        Head::Bool(_) => Some("bool"),
        Head::Unsigned(_) | Head::Signed(_) => Some("integer"),
        Head::F32(float) => float.is_finite().then_some("f32"),
        Head::F64(float) => float.is_finite().then_some("f64"),
        _ => None,
    };
    take_head(&mut map);
    let mut all: Vec<_> = core::iter::from_fn(|| take_value(&mut map)).step_by(2).collect();
    all.sort_unstable();
    all.first().is_none_or(|first| kind(first).is_some())
        && all.windows(2).all(|pair| pair[0] != pair[1] && kind(pair[0]) == kind(pair[1]))
}

/// Whether the next value, which an `Encoder` wrote, has a map with a key that is not text.
pub(crate) fn has_other_keys(rest: &mut &[u8]) -> bool {
    match take_head(rest) {
        Some(Head::Array(count)) => (0..count).any(|_| has_other_keys(rest)),
        Some(Head::Map(count)) => {
            (0..count).any(|_| !matches!(take_head(rest), Some(Head::Text(_))) || has_other_keys(rest))
        }
        _ => false,
    }
}
