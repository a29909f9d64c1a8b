//! Turning a component into a tree, in which the handles stand out.

use core::fmt::Display;

use serde::ser::{self, Serialize, Serializer};

use super::{Node, Value, as_key};
use crate::encoding::Failure;
use crate::prefab::{Error, ErrorKind};
use crate::schema::{ComponentRef, Entity};
use crate::util::prelude::*;

/// `handle_type` is the name of the `Entity<C>` to look for. Handles of other contexts become text.
pub(in crate::prefab) fn capture(value: ComponentRef<'_>, handle_type: &str) -> Result<Node, Error> {
    let kind = if value.info().is_serializable() { ErrorKind::InvalidValue } else { ErrorKind::Unsupported };
    Capture { handle_type }.node(&value).map_err(|failure| Error::new(kind, failure).about(value.info().name()))
}

#[derive(Clone, Copy)]
struct Capture<'a> {
    handle_type: &'a str,
}

type Captured = Result<Value, Failure>;
type Name = &'static str;

impl<'a> Capture<'a> {
    fn node<T: Serialize + ?Sized>(self, value: &T) -> Result<Node, Failure> {
        value.serialize(self).map(Node::from)
    }

    fn items(self, variant: Option<Name>) -> Result<Items<'a>, Failure> {
        Ok(Items { capture: self, variant, keys: Vec::new(), values: Vec::new() })
    }
}

fn tagged(variant: Name, content: Value) -> Value {
    Value::Object([(variant.into(), content.into())].into())
}

macro_rules! scalars {
    ($($method:ident($($name:tt: $type:ty),*) => $value:expr;)*) => {$(
        fn $method(self, $($name: $type),*) -> Captured {
            Ok($value)
        }
    )*};
}

macro_rules! compounds {
    ($($method:ident($($name:tt: $type:ty),*) -> $kind:ident, $variant:expr;)*) => {$(
        type $kind = Items<'a>;

        fn $method(self, $($name: $type),*) -> Result<Items<'a>, Failure> {
            self.items($variant)
        }
    )*};
}

impl<'a> Serializer for Capture<'a> {
    type Ok = Value;
    type Error = Failure;

    scalars! {
        serialize_bool(value: bool) => Value::Bool(value);
        serialize_i8(number: i8) => Value::signed(number.into());
        serialize_i16(number: i16) => Value::signed(number.into());
        serialize_i32(number: i32) => Value::signed(number.into());
        serialize_i64(number: i64) => Value::signed(number.into());
        serialize_i128(number: i128) => Value::signed(number);
        serialize_u8(number: u8) => Value::Unsigned(number.into());
        serialize_u16(number: u16) => Value::Unsigned(number.into());
        serialize_u32(number: u32) => Value::Unsigned(number.into());
        serialize_u64(number: u64) => Value::Unsigned(number);
        serialize_u128(number: u128) => Value::unsigned(number);
        // Through its digits, so that 0.1 is not written as 0.10000000149011612.
        serialize_f32(number: f32) => Value::Float(number.to_string().parse().unwrap_or(number.into()));
        serialize_f64(number: f64) => Value::Float(number);
        serialize_char(character: char) => Value::Text(character.to_string().into());
        serialize_str(text: &str) => Value::Text(text.into());
        serialize_bytes(bytes: &[u8]) => Value::List(bytes.iter().map(|&byte| Value::Unsigned(byte.into()).into()).collect());
        serialize_none() => Value::Null;
        serialize_unit() => Value::Null;
        serialize_unit_struct(_: Name) => Value::Null;
        serialize_unit_variant(_: Name, _: u32, variant: Name) => Value::Text(variant.into());
    }

    compounds! {
        serialize_seq(_: Option<usize>) -> SerializeSeq, None;
        serialize_tuple(_: usize) -> SerializeTuple, None;
        serialize_tuple_struct(_: Name, _: usize) -> SerializeTupleStruct, None;
        serialize_tuple_variant(_: Name, _: u32, variant: Name, _: usize) -> SerializeTupleVariant, Some(variant);
        serialize_map(_: Option<usize>) -> SerializeMap, None;
        serialize_struct(_: Name, _: usize) -> SerializeStruct, None;
        serialize_struct_variant(_: Name, _: u32, variant: Name, _: usize) -> SerializeStructVariant, Some(variant);
    }

    fn serialize_some<T: Serialize + ?Sized>(self, content: &T) -> Captured {
        content.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, content: &T) -> Captured {
        content.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: Name, _: u32, variant: Name, content: &T) -> Captured {
        Ok(tagged(variant, content.serialize(self)?))
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Captured {
        let text = value.to_string();
        // A handle tells its type in the alternate form.
        let handle = text.parse::<Entity<()>>().ok().filter(|_| format!("{value:#}") == self.handle_type);
        Ok(handle.map_or_else(|| Value::Text(text.into()), |handle| Value::Handle(handle.raw)))
    }
}

/// A list or an object under way.
struct Items<'a> {
    capture: Capture<'a>,
    variant: Option<Name>,
    keys: Vec<Node>,
    values: Vec<Node>,
}

impl Items<'_> {
    fn list(self) -> Captured {
        let list = Value::List(self.values.into());
        Ok(if let Some(variant) = self.variant { tagged(variant, list) } else { list })
    }

    fn object(self) -> Captured {
        let object = Value::Object(self.keys.into_iter().zip(self.values).collect());
        Ok(if let Some(variant) = self.variant { tagged(variant, object) } else { object })
    }
}

macro_rules! items {
    ($($kind:ident::$method:ident($($key:ident)?) -> $end:ident $({ $extra:item })?;)*) => {$(
        impl ser::$kind for Items<'_> {
            type Ok = Value;
            type Error = Failure;

            $($extra)?

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), Failure> {
                $(self.keys.push($key.into());)?
                self.values.push(self.capture.node(value)?);
                Ok(())
            }

            fn end(self) -> Captured {
                self.$end()
            }
        }
    )*};
}

items! {
    SerializeSeq::serialize_element() -> list;
    SerializeTuple::serialize_element() -> list;
    SerializeTupleStruct::serialize_field() -> list;
    SerializeTupleVariant::serialize_field() -> list;
    SerializeStruct::serialize_field(key) -> object;
    SerializeStructVariant::serialize_field(key) -> object;
    SerializeMap::serialize_value() -> object {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failure> {
            self.keys.push(as_key(self.capture.node(key)?).ok_or_else(|| Failure::new("a key is not text"))?);
            Ok(())
        }
    };
}
