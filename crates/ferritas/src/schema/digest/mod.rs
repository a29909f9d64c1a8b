//! Hashing a value through serde, the same on every machine.
//!
//! The state is one word, which goes into a value and comes out changed: a number is marked with its kind and stirred
//! in. So a derived `serialize` is a few multiplications in registers even where it is not inlined. Names of types and
//! fields are left out.
//!
//! Changing any of this changes every checksum.

mod mix;
mod order;

use core::any::type_name;
use core::fmt::{self, Display, Write};

use mix::{Chain, stir};
pub(crate) use mix::{Salt, mix};
use order::{is_hashed, remembers_insertion};
use serde::ser::{self, Serialize, Serializer};

use crate::encoding::{EXACT_NUMBER, Failure, plain_number};
use crate::util::const_text::stable_hash;

/// The state after a value. It is not yet fit to be summed.
type Word = Result<u64, Failure>;

/// How many values of any kind may be within each other. It is more than any save holds.
const DEPTH: u16 = 500;

/// A constant that stands for a kind of value.
macro_rules! kind {
    ($name:ident) => {
        const { stable_hash(stringify!($name)) }
    };
}

/// The serializer.
#[derive(Clone, Copy)]
pub(crate) struct Digest {
    state: u64,
    /// How much deeper the value may go.
    depth: u16,
    ignores_order: bool,
}

impl Digest {
    pub(crate) const NEW: Self = Self { state: kind!(start), depth: DEPTH, ignores_order: false };
    /// One for which no sequence has an order, so that even a hash set in disguise equals its copy.
    pub(crate) const IGNORING_ORDER: Self = Self { ignores_order: true, ..Self::NEW };

    /// Whether the serializer `S` is a digest. It is settled at compile time.
    #[inline(always)]
    pub(super) fn is<S>() -> bool {
        type_name::<S>() == type_name::<Self>()
    }

    /// The hash of `value`, fit to be summed with those of other salts.
    #[inline(always)]
    pub(crate) fn salted<T: Serialize + ?Sized>(value: &T, salt: Salt, seed: u64) -> Word {
        value.serialize(Self { state: salt.0 ^ seed, ..Self::NEW }).map(stir)
    }

    #[inline(always)]
    fn after(self, word: u64) -> Self {
        Self { state: stir(self.state ^ word), ..self }
    }

    /// For a value that is one word.
    #[inline(always)]
    fn absorb(self, word: u64) -> Word {
        Ok(self.after(word).state)
    }

    #[inline(always)]
    fn deeper(self) -> Result<Self, Failure> {
        Ok(Self { depth: self.depth.checked_sub(1).ok_or_else(|| Failure::too_deep(DEPTH))?, ..self })
    }

    #[inline(always)]
    fn fields(self) -> Result<Fields, Failure> {
        Ok(Fields {
            digest: Self { state: self.state.wrapping_add(kind!(fields)), ..self.deeper()? },
            is_number: false,
        })
    }

    #[inline(always)]
    fn items(self, ordered: bool) -> Result<Items, Failure> {
        let digest = Self { state: kind!(item), ..self.deeper()? };
        Ok(Items { outer: self, digest, chain: ordered.then_some(Chain::new(kind!(list))), sum: 0, key: 0 })
    }
}

#[inline]
fn variant(name: &str) -> u64 {
    Chain::of_bytes(kind!(variant), name.as_bytes())
}

/// Gathers text that comes in pieces, so that it hashes as it would in one.
struct Pieces(smallvec::SmallVec<[u8; 64]>);

impl Write for Pieces {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.0.extend_from_slice(piece.as_bytes());
        Ok(())
    }
}

/// Of a struct, a tuple or a variant.
pub(crate) struct Fields {
    digest: Digest,
    /// Whether it is a number of serde_json, which hashes as the number in its one field.
    is_number: bool,
}

impl Fields {
    #[inline(always)]
    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        self.digest.state = match self.is_number {
            true => plain_number(&value)?.serialize(self.digest)?,
            false => value.serialize(self.digest)?,
        };
        Ok(())
    }
}

/// Of a sequence or a map.
pub(crate) struct Items {
    outer: Digest,
    /// That of each item. It starts afresh, so that one item need not wait for another.
    digest: Digest,
    /// `None` if their order does not count. They are then summed.
    chain: Option<Chain>,
    sum: u64,
    key: u64,
}

impl Items {
    #[inline(always)]
    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        let word = value.serialize(self.digest)?;
        match &mut self.chain {
            Some(chain) => chain.push(word),
            None => self.sum = self.sum.wrapping_add(mix(self.key, word)),
        }
        Ok(())
    }

    #[inline(always)]
    fn push_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failure> {
        self.key = key.serialize(self.digest)?;
        self.chain.iter_mut().for_each(|chain| chain.push(self.key));
        Ok(())
    }

    #[inline(always)]
    fn close(self) -> Word {
        self.outer.absorb(self.chain.map_or_else(|| mix(kind!(set), self.sum), Chain::end))
    }
}

