//! Hashing a value through serde, the same on every machine.
//!
//! Numbers are packed into words of 64 bits, and each word is mixed in by one folded multiplication. The kinds of
//! the values go into a second hash, which is a constant for most types. So once it is inlined, a small struct
//! costs a multiplication for each word and one to finish. Names of types and fields are left out.
//!
//! Changing any of this changes every checksum.

use core::any::type_name;
use core::fmt::{self, Display, Write};

use serde::ser::{self, Serialize, Serializer};

use crate::encoding::{EXACT_NUMBER, Failure, plain_number};

type Outcome = Result<(), Failure>;

/// How many values of any kind may be within each other. It is more than any save holds.
const DEPTH: u16 = 500;

/// The first 64 bits of the fractions of the square roots of 3, 5, 7 and 11.
const ROOTS: [u64; 4] = [0xbb67_ae85_84ca_a73b, 0x3c6e_f372_fe94_f82b, 0xa54f_f53a_5f1d_36f1, 0x510e_527f_ade6_82d1];

#[derive(Clone, Copy)]
enum Kind {
    End = 1,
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

/// Both halves of the product, in which every bit depends on most bits of both factors.
#[inline(always)]
const fn fold(left: u64, right: u64) -> u64 {
    let product = left as u128 * right as u128;
    product as u64 ^ (product >> 64) as u64
}

/// A hash in the making.
#[derive(Clone, Copy)]
pub(crate) struct Digest {
    content: u64,
    kinds: u64,
    /// The numbers that are not mixed in yet, and how many bits they take.
    word: u64,
    bits: u32,
    depth: u16,
    ignores_order: bool,
}

impl Digest {
    #[inline(always)]
    pub(crate) const fn new(seed: u64) -> Self {
        Self { content: seed, kinds: 0, word: 0, bits: 0, depth: 0, ignores_order: false }
    }

    /// One for something that belongs to the entity whose handle is `bits`.
    #[inline(always)]
    pub(crate) const fn of_entity(seed: u64, bits: u64) -> Self {
        Self::new(seed ^ bits)
    }

    /// Whether the serializer `S` is a digest. It is settled at compile time.
    #[inline(always)]
    pub(super) fn is<S>() -> bool {
        type_name::<S>() == type_name::<&mut Self>()
    }

    /// One for which no sequence has an order, so that even a hash set in disguise equals its copy.
    pub(crate) const fn ignoring_order() -> Self {
        Self { ignores_order: true, ..Self::new(0) }
    }

    #[inline(always)]
    pub(crate) const fn number(&mut self, number: u64) {
        self.push(number, 64);
    }

    #[inline(always)]
    pub(crate) const fn hash(mut self) -> u64 {
        self.flush();
        fold(self.content ^ ROOTS[2], self.kinds ^ ROOTS[3])
    }

    #[inline(always)]
    const fn flush(&mut self) {
        self.content = fold(self.content ^ ROOTS[0], self.word ^ ROOTS[1]);
        (self.word, self.bits) = (0, 0);
    }

    #[inline(always)]
    const fn push(&mut self, number: u64, bits: u32) {
        if self.bits + bits > 64 {
            self.flush();
        }
        self.word |= number << self.bits;
        self.bits += bits;
    }

    #[inline(always)]
    fn note(&mut self, kind: Kind, detail: u64) {
        self.kinds = fold(self.kinds ^ ROOTS[2], (detail << 8 | kind as u64) ^ ROOTS[0]);
    }

    #[inline(always)]
    fn scalar(&mut self, kind: Kind, number: u64, bits: u32) -> Outcome {
        self.note(kind, bits.into());
        self.push(number, bits);
        Ok(())
    }

    #[inline]
    fn run(&mut self, kind: Kind, bytes: &[u8]) {
        self.note(kind, bytes.len() as u64);
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.number(u64::from_le_bytes(word)));
        self.number(rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
    }

    #[inline]
    fn variant(&mut self, name: &str) -> &mut Self {
        self.run(Kind::Variant, name.as_bytes());
        self
    }

