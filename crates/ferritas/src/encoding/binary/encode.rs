//! Writing a value as MessagePack.

use rmp::{Marker, encode};
use serde::ser::{self, Serialize, Serializer};

use super::SOME;
use crate::encoding::{Depth, EXACT_NUMBER, Failure, plain_number};
use crate::util::prelude::*;

type Outcome = Result<(), Failure>;

/// Appends one value to a list of bytes.
///
/// Writing to a `Vec` cannot fail, so the results of `rmp` are dropped.
pub(crate) struct Encoder<'a> {
    out: &'a mut Vec<u8>,
    depth: Depth,
}

impl<'a> Encoder<'a> {
    #[inline]
    pub(crate) fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, depth: Depth::TOP }
    }

    pub(crate) fn encode(value: &(impl Serialize + ?Sized)) -> Result<Vec<u8>, Failure> {
        let mut out = Vec::new();
        value.serialize(Encoder::new(&mut out)).map(|()| out)
    }

    /// Puts the value that `out` has from `start` on in a `Some`, which shows only round a nil.
    #[inline]
    pub(in crate::encoding) fn wrap_in_some(out: &mut Vec<u8>, start: usize) {
        match &mut out[start..] {
            [marker] if *marker == Marker::Null.to_u8() => {
                *marker = Marker::FixExt1.to_u8();
                out.extend([SOME, 1]);
            }
            [marker, _, count] if *marker == Marker::FixExt1.to_u8() => *count += 1,
            _ => {}
        }
    }

    #[inline]
    fn open(self, is_map: bool, count: Option<usize>) -> Result<Compound<'a>, Failure> {
        let (start, promised) = (self.out.len(), count.unwrap_or(0));
        write_head(self.out, is_map, promised)?;
        Ok(Compound { depth: self.depth.level()?, start, is_map, promised, count: 0, out: self.out })
    }

    /// Writes the start of a map from the name to what follows.
    #[inline]
    fn variant(self, name: &str) -> Result<Self, Failure> {
        write_head(self.out, true, 1)?;
        write_text(self.out, name)?;
        Ok(Self { depth: self.depth.level()?, ..self })
    }
}

fn length(length: usize) -> Result<u32, Failure> {
    length.try_into().map_err(|_| Failure::new("a text, a list or a map is longer than 2^32"))
}

#[inline]
fn write_head(out: &mut Vec<u8>, is_map: bool, count: usize) -> Outcome {
    match (count, is_map) {
        (..16, true) => out.push(Marker::FixMap(count as u8).to_u8()),
        (..16, false) => out.push(Marker::FixArray(count as u8).to_u8()),
        (_, true) => _ = encode::write_map_len(out, length(count)?),
        (_, false) => _ = encode::write_array_len(out, length(count)?),
    }
    Ok(())
}

#[inline]
fn write_text(out: &mut Vec<u8>, text: &str) -> Outcome {
    match text.len() {
        short @ ..32 => out.push(Marker::FixStr(short as u8).to_u8()),
        long => _ = encode::write_str_len(out, length(long)?),
    }
    out.extend_from_slice(text.as_bytes());
    Ok(())
}

pub(crate) struct Compound<'a> {
    out: &'a mut Vec<u8>,
    depth: Depth,
    /// Where its head is, and what that says.
    start: usize,
    is_map: bool,
    promised: usize,
    count: usize,
}

impl Compound<'_> {
    #[inline]
    fn write<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        value.serialize(Encoder { out: self.out, depth: self.depth })
    }

    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        self.count += 1;
        self.write(value)
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Outcome {
        if name == EXACT_NUMBER {
            self.out.truncate(self.start);
            return self.item(&plain_number(&value)?);
        }
        write_text(self.out, name)?;
        self.item(value)
    }

    #[inline]
    fn close(self) -> Outcome {
        if self.count == self.promised { Ok(()) } else { self.correct_head() }
    }

    fn correct_head(self) -> Outcome {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        write_head(&mut old, self.is_map, self.promised)?;
        write_head(&mut new, self.is_map, self.count)?;
        self.out.splice(self.start..self.start + old.len(), new);
        Ok(())
    }
}

macro_rules! numbers {
    ($($write:ident: $($method:ident($type:ty))*;)*) => {$($(
        #[inline]
        fn $method(self, value: $type) -> Outcome {
            _ = encode::$write(self.out, value.into());
            Ok(())
        }
    )*)*};
}

impl<'a> Serializer for Encoder<'a> {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    numbers! {
        write_bool: serialize_bool(bool);
        write_sint: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64);
        write_uint: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64);
        write_f32: serialize_f32(f32);
        write_f64: serialize_f64(f64);
    }

    fn serialize_i128(self, value: i128) -> Outcome {
        match value.try_into() {
            Ok(narrow) => self.serialize_i64(narrow),
            Err(_) => self.serialize_bytes(&value.to_be_bytes()),
        }
    }

    fn serialize_u128(self, value: u128) -> Outcome {
        match value.try_into() {
            Ok(narrow) => self.serialize_u64(narrow),
            Err(_) => self.serialize_bytes(&value.to_be_bytes()),
        }
    }

    fn serialize_char(self, value: char) -> Outcome {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Outcome {
        write_text(self.out, value)
    }

    fn serialize_bytes(self, value: &[u8]) -> Outcome {
        _ = encode::write_bin_len(self.out, length(value.len())?);
        self.out.extend_from_slice(value);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Outcome {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        let start = self.out.len();
        value.serialize(Encoder { out: self.out, depth: self.depth.wrapper()? })?;
        Self::wrap_in_some(self.out, start);
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Outcome {
        self.out.push(Marker::Null.to_u8());
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: &'static str) -> Outcome {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Outcome {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Outcome {
        value.serialize(Self { depth: self.depth.wrapper()?, ..self })
    }

    #[inline]
    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, value: &T) -> Outcome
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self.variant(variant)?)
    }

    #[inline]
    fn serialize_seq(self, count: Option<usize>) -> Result<Compound<'a>, Failure> {
        self.open(false, count)
    }

    #[inline]
    fn serialize_tuple(self, count: usize) -> Result<Compound<'a>, Failure> {
        self.open(false, Some(count))
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, count: usize) -> Result<Compound<'a>, Failure> {
        self.open(false, Some(count))
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        count: usize,
    ) -> Result<Compound<'a>, Failure> {
        self.variant(variant)?.open(false, Some(count))
    }

    #[inline]
    fn serialize_map(self, count: Option<usize>) -> Result<Compound<'a>, Failure> {
        self.open(true, count)
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, count: usize) -> Result<Compound<'a>, Failure> {
        self.open(true, Some(count))
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        count: usize,
    ) -> Result<Compound<'a>, Failure> {
        self.variant(variant)?.open(true, Some(count))
    }
}

macro_rules! compounds {
    ($($kind:ident::$method:ident($($name:ident)?) = $write:ident { $($more:item)* })*) => {$(
        impl ser::$kind for Compound<'_> {
            type Ok = ();
            type Error = Failure;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Outcome {
                self.$write($($name,)? value)
            }

            #[inline]
            fn end(self) -> Outcome {
                self.close()
            }

            $($more)*
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() = item {}
    SerializeTuple::serialize_element() = item {}
    SerializeTupleStruct::serialize_field() = item {}
    SerializeTupleVariant::serialize_field() = item {}
    SerializeStruct::serialize_field(name) = field {}
    SerializeStructVariant::serialize_field(name) = field {}
    SerializeMap::serialize_value() = item {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
            self.write(key)
        }
    }
}
