//! Taking a tree from any format that describes itself.

use core::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess};
use serde::de::{VariantAccess, Visitor};

use super::{Node, Value, as_key, check_keys, too_deep};
use crate::encoding::EXACT_NUMBER;
use crate::prefab::limits::NESTING;
use crate::util::prelude::*;

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Import { depth: 0 }.deserialize(deserializer)
    }
}

#[derive(Clone, Copy)]
struct Import {
    depth: usize,
}

impl Import {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth < NESTING { Ok(Self { depth: self.depth + 1 }) } else { Err(E::custom(too_deep().reason())) }
    }
}

impl<'de> DeserializeSeed<'de> for Import {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self).map(Node::from)
    }
}

macro_rules! scalars {
    ($($method:ident($($name:ident: $type:ty)?) => $value:expr;)*) => {$(
        fn $method<E: de::Error>(self, $($name: $type)?) -> Result<Value, E> {
            Ok($value)
        }
    )*};
}

impl<'de> Visitor<'de> for Import {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    scalars! {
        visit_unit() => Value::Null;
        visit_none() => Value::Null;
        visit_bool(value: bool) => Value::Bool(value);
        visit_u64(number: u64) => Value::Unsigned(number);
        visit_i64(number: i64) => Value::signed(number.into());
        visit_u128(number: u128) => Value::unsigned(number);
        visit_i128(number: i128) => Value::signed(number);
        visit_f64(number: f64) => Value::Float(number);
        visit_str(text: &str) => Value::Text(text.into());
        visit_bytes(bytes: &[u8]) => Value::List(bytes.iter().map(|&byte| Value::Unsigned(byte.into()).into()).collect());
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<Value, D::Error> {
        content.deserialize_any(self.deeper()?)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, content: D) -> Result<Value, D::Error> {
        content.deserialize_any(self.deeper()?)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let (within, mut items) = (self.deeper()?, Vec::new());
        while let Some(item) = list.next_element_seed(within)? {
            items.push(item);
        }
        Ok(Value::List(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let (within, mut entries) = (self.deeper()?, Vec::new());
        while let Some((key, value)) = map.next_entry_seed(within, within)? {
            if let (Some(EXACT_NUMBER), Some(digits)) = (key.text(), value.text()) {
                return super::parse::number(digits).ok_or_else(|| A::Error::custom("number out of range"));
            }
            let key =
                as_key(key).ok_or_else(|| A::Error::custom("a key is not text. Spell such a map with `$map`."))?;
            entries.push((key, value));
        }
        check_keys(&entries).map_err(|error| A::Error::custom(error.reason()))?;
        Ok(Value::Object(entries.into()))
    }

    /// For formats with tags, such as YAML's `!Variant`.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (name, content) = tagged.variant::<String>()?;
        Ok(Value::Object([(name.as_str().into(), content.newtype_variant_seed(self.deeper()?)?)].into()))
    }
}
