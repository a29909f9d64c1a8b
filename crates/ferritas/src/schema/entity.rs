//! Entity handles.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::num::NonZeroU32;

use crate::util::prelude::*;

/// Set in the generation of a number that no entity has, and so never in a handle.
pub(crate) const VACANT: u32 = 1 << 31;

/// A handle without its kind of context.
///
/// Its number is not a position in storage: only `Slots` leads from one to the other.
#[derive(Clone, Copy, Debug, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct RawEntity {
    pub(crate) number: u32,
    pub(crate) generation: NonZeroU32,
}

impl RawEntity {
    pub(crate) const DANGLING: Self = Self::new(u32::MAX as usize, 1);

    #[inline(always)]
    pub(crate) const fn new(number: usize, generation: u32) -> Self {
        let generation = match NonZeroU32::new(generation) {
            Some(generation) => generation,
            None => NonZeroU32::MIN,
        };
        Self { number: number as u32, generation }
    }

    #[inline(always)]
    pub(crate) const fn number(self) -> usize {
        self.number as usize
    }

    #[inline(always)]
    pub(crate) const fn typed<C>(self) -> Entity<C> {
        Entity { raw: self, schema: PhantomData }
    }

    #[inline(always)]
    pub(crate) const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.number as u64
    }
}

impl fmt::Display for RawEntity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.number, self.generation)
    }
}

#[cfg(feature = "persist")]
impl RawEntity {
    /// More than a spawn has entities, and far fewer than there are numbers.
    const PLACEHOLDERS: usize = 1 << 24;

    /// Stands for one of several entities that are about to be spawned together, and is dead in every context.
    pub(crate) fn placeholder(position: usize) -> Self {
        Self::new(u32::MAX as usize - 1 - position, VACANT - 1)
    }

    /// Undoes [`placeholder`](Self::placeholder).
    pub(crate) fn placeholder_position(self) -> Option<usize> {
        let position = (u32::MAX as usize - 1).checked_sub(self.number())?;
        (position < Self::PLACEHOLDERS && self == Self::placeholder(position)).then_some(position)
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
/// It prints as its number and that number's generation, such as `5v2`, and parses from the same.
#[repr(transparent)]
pub struct Entity<C> {
    pub(crate) raw: RawEntity,
    schema: PhantomData<fn() -> C>,
}

impl<C> Entity<C> {
    /// A handle that is dead in every context.
    pub const DANGLING: Self = RawEntity::DANGLING.typed();

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn typed_slice(entities: &[RawEntity]) -> &[Self] {
        // SAFETY: `Entity` is `repr(transparent)`.
        unsafe { core::slice::from_raw_parts(entities.as_ptr().cast(), entities.len()) }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn raw_slice(entities: &[Self]) -> &[RawEntity] {
        // SAFETY: `Entity` is `repr(transparent)`.
        unsafe { core::slice::from_raw_parts(entities.as_ptr().cast(), entities.len()) }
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
        fmt::Display::fmt(&self.raw, f)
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

impl core::error::Error for ParseEntityError {}

impl<C> core::str::FromStr for Entity<C> {
    type Err = ParseEntityError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (number, generation) = text.split_once('v')?;
            let (number, generation): (u32, u32) = (number.parse().ok()?, generation.parse().ok()?);
            Self::from_bits(u64::from(generation) << 32 | u64::from(number))
        };
        parse().ok_or_else(|| ParseEntityError(text.to_owned()))
    }
}
