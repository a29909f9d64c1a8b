//! Going through a value without writing it.

use std::fmt::Display;

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::Error;

/// Whether the items of `value` and the bytes of its strings number at most `limit`. It looks no further than that.
///
/// To spell a map or a `Some` as text, the library first encodes all of it, however large.
pub fn is_small(value: &impl Serialize, limit: usize) -> bool {
    value.serialize(&mut Walk { budget: limit, as_text: false, visit: &mut |_| () }).is_ok()
}

/// Calls `visit` for each string that JSON writes as a value, with its source if that is a `collect_str`.
pub fn each_string(value: &impl Serialize, mut visit: impl FnMut(Option<&dyn Display>)) -> Result<(), Error> {
    value.serialize(&mut Walk { budget: usize::MAX, as_text: true, visit: &mut visit })
}

struct Walk<'a> {
    budget: usize,
    as_text: bool,
    visit: &'a mut dyn FnMut(Option<&dyn Display>),
}

impl Walk<'_> {
    fn spend(&mut self, amount: usize) -> Result<(), Error> {
        self.budget = self.budget.checked_sub(amount).ok_or_else(|| Error::custom("too large"))?;
        Ok(())
    }

    fn string(&mut self, len: usize, source: Option<&dyn Display>) -> Result<(), Error> {
        (self.visit)(source);
        self.spend(len)
    }
}

/// Methods that have no use for their arguments.
macro_rules! methods {
    ($this:ident => $body:expr, $output:ty: $($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$output, Error> {
            let $this = self;
            $body
        }
    )*};
}

impl Serializer for &mut Walk<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods!(_this => Ok(()), (): serialize_bool(bool) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_none() serialize_unit() serialize_unit_struct(&str));
    methods!(this => this.string(1, None), (): serialize_char(char) serialize_unit_variant(&str, u32, &str));
    methods!(this => Ok(this), Self: serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_tuple_struct(&str, usize) serialize_tuple_variant(&str, u32, &str, usize)
        serialize_struct(&str, usize) serialize_struct_variant(&str, u32, &str, usize));

    fn is_human_readable(&self) -> bool {
        self.as_text
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Error> {
        self.spend(value.len())
    }

    fn serialize_str(self, value: &str) -> Result<(), Error> {
        self.string(value.len(), None)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<(), Error> {
        self.string(1, Some(&value))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        _: &str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }
}

macro_rules! compounds {
    ($($compound:ident::$method:ident($($key:ty)?) $({ $extra:item })?)*) => {$(
        impl ser::$compound for &mut Walk<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Result<(), Error> {
                self.spend(1)?;
                value.serialize(&mut **self)
            }

            fn end(self) -> Result<(), Error> {
                Ok(())
            }

            $($extra)?
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element()
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(&'static str)
    SerializeStructVariant::serialize_field(&'static str)
    SerializeMap::serialize_value() {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, _: &T) -> Result<(), Error> {
            Ok(())
        }
    }
}