    #[inline(always)]
    fn nested<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        if self.depth == DEPTH {
            return Err(Failure::too_deep(DEPTH));
        }
        self.depth += 1;
        value.serialize(&mut *self)?;
        self.depth -= 1;
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, ordered: bool) -> Result<Compound<'_>, Failure> {
        self.note(if ordered { Kind::Ordered } else { Kind::Unordered }, 0);
        Ok(Compound { item: self.for_item(), order: if ordered { Order::Counts } else { Order::Sum(0) }, digest: self })
    }

    #[inline(always)]
    fn for_item(&self) -> Self {
        Self { depth: self.depth, ignores_order: self.ignores_order, ..Self::new(0) }
    }
}

/// Gathers text that comes in pieces, which hashes as it would in one.
struct Pieces(smallvec::SmallVec<[u8; 64]>);

impl Write for Pieces {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.0.extend_from_slice(piece.as_bytes());
        Ok(())
    }
}

/// The path of the collection that the type called `name` iterates over, without its arguments.
fn collection(name: &str) -> &str {
    let mut paths = name.split('<').map(|path| path.trim_start_matches('&'));
    paths.find(|path| !path.starts_with("core::iter::adapters::")).unwrap_or_default()
}

fn remembers_insertion(path: &str) -> bool {
    ["indexmap::", "ordermap::", "hashlink::", "linked_hash_"].iter().any(|start| path.starts_with(start))
}

/// Whether the type called `name` iterates in an order that depends on a hash seed.
///
/// Serde presents a hash set as a plain sequence; only the type that it collects from tells them apart.
#[inline(always)]
fn is_hashed(name: &str) -> bool {
    // For the common lists, this much is settled at compile time.
    if name.starts_with("&alloc::") || name.starts_with("&[") {
        return false;
    }
    let path = collection(name);
    let is_set = ["HashSet", "HashMap"].iter().any(|end| path.ends_with(end))
        || ["std::collections::hash", "hashbrown::"].iter().any(|start| path.starts_with(start));
    is_set && !path.starts_with(['[', '(']) && !remembers_insertion(path)
}

enum Order {
    Counts,
    /// Of the hashes of the items so far.
    Sum(u64),
    /// It is a number of serde_json, and no compound at all.
    Number,
}

pub(crate) struct Compound<'a> {
    digest: &'a mut Digest,
    /// Of the present item, if order does not count.
    item: Digest,
    order: Order,
}

impl Compound<'_> {
    #[inline(always)]
    fn key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        if let Order::Sum(_) = self.order { self.item.nested(key) } else { self.digest.nested(key) }
    }

    #[inline(always)]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        let Order::Sum(sum) = &mut self.order else { return self.digest.nested(value) };
        self.item.nested(value)?;
        *sum = sum.wrapping_add(core::mem::replace(&mut self.item, self.digest.for_item()).hash());
        Ok(())
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        match self.order {
            Order::Number => self.digest.nested(&plain_number(&value)?),
            _ => self.digest.nested(value),
        }
    }

    #[inline(always)]
    fn close(self) -> Outcome {
        match self.order {
            Order::Number => return Ok(()),
            Order::Sum(sum) => self.digest.number(sum),
            Order::Counts => {}
        }
        self.digest.note(Kind::End, 0);
        Ok(())
    }
}

macro_rules! integers {
    ($($kind:ident: $($method:ident($type:ty as $unsigned:ty))*;)*) => {$($(
        #[inline(always)]
        fn $method(self, value: $type) -> Outcome {
            if <$type>::BITS > 64 {
                self.number((value as u128 >> 64) as u64);
            }
            self.note(Kind::$kind, <$type>::BITS.into());
            self.push(value as $unsigned as u64, <$unsigned>::BITS);
            Ok(())
        }
    )*)*};
}

