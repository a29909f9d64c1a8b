//! Entity handles.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;

use crate::storage::Schema;

/// Set in the generation of a slot that holds no entity, and so never in a handle.
pub(crate) const VACANT: u32 = 1 << 31;

/// A handle that has forgotten its kind of context.
#[derive(Clone, Copy, Debug, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct RawEntity {
    pub(crate) slot: u32,
    pub(crate) generation: NonZeroU32,
}

impl RawEntity {
    #[inline(always)]
    pub(crate) const fn new(slot: usize, generation: u32) -> Self {
        let generation = match NonZeroU32::new(generation) {
            Some(generation) => generation,
            None => NonZeroU32::MIN,
        };
        Self { slot: slot as u32, generation }
    }

    #[inline(always)]
    pub(crate) const fn slot(self) -> usize {
        self.slot as usize
    }

    #[inline(always)]
    pub(crate) const fn typed<C>(self) -> Entity<C> {
        Entity { raw: self, schema: PhantomData }
    }

    #[inline(always)]
    const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.slot as u64
    }
}

impl PartialEq for RawEntity {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl Hash for RawEntity {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.to_bits());
    }
}

/// The handle of an entity in a context of kind `C`: `Copy` and 8 bytes, in an `Option` too.
///
/// It never comes to name another entity, unless a restore or a load rewinds the context. A handle
/// from another instance of `C` is safe to use, but may name any entity or none.
///
/// It prints as its slot and that slot's generation, such as `5v2`, and parses from the same.
#[repr(transparent)]
pub struct Entity<C> {
    pub(crate) raw: RawEntity,
    schema: PhantomData<fn() -> C>,
}

impl<C> Entity<C> {
    /// A handle that is dead in every context.
    pub const DANGLING: Self = RawEntity::new(u32::MAX as usize, 1).typed();

    #[inline(always)]
    pub(crate) const fn slot(self) -> usize {
        self.raw.slot as usize
    }

    /// The handle as a number, for physics engines and other foreign user data.
    pub const fn to_bits(self) -> u64 {
        self.raw.to_bits()
    }

    /// Undoes [`to_bits`](Self::to_bits). Returns `None` for a number that no handle gives.
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match (bits >> 32) as u32 {
            generation @ 1..VACANT => Some(RawEntity::new(bits as u32 as usize, generation).typed()),
            _ => None,
        }
    }
}

impl<C> Clone for Entity<C> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Entity<C> {}

impl<C> PartialEq for Entity<C> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<C> Eq for Entity<C> {}

impl<C> PartialOrd for Entity<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C> Ord for Entity<C> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.raw.cmp(&other.raw)
    }
}

impl<C> Hash for Entity<C> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.raw.hash(state);
    }
}

impl<C> fmt::Display for Entity<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.raw.slot, self.raw.generation)
    }
}

impl<C: Schema> fmt::Debug for Entity<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{self}", C::NAME)
    }
}

/// The text is not an entity handle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseEntityError(String);

impl fmt::Display for ParseEntityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not an entity handle: expected a slot and a generation, as in \"5v2\"", self.0)
    }
}

impl std::error::Error for ParseEntityError {}

impl<C> std::str::FromStr for Entity<C> {
    type Err = ParseEntityError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (slot, generation) = text.split_once('v')?;
            let (slot, generation): (u32, u32) = (slot.parse().ok()?, generation.parse().ok()?);
            Self::from_bits(u64::from(generation) << 32 | u64::from(slot))
        };
        parse().ok_or_else(|| ParseEntityError(text.to_owned()))
    }
}

#[cfg(feature = "serde")]
impl<C> serde::Serialize for Entity<C> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Text in every format: serde forgets `is_human_readable` inside untagged enums.
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de, C> serde::Deserialize<'de> for Entity<C> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
