//! A tree of objects, arrays and values, in either format. It knows nothing of entities.

mod binary;
mod json;
mod node;
mod writer;

use alloc::borrow::Cow;

pub(super) use node::Node;
pub(super) use writer::{Style, Writer};

use super::{Error, ErrorKind, Format, VERSION};
use crate::encoding::Depth;
use crate::util::prelude::*;

/// How many objects and arrays may be within each other. A document wraps its values in at most 10.
const DEPTH: usize = Depth::SPELT + 10;

/// A document whose syntax is right. JSON is also within the limit of nesting, and repeats no key.
pub(super) struct Document<'a> {
    format: Format,
    /// All of the file, but for JSON in UTF-8 and without a byte-order mark.
    bytes: Cow<'a, [u8]>,
}

impl<'a> Document<'a> {
    /// Tells the format from the content.
    pub(super) fn open(file: &'a [u8]) -> Result<Self, Error> {
        let document = match binary::is_binary(file) {
            true => binary::check_frame(file).map(|()| Self { format: Format::Binary, bytes: file.into() })?,
            false => Self { format: Format::Json, bytes: json::decode(file)? },
        };
        document.root().check().map(|()| document)
    }

    pub(super) fn root(&self) -> Node<'_> {
        let bytes = match self.format {
            Format::Json => self.bytes.trim_ascii_start(),
            Format::Binary => binary::body(&self.bytes),
        };
        Node::new(self.format, &self.bytes, bytes)
    }
}

pub(super) fn check_version(version: u64) -> Result<(), Error> {
    match version {
        0 => Err(Error::new(ErrorKind::Malformed, "the format has no version 0.")),
        _ if version <= VERSION.into() => Ok(()),
        _ => Err(Error::new(
            ErrorKind::NewerVersion,
            format!("it has version {version} of the format, and this program reads up to {VERSION}. Use a newer one."),
        )),
    }
}

fn repeated(key: &str) -> String {
    format!("the key `{key}` is there twice")
}
