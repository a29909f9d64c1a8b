//! Reading the list of a `$map`.

use core::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::buffer::Buffer;
use super::read::Rules;
use crate::util::prelude::*;

/// Gives the list to a visitor, as a map.
pub(super) struct Pairs<'r, V>(pub(super) V, pub(super) Rules<'r>);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Pairs<'_, V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, list: D) -> Result<V::Value, D::Error> {
        list.deserialize_seq(self)
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Pairs<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of pairs")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(Entries { list, pair: Pair { rules: self.1, key: Vec::new(), value: Vec::new() } })
    }
}

/// Buffered, since serde asks for a key and its value in separate calls.
struct Pair<'r> {
    rules: Rules<'r>,
    key: Vec<u8>,
    value: Vec<u8>,
}

impl<'de> DeserializeSeed<'de> for &mut Pair<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, pair: D) -> Result<(), D::Error> {
        pair.deserialize_tuple(2, self)
    }
}

impl<'de> Visitor<'de> for &mut Pair<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key and a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut count = 0;
        for part in [&mut self.key, &mut self.value] {
            part.clear();
            count += usize::from(items.next_element_seed(self.rules.seed(Buffer(part)))?.is_some());
        }
        while count >= 2 && items.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        if count == 2 { Ok(()) } else { Err(A::Error::invalid_length(count, &self)) }
    }
}

struct Entries<'r, A> {
    list: A,
    pair: Pair<'r>,
}

impl<'de, A: SeqAccess<'de>> MapAccess<'de> for Entries<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let read = self.list.next_element_seed(&mut self.pair)?;
        read.map(|()| self.pair.rules.replay(&self.pair.key, |decoder| seed.deserialize(decoder))).transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        self.pair.rules.replay(&self.pair.value, |decoder| seed.deserialize(decoder))
    }
}
