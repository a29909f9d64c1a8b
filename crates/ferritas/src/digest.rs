//! Hashing a value through serde, the same on every machine.
//!
//! A value becomes bytes: a tag for its kind, then its content in little-endian order. Names of types
//! and fields are left out. Changing any of this changes every checksum.

use std::fmt::{self, Display};
use std::io::Write;

use serde::ser::{self, Serialize, Serializer};
use twox_hash::XxHash64;

#[derive(Clone, Copy)]
enum Tag {
    End,
    Skipped,
    Unit,
    None,
    Some,
    Bool,
    Signed,
    Unsigned,
    Float,
    Text,
    Bytes,
    Variant,
    Ordered,
    Unordered,
}

/// What a `Serialize` implementation said when it failed.
#[derive(Debug)]
pub(crate) struct Failure(String);

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

impl ser::Error for Failure {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

pub(crate) type Outcome = Result<(), Failure>;

/// Gathers the bytes of values until they are hashed.
#[derive(Default)]
pub(crate) struct Digest {
    bytes: Vec<u8>,
    ignores_order: bool,
}

impl Digest {
    /// One for which no sequence has an order, so that even a hash set in disguise equals its copy.
    pub(crate) fn ignoring_order() -> Self {
        Self { bytes: Vec::new(), ignores_order: true }
    }

    #[inline]
    pub(crate) fn number(&mut self, number: u64) {
        self.bytes.extend_from_slice(&number.to_le_bytes());
    }

    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        self.run(Tag::Text, text.as_bytes());
    }

    /// Hashes and forgets what was gathered.
    pub(crate) fn finish(&mut self, seed: u64) -> u64 {
        self.take_hash(seed, 0)
    }

    fn take_hash(&mut self, seed: u64, start: usize) -> u64 {
        let hash = XxHash64::oneshot(seed, &self.bytes[start..]);
        self.bytes.truncate(start);
        hash
    }

    #[inline]
    fn tag(&mut self, tag: Tag) {
        self.bytes.push(tag as u8);
    }

    #[inline]
    fn scalar<const N: usize>(&mut self, tag: Tag, bytes: [u8; N]) -> Outcome {
        let mut tagged = [0; 17];
        // The width shares the tag's byte, as a power of two.
        tagged[0] = tag as u8 | (N.trailing_zeros() as u8) << 4;
        tagged[1..=N].copy_from_slice(&bytes);
        self.bytes.extend_from_slice(&tagged[..=N]);
        Ok(())
    }

    #[inline]
    fn run(&mut self, tag: Tag, bytes: &[u8]) {
        self.tag(tag);
        self.number(bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    fn open(&mut self, ordered: bool) -> Result<Compound<'_>, Failure> {
        self.tag(if ordered { Tag::Ordered } else { Tag::Unordered });
        Ok(Compound { start: self.bytes.len(), sum: (!ordered).then_some(0), digest: self })
    }

    #[inline]
    fn variant(&mut self, name: &str) -> &mut Self {
        self.run(Tag::Variant, name.as_bytes());
        self
    }
}

/// Whether the type called `name` iterates in an order that depends on a hash seed.
///
/// Serde presents a hash set as a plain sequence; only the type that it collects from tells them apart.
#[inline]
fn is_hashed(name: &str) -> bool {
    let mut paths = name.trim_start_matches('&').split('<').filter(|path| !path.starts_with("core::iter::adapters::"));
    paths.next().is_some_and(|path| {
        ["HashSet", "HashMap"].iter().any(|end| path.ends_with(end))
            || ["std::collections::hash", "hashbrown::"].iter().any(|start| path.starts_with(start))
    })
}

pub(crate) struct Compound<'a> {
    digest: &'a mut Digest,
    start: usize,
    /// Of the hashes of the elements so far, if their order must not count.
    sum: Option<u64>,
}

