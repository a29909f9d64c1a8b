//! How a value is spelt, wherever it goes: saves, prefabs and tools. `docs/formats.md` describes it.
//!
//! [`Encoder`] and [`Decoder`] hold serde's data model in MessagePack. [`Spelt`] and [`Reader`] wrap any
//! human-readable format, and add escapes for what JSON lacks. All four limit how deep a value may be.

mod binary;
mod characters;
mod failure;
mod handles;
mod number;
mod text;

pub(crate) use binary::{Decoder, Encoder, Head, take_head, take_value};
pub(crate) use characters::{decode_text, position};
pub(crate) use failure::{Depth, Failure};
pub(crate) use handles::MapHandles;
pub(crate) use number::{EXACT_NUMBER, plain_number};
pub(crate) use text::{Keys, Reader, Spelt, has_other_keys, json_parser};
