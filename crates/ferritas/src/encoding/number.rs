//! Numbers of serde_json under its feature `arbitrary_precision`, which any crate of a program may turn on.
//!
//! They then pass through serde as a struct with their text. Taking them for the numbers that they are without
//! the feature keeps checksums and saves the same in both builds.

use serde::{Serialize, Serializer};

use super::Failure;

/// The name of that struct, and of its field.
pub(crate) const EXACT_NUMBER: &str = "$serde_json::private::Number";

#[derive(Clone, Copy)]
pub(crate) enum Number {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

impl Number {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let whole = text.parse().map(Self::Unsigned).or_else(|_| text.parse().map(Self::Signed));
        let whole = whole.ok().filter(|_| text != "-0");
        whole.or_else(|| text.parse().ok().filter(|float: &f64| float.is_finite()).map(Self::Float))
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Unsigned(number) => serializer.serialize_u64(number),
            Self::Signed(number) => serializer.serialize_i64(number),
            Self::Float(number) => serializer.serialize_f64(number),
        }
    }
}

/// The number in the field of that struct, unless a build without the feature could not hold it.
#[cold]
pub(crate) fn plain_number(field: &dyn erased_serde::Serialize) -> Result<Number, Failure> {
    let field = serde_json::to_value(field).map_err(Failure::new)?;
    let text = field.as_str().unwrap_or_default();
    // The shortest form of an `f64` has at most 17 significant digits.
    let digits = text.split(['e', 'E']).next().unwrap_or(text).trim_matches(['-', '0', '.']);
    let fits = digits.bytes().filter(u8::is_ascii_digit).count() <= 17;
    Number::parse(text).filter(|number| fits || !matches!(number, Number::Float(_))).ok_or_else(|| {
        Failure::new(format_args!(
            "the number {text} needs serde_json's feature `arbitrary_precision`. Keep it as a string."
        ))
    })
}
