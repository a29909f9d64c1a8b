//! A value that is read before its type is known, and kept as MessagePack.

use core::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use crate::encoding::Encoder;
use crate::util::prelude::*;

/// Appends any value. The deserializer must limit the nesting.
pub(super) struct Buffer<'a>(pub(super) &'a mut Vec<u8>);

impl Buffer<'_> {
    fn write<E: de::Error>(self, value: impl Serialize) -> Result<(), E> {
        value.serialize(Encoder::new(self.0)).map_err(E::custom)
    }

    /// Calls `item` until it returns `false`, and puts the count before what it wrote.
    fn counted<E: de::Error>(
        self,
        is_map: bool,
        mut item: impl FnMut(&mut Vec<u8>) -> Result<bool, E>,
    ) -> Result<(), E> {
        let (mut items, mut count) = (Vec::new(), 0u32);
        while item(&mut items)? {
            count = count.checked_add(1).ok_or_else(|| E::custom("a list or a map is longer than 2^32"))?;
        }
        _ = if is_map {
            rmp::encode::write_map_len(self.0, count)
        } else {
            rmp::encode::write_array_len(self.0, count)
        };
        self.0.append(&mut items);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Buffer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<(), E> {
            self.write(value)
        }
    )*};
}

impl<'de> Visitor<'de> for Buffer<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    scalars! {
        visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128) visit_f32(f32) visit_f64(f64)
        visit_str(&str)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<(), E> {
        Encoder::new(self.0).serialize_bytes(bytes).map_err(E::custom)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.write(())
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.write(())
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<(), D::Error> {
        let start = self.0.len();
        Buffer(self.0).deserialize(content)?;
        Encoder::wrap_in_some(self.0, start);
        Ok(())
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, content: D) -> Result<(), D::Error> {
        self.deserialize(content)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.counted(false, |out| Ok(items.next_element_seed(Buffer(out))?.is_some()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        self.counted(true, |out| match entries.next_key_seed(Buffer(out))? {
            Some(()) => entries.next_value_seed(Buffer(out)).map(|()| true),
            None => Ok(false),
        })
    }
}