macro_rules! structures {
    ($($method:ident(_: &'static str $(, _: u32, $variant:ident)?);)*) => {$(
        #[inline(always)]
        fn $method(self, _: &'static str, $(_: u32, $variant: &'static str,)? _: usize) -> Result<Compound<'a>, Failure> {
            self$(.variant($variant))?.open(true)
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
        Signed: serialize_i8(i8 as u8) serialize_i16(i16 as u16) serialize_i32(i32 as u32) serialize_i64(i64 as u64)
            serialize_i128(i128 as u64);
        Unsigned: serialize_u8(u8 as u8) serialize_u16(u16 as u16) serialize_u32(u32 as u32) serialize_u64(u64 as u64)
            serialize_u128(u128 as u64);
    }

    structures! {
        serialize_tuple_struct(_: &'static str);
        serialize_tuple_variant(_: &'static str, _: u32, variant);
        serialize_struct_variant(_: &'static str, _: u32, variant);
    }

    #[inline(always)]
    fn serialize_bool(self, value: bool) -> Outcome {
        self.scalar(Kind::Bool, value.into(), 8)
    }

    // The bits of a NaN differ between processors, and between debug and release builds.
    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Outcome {
        self.scalar(Kind::Float, if value.is_nan() { u32::MAX } else { value.to_bits() }.into(), 32)
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Outcome {
        self.scalar(Kind::Float, if value.is_nan() { u64::MAX } else { value.to_bits() }, 64)
    }

    fn serialize_char(self, value: char) -> Outcome {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Outcome {
        self.run(Kind::Text, value.as_bytes());
        Ok(())
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Outcome {
        let mut text = Pieces(smallvec::SmallVec::new());
        write!(text, "{value}").map_err(Failure::new)?;
        self.run(Kind::Text, &text.0);
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Outcome {
        self.run(Kind::Bytes, value);
        Ok(())
    }

    #[inline(always)]
    fn serialize_none(self) -> Outcome {
        self.note(Kind::None, 0);
        Ok(())
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        self.note(Kind::Some, 0);
        self.nested(value)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Outcome {
        self.note(Kind::Unit, 0);
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &'static str) -> Outcome {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Outcome {
        self.variant(variant).serialize_unit()
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Outcome {
        self.nested(value)
    }

    #[inline]
    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, value: &T) -> Outcome
    where
        T: Serialize + ?Sized,
    {
        self.variant(variant).nested(value)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Failure> {
        self.open(!self.ignores_order)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Outcome {
        let mut compound = self.open(!(self.ignores_order || is_hashed(type_name::<I>())))?;
        items.into_iter().try_for_each(|item| compound.element(&item))?;
        compound.close()
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>, Failure> {
        self.open(true)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Failure> {
        self.open(false)
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Outcome {
        let mut compound = self.open(!self.ignores_order && remembers_insertion(collection(type_name::<I>())))?;
        entries.into_iter().try_for_each(|(key, value)| compound.key(&key).and_then(|()| compound.element(&value)))?;
        compound.close()
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Compound<'a>, Failure> {
        match name {
            EXACT_NUMBER => Ok(Compound { item: *self, order: Order::Number, digest: self }),
            _ => self.open(true),
        }
    }
}

macro_rules! compounds {
    ($($kind:ident::$method:ident($($name:ty)?) = $feed:ident { $($more:item)* })*) => {$(
        impl ser::$kind for Compound<'_> {
            type Ok = ();
            type Error = Failure;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Outcome {
                self.$feed(value)
            }

            $(fn skip_field(&mut self, _: $name) -> Outcome {
                self.digest.note(Kind::Skipped, 0);
                Ok(())
            })?

            #[inline(always)]
            fn end(self) -> Outcome {
                self.close()
            }

            $($more)*
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() = element {}
    SerializeTuple::serialize_element() = field {}
    SerializeTupleStruct::serialize_field() = field {}
    SerializeTupleVariant::serialize_field() = field {}
    SerializeStruct::serialize_field(&'static str) = field {}
    SerializeStructVariant::serialize_field(&'static str) = field {}
    SerializeMap::serialize_value() = element {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
            self.key(key)
        }
    }
}