macro_rules! integers {
    ($($method:ident($type:ident))*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Word {
            self.absorb(match size_of::<$type>() {
                16 => mix((value as u128 >> 64) as u64 ^ kind!($type), value as u64),
                _ => value as u64 ^ kind!($type),
            })
        }
    )*};
}

type Name = &'static str;

impl Serializer for Digest {
    type Ok = u64;
    type Error = Failure;
    type SerializeSeq = Items;
    type SerializeMap = Items;
    type SerializeTuple = Fields;
    type SerializeTupleStruct = Fields;
    type SerializeTupleVariant = Fields;
    type SerializeStruct = Fields;
    type SerializeStructVariant = Fields;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_bool(bool) serialize_char(char)
    }

    // The bits of a NaN differ between processors, and between debug and release builds. As the commonest kind, this
    // is the one without a mark.
    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Word {
        self.absorb(if value.is_nan() { u64::MAX } else { value.to_bits().into() })
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Word {
        self.absorb(if value.is_nan() { u64::MAX } else { value.to_bits() } ^ kind!(f64))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Word {
        self.absorb(Chain::of_bytes(kind!(text), value.as_bytes()))
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Word {
        let mut text = Pieces(smallvec::SmallVec::new());
        write!(text, "{value}").map_err(Failure::new)?;
        self.absorb(Chain::of_bytes(kind!(text), &text.0))
    }

    fn serialize_bytes(self, value: &[u8]) -> Word {
        self.absorb(Chain::of_bytes(kind!(bytes), value))
    }

    #[inline(always)]
    fn serialize_none(self) -> Word {
        self.absorb(kind!(none))
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Word {
        value.serialize(self.after(kind!(some)).deeper()?)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Word {
        self.absorb(kind!(unit))
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: Name) -> Word {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: Name, _: u32, name: Name) -> Word {
        self.absorb(variant(name))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Word {
        value.serialize(self.deeper()?)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: Name, _: u32, name: Name, value: &T) -> Word {
        value.serialize(self.after(variant(name)).deeper()?)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Items, Failure> {
        self.items(!self.ignores_order)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, list: I) -> Word {
        let mut items = self.items(!(self.ignores_order || is_hashed(type_name::<I>())))?;
        list.into_iter().try_for_each(|item| items.push(&item))?;
        items.close()
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Items, Failure> {
        self.items(false)
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, map: I) -> Word {
        let mut items = self.items(!self.ignores_order && remembers_insertion(type_name::<I>()))?;
        map.into_iter().try_for_each(|(key, value)| items.push_key(&key).and_then(|()| items.push(&value)))?;
        items.close()
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Fields, Failure> {
        self.fields()
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Fields, Failure> {
        self.fields()
    }

    #[inline(always)]
    fn serialize_struct(self, name: Name, _: usize) -> Result<Fields, Failure> {
        if name == EXACT_NUMBER { Ok(Fields { digest: self, is_number: true }) } else { self.fields() }
    }

    #[inline(always)]
    fn serialize_tuple_variant(self, _: Name, _: u32, name: Name, _: usize) -> Result<Fields, Failure> {
        self.after(variant(name)).fields()
    }

    #[inline(always)]
    fn serialize_struct_variant(self, _: Name, _: u32, name: Name, _: usize) -> Result<Fields, Failure> {
        self.after(variant(name)).fields()
    }
}

macro_rules! fields {
    ($($kind:ident::$method:ident($($name:ty)?);)*) => {$(
        impl ser::$kind for Fields {
            type Ok = u64;
            type Error = Failure;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<(), Failure> {
                self.push(value)
            }

            $(fn skip_field(&mut self, _: $name) -> Result<(), Failure> {
                self.digest = self.digest.after(kind!(skipped));
                Ok(())
            })?

            #[inline(always)]
            fn end(self) -> Word {
                Ok(self.digest.state.wrapping_add(if self.is_number { 0 } else { kind!(end) }))
            }
        }
    )*};
}

fields! {
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(Name);
    SerializeStructVariant::serialize_field(Name);
}

impl ser::SerializeSeq for Items {
    type Ok = u64;
    type Error = Failure;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        self.push(value)
    }

    fn end(self) -> Word {
        self.close()
    }
}

impl ser::SerializeMap for Items {
    type Ok = u64;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failure> {
        self.push_key(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        self.push(value)
    }

    fn end(self) -> Word {
        self.close()
    }
}
