//! Serde for components and state fields, whose types are known only at run time.
#![allow(unsafe_code)]

use core::any::Any;
use core::fmt;
use core::mem::needs_drop;

use serde::de::{self, DeserializeOwned, IgnoredAny};
use serde::{Deserializer, Serialize, Serializer};

use super::digest::{Digest, Salt};
use crate::encoding::{Decoder, Encoder, Failure, Keys, MapHandles, Reader, Spelt, has_other_keys, json_parser};
use crate::util::bits::BLOCK;
use crate::util::platform::Vectors;
use crate::util::prelude::*;

/// The sum of the hashes of some values, or how many came before the one that failed to serialize.
pub(crate) type Hashed = Result<u64, (usize, Failure)>;

/// The functions of one type. Those of checksums and binary saves are not erased, which is several times faster.
#[derive(Clone, Copy)]
pub struct SerdeOps {
    erase: fn(&dyn Any) -> &dyn erased_serde::Serialize,
    /// Knows no escapes; see [`read`](Self::read).
    pub(crate) deserialize: fn(&mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<Box<dyn Any>>,
    encode: fn(&dyn Any, &mut Vec<u8>) -> Result<(), Failure>,
    pub(crate) decode: fn(&mut Decoder<'_>) -> Result<Box<dyn Any>, Failure>,
    /// See [`hash_page`].
    pub(crate) hash_page: unsafe fn(*const u8, u64, &[Salt], u64) -> Hashed,
}

fn expect<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("operations are applied only to the type they were made for")
}

/// Hashes a value for each of `salts`, with that and `seed`.
///
/// # Safety
///
/// `positions` has a bit for each salt, and `page` a `T` at each of those positions.
unsafe fn hash_page<T: Serialize>(page: *const u8, mut positions: u64, salts: &[Salt], seed: u64) -> Hashed {
    let page = page.cast::<T>();
    // Only plain values vectorise, so only their loop is compiled again.
    if const { !needs_drop::<T>() } && positions == u64::MAX {
        // SAFETY: promised by the caller.
        let values = unsafe { &*page.cast::<[T; BLOCK]>() };
        return Vectors::widest().run(
            #[inline(always)]
            move || hash_each(&salts[..BLOCK], seed, |rank| &values[rank]),
        );
    }
    hash_each(salts, seed, |_| {
        let position = positions.trailing_zeros() as usize;
        positions &= positions.wrapping_sub(1);
        // SAFETY: promised by the caller.
        unsafe { &*page.add(position) }
    })
}

#[inline(always)]
fn hash_each<'a, T: Serialize + 'a>(salts: &[Salt], seed: u64, mut value: impl FnMut(usize) -> &'a T) -> Hashed {
    let mut sum = 0u64;
    for (rank, &salt) in salts.iter().enumerate() {
        sum = sum.wrapping_add(Digest::salted(value(rank), salt, seed).map_err(|failure| (rank, failure))?);
    }
    Ok(sum)
}

impl SerdeOps {
    pub(crate) const fn of<T: Serialize + DeserializeOwned + 'static>() -> Self {
        Self {
            erase: |value| expect::<T>(value),
            deserialize: |deserializer| Ok(Box::new(erased_serde::deserialize::<T>(deserializer)?)),
            encode: |value, out| expect::<T>(value).serialize(Encoder::new(out)),
            decode: |decoder| Ok(Box::new(T::deserialize(decoder)?)),
            hash_page: hash_page::<T>,
        }
    }

    /// Reads a value from any format, with the escapes if that is human-readable.
    pub(crate) fn read<'de, D: Deserializer<'de>>(
        self,
        format: D,
        handles: Option<MapHandles<'_>>,
    ) -> Result<Box<dyn Any>, D::Error> {
        let value = match format.is_human_readable() {
            true => (self.deserialize)(&mut <dyn erased_serde::Deserializer>::erase(Reader::new(format, handles))),
            false => (self.deserialize)(&mut <dyn erased_serde::Deserializer>::erase(format)),
        };
        value.map_err(de::Error::custom)
    }
}

/// A value of the type that `ops` is for. It serializes with the escapes to a human-readable format.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub(crate) ops: SerdeOps,
    pub(crate) any: &'a dyn Any,
}

impl<'a> Value<'a> {
    /// Appends it as MessagePack.
    #[inline]
    pub(crate) fn encode(self, out: &mut Vec<u8>) -> Result<(), Failure> {
        (self.ops.encode)(self.any, out)
    }

    /// The hash that it would have in a page.
    pub(crate) fn hash_with(self, salt: Salt, seed: u64) -> Result<u64, Failure> {
        let checked = core::ptr::from_ref((self.ops.erase)(self.any));
        // SAFETY: `erase` has checked the type, and one value is a page with one position.
        unsafe { (self.ops.hash_page)(checked.cast(), 1, &[salt], seed) }.map_err(|(_, failure)| failure)
    }

    pub(crate) fn hash(self) -> Result<u64, Failure> {
        self.hash_with(Salt::of(0), 0)
    }

    /// A hash in which no list has an order, so that even a hash set in disguise equals its copy.
    pub(crate) fn hash_unordered(self) -> Result<u64, Failure> {
        (self.ops.erase)(self.any).serialize(Digest::IGNORING_ORDER)
    }

    /// Numbers and bools as keys are put in quotes, unless they would then be read back as text.
    pub(crate) fn spelt(self) -> Result<Spelt<'a>, Failure> {
        let mut encoded = Vec::new();
        self.encode(&mut encoded)?;
        let [quoted, exact] = [Keys::Quoted, Keys::Exact].map(|keys| Spelt::new((self.ops.erase)(self.any), keys));
        let read_back = |spelt: Spelt<'_>| {
            let copy = self.ops.read(&mut json_parser(&serde_json::to_vec(&spelt).ok()?), None).ok()?;
            (Value { any: &*copy, ..self }).hash_unordered().ok()
        };
        Ok(if has_other_keys(&mut encoded.as_slice()) && read_back(quoted) != read_back(exact) {
            exact
        } else {
            quoted
        })
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        match format.is_human_readable() {
            true => self.spelt().map_err(serde::ser::Error::custom)?.serialize(format),
            false => (self.ops.erase)(self.any).serialize(format),
        }
    }
}

/// Reads the value of a flag: nothing, or an object, since serde too ignores the fields that a struct has lost.
pub(super) fn read_flag<'de, D: Deserializer<'de>>(format: D) -> Result<(), D::Error> {
    if format.is_human_readable() { format.deserialize_any(Flag) } else { format.deserialize_unit(Flag) }
}

struct Flag;

impl<'de> de::Visitor<'de> for Flag {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`{}` or `null` for a flag")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_none<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<(), A::Error> {
        IgnoredAny.visit_map(fields).map(drop)
    }
}
