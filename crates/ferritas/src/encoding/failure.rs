//! Why a value could not be written or read, and the limit of nesting.

use core::fmt::{self, Display};

use crate::util::prelude::*;

/// What a `Serialize` or `Deserialize` implementation said, or that a value is too deep.
#[derive(Debug)]
pub(crate) struct Failure(Box<Cause>);

#[derive(Debug)]
enum Cause {
    Said(String),
    TooDeep(u16),
}

impl Failure {
    #[cold]
    pub(crate) fn new(reason: impl Display) -> Self {
        Self(Box::new(Cause::Said(reason.to_string())))
    }

    #[cold]
    pub(crate) fn too_deep(limit: u16) -> Self {
        Self(Box::new(Cause::TooDeep(limit)))
    }

    pub(crate) fn is_too_deep(&self) -> bool {
        matches!(*self.0, Cause::TooDeep(_))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Cause::Said(reason) => f.write_str(reason),
            Cause::TooDeep(limit) => write!(f, "a value is nested more than {limit} levels deep"),
        }
    }
}

impl core::error::Error for Failure {}

impl serde::ser::Error for Failure {
    fn custom<T: Display>(reason: T) -> Self {
        Self::new(reason)
    }
}

impl serde::de::Error for Failure {
    fn custom<T: Display>(reason: T) -> Self {
        Self::new(reason)
    }
}

/// How much deeper a value may go. Serde recurses, so this is what keeps it within the stack.
#[derive(Clone, Copy)]
pub(crate) struct Depth {
    levels: u8,
    wrappers: u8,
}

impl Depth {
    /// How many lists, maps, structs and variants with content may be within each other.
    const LEVELS: u8 = 100;
    /// How many `Some`s and newtypes. They do not show in a file, but a type can recurse through them alone.
    const WRAPPERS: u8 = 250;
    /// How many objects and arrays that can make in JSON, where `$map` takes three and `$float` one.
    pub(crate) const SPELT: usize = 3 * Self::LEVELS as usize + Self::WRAPPERS as usize + 1;

    pub(super) const TOP: Self = Self { levels: Self::LEVELS, wrappers: Self::WRAPPERS };

    #[inline]
    pub(super) fn level(self) -> Result<Self, Failure> {
        Ok(Self { levels: self.levels.checked_sub(1).ok_or_else(Self::exceeded)?, ..self })
    }

    #[inline]
    pub(super) fn wrapper(self) -> Result<Self, Failure> {
        Ok(Self { wrappers: self.wrappers.checked_sub(1).ok_or_else(Self::exceeded)?, ..self })
    }

    pub(crate) fn exceeded() -> Failure {
        Failure::too_deep(Self::LEVELS.into())
    }
}