impl Compound<'_> {
    #[inline]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        value.serialize(&mut *self.digest)?;
        if let Some(sum) = &mut self.sum {
            *sum = sum.wrapping_add(self.digest.take_hash(0, self.start));
        }
        Ok(())
    }

    #[inline]
    fn close(self) -> Outcome {
        if let Some(sum) = self.sum {
            self.digest.number(sum);
        }
        self.digest.tag(Tag::End);
        Ok(())
    }
}

macro_rules! integers {
    ($($method:ident($type:ty) = $tag:ident;)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Outcome {
            self.scalar(Tag::$tag, value.to_le_bytes())
        }
    )*};
}

impl<'a> Serializer for &'a mut Digest {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    integers! {
        serialize_i8(i8) = Signed;
        serialize_i16(i16) = Signed;
        serialize_i32(i32) = Signed;
        serialize_i64(i64) = Signed;
        serialize_i128(i128) = Signed;
        serialize_u8(u8) = Unsigned;
        serialize_u16(u16) = Unsigned;
        serialize_u32(u32) = Unsigned;
        serialize_u64(u64) = Unsigned;
        serialize_u128(u128) = Unsigned;
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Outcome {
        self.scalar(Tag::Bool, [value.into()])
    }

    // The bits of a NaN differ between processors, and between debug and release builds.
    #[inline]
    fn serialize_f32(self, value: f32) -> Outcome {
        self.scalar(Tag::Float, if value.is_nan() { [0xff; 4] } else { value.to_le_bytes() })
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Outcome {
        self.scalar(Tag::Float, if value.is_nan() { [0xff; 8] } else { value.to_le_bytes() })
    }

    fn serialize_char(self, value: char) -> Outcome {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Outcome {
        self.text(value);
        Ok(())
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Outcome {
        self.text("");
        let start = self.bytes.len();
        write!(self.bytes, "{value}").map_err(ser::Error::custom)?;
        let len = (self.bytes.len() - start) as u64;
        self.bytes[start - 8..start].copy_from_slice(&len.to_le_bytes());
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Outcome {
        self.run(Tag::Bytes, value);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Outcome {
        self.scalar(Tag::None, [0])
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        self.tag(Tag::Some);
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Outcome {
        self.scalar(Tag::Unit, [0])
    }

    #[inline]
    fn serialize_unit_struct(self, _: &'static str) -> Outcome {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Outcome {
        self.variant(variant).serialize_unit()
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Outcome {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, value: &T) -> Outcome
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self.variant(variant))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Failure> {
        self.open(!self.ignores_order)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Outcome {
        let mut compound = self.open(!(self.ignores_order || is_hashed(std::any::type_name::<I>())))?;
        items.into_iter().try_for_each(|item| compound.element(&item))?;
        compound.close()
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>, Failure> {
        self.open(true)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Compound<'a>, Failure> {
        self.open(true)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'a>, Failure> {
        self.variant(variant).open(true)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Failure> {
        self.open(false)
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Compound<'a>, Failure> {
        self.open(true)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'a>, Failure> {
        self.variant(variant).open(true)
    }
}

macro_rules! compounds {
    ($($kind:ident::$method:ident($($name:ty)?) { $($more:item)* })*) => {$(
        impl ser::$kind for Compound<'_> {
            type Ok = ();
            type Error = Failure;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Outcome {
                self.element(value)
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
    SerializeSeq::serialize_element() {}
    SerializeTuple::serialize_element() {}
    SerializeTupleStruct::serialize_field() {}
    SerializeTupleVariant::serialize_field() {}
    SerializeMap::serialize_value() {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
            key.serialize(&mut *self.digest)
        }
    }
    SerializeStruct::serialize_field(&'static str) {
        fn skip_field(&mut self, _: &'static str) -> Outcome {
            self.digest.scalar(Tag::Skipped, [0])
        }
    }
    SerializeStructVariant::serialize_field(&'static str) {
        fn skip_field(&mut self, _: &'static str) -> Outcome {
            self.digest.scalar(Tag::Skipped, [0])
        }
    }
}
