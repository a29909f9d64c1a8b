//! A value to start from, for a component that no entity has: zeros, empty lists and first variants.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::iter::repeat_n;

use ferritas::{ComponentInfo, Entity};
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, Visitor};

use super::editable::Editable;
use super::typed::quoted;

const ATTEMPTS: usize = 256;
/// Ends a type whose first variant contains the type itself.
const DEPTH: usize = 16;

/// If the type accepts no such value, its field names alone.
pub fn blank(info: &'static ComponentInfo) -> Option<String> {
    let choices = Choices::default();
    match search(info, &choices) {
        Some(value) => Editable::Component(info.view(&*value)?).json(),
        None => {
            let fields: Vec<_> = choices.fields.get()?.iter().map(|name| format!("  {}: null", quoted(name))).collect();
            Some(format!("{{\n{}\n}}", fields.join(",\n")))
        }
    }
}

/// A type may refuse a zero or an empty string. Then the last choice that has another option takes that.
fn search(info: &ComponentInfo, choices: &Choices) -> Option<Box<dyn Any>> {
    for _ in 0..ATTEMPTS {
        choices.next.set(0);
        if let Ok(value) = info.deserialize(Blank { choices, depth: 0 }) {
            return Some(value);
        }
        let mut made = choices.made.borrow_mut();
        made.truncate(choices.next.get());
        let last = made.iter().rposition(|choice| choice.taken + 1 < choice.options)?;
        made.truncate(last + 1);
        made[last].taken += 1;
    }
    None
}

#[derive(Default)]
struct Choices {
    made: RefCell<Vec<Choice>>,
    next: Cell<usize>,
    /// Of the outermost struct.
    fields: Cell<Option<&'static [&'static str]>>,
}

struct Choice {
    taken: usize,
    options: usize,
}

#[derive(Clone, Copy)]
struct Blank<'a> {
    choices: &'a Choices,
    depth: usize,
}

impl Blank<'_> {
    fn choose(self, options: usize) -> usize {
        let (mut made, position) = (self.choices.made.borrow_mut(), self.choices.next.get());
        self.choices.next.set(position + 1);
        if position == made.len() {
            made.push(Choice { taken: 0, options });
        }
        made[position].taken
    }

    fn deeper(self) -> Result<Self, Error> {
        (self.depth < DEPTH).then_some(Self { depth: self.depth + 1, ..self }).ok_or_else(|| Error::custom("too deep"))
    }
}

impl<'de> IntoDeserializer<'de> for Blank<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Blank<'_> {
    type Error = Error;

    forward!(deserialize_any: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128 deserialize_f32 deserialize_f64);
    forward!(deserialize_str: deserialize_string deserialize_identifier);
    forward!(deserialize_seq: deserialize_bytes deserialize_byte_buf);
    forward!(deserialize_unit: deserialize_ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(self.choose(2) as u64)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(false)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_char('?')
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(if self.choose(2) == 0 { String::new() } else { Entity::<()>::DANGLING.to_string() })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_none()
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.deeper()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(0, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(repeat_n(self.deeper()?, len)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(MapDeserializer::new(std::iter::empty::<(Self, Self)>()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.depth == 0 {
            self.choices.fields.set(Some(fields));
        }
        // By position, since `fields` also has the aliases.
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, variants: &[&str], visitor: V) -> Result<V::Value, Error> {
        visitor.visit_enum(Variant(self.deeper()?, self.choose(variants.len())))
    }
}

/// With its position in the enum.
struct Variant<'a>(Blank<'a>, usize);

impl<'de, 'a> de::EnumAccess<'de> for Variant<'a> {
    type Error = Error;
    type Variant = Blank<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Blank<'a>), Error> {
        Ok((seed.deserialize(IntoDeserializer::<Error>::into_deserializer(self.1))?, self.0))
    }
}

impl<'de> de::VariantAccess<'de> for Blank<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
