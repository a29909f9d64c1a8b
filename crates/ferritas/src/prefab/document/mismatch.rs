//! What serde says of a value that does not fit, in the words of JSON5.

use core::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};

use crate::prefab::suggest::suggest;
use crate::util::prelude::*;

#[derive(Debug)]
pub(super) struct Mismatch(pub(super) String);

impl Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: Display>(reason: T) -> Self {
        Self(reason.to_string())
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found: &dyn Display = match found {
            Unexpected::Unit => &"null",
            Unexpected::Seq => &"a list",
            Unexpected::Map => &"an object",
            _ => &found,
        };
        Self(format!("expected {expected}, but found {found}."))
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self(format!("there is no variant `{variant}`.{}", suggest(variant, known.iter().copied())))
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self(no_field(field, known.iter().copied()))
    }
}

pub(super) fn no_field<'a>(field: &str, known: impl Iterator<Item = &'a str>) -> String {
    format!("there is no field `{field}`.{}", suggest(field, known))
}
