//! Values in a human-readable format, with escapes for what JSON lacks.
//!
//! An escape is an object with one reserved key. It describes itself, so it also works where serde reads a value
//! before it knows the type, as in an untagged enum.

mod buffer;
mod compound;
mod pairs;
mod read;
mod visit;
mod write;

pub(crate) use compound::has_other_keys;
pub(crate) use read::{Reader, json_parser};
pub(crate) use write::{Keys, Spelt};

/// `{"$float": "inf"}`, `"-inf"` or `"NaN"`.
const FLOAT: &str = "$float";
/// `{"$some": null}`: a `Some` whose content would pass for `None`.
const SOME: &str = "$some";
/// `{"$map": [[key, value], …]}`: a map that an object cannot hold.
const MAP: &str = "$map";
