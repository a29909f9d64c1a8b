//! A tree of objects, arrays and values, in either format. It knows nothing of entities.

mod binary;
mod json;
mod node;
mod pack;
mod writer;

use alloc::borrow::Cow;
use core::fmt::Display;

pub(super) use writer::{Style, Writer};

use super::format::VERSION;
use super::{Error, ErrorKind, Format};
use crate::encoding::position;
use crate::util::prelude::*;

/// A document whose syntax is right. JSON is also within the limit of nesting, and repeats no key.
pub(super) struct Document<'a> {
    format: Format,
    version: u32,
    /// The file without its hash, or for JSON in UTF-8 and without a byte-order mark.
    bytes: Cow<'a, [u8]>,
}

impl<'a> Document<'a> {
    pub(super) fn is_binary(file: &[u8]) -> bool {
        binary::is_binary(file)
    }

    /// Tells the format from the content.
    pub(super) fn open(file: &'a [u8]) -> Result<Self, Error> {
        if Self::is_binary(file) {
            let version = binary::version(file)?;
            let document = Self { format: Format::Binary, version, bytes: binary::check_frame(file)?.into() };
            return binary::check(document.root()).map(|()| document);
        }
        let document = Self { format: Format::Json, version: VERSION, bytes: json::decode(file)? };
        json::check(document.root())?;
        let not_a_save = || Error::new(ErrorKind::NotASave, "it is JSON, but lacks the key `ferritas` of a save.");
        let version = check_version(document.root().field("ferritas")?.ok_or_else(not_a_save)?.parse()?)?;
        Ok(Self { version, ..document })
    }

    /// Of a binary file it checks nothing but the version, so only [`Node::leading_fields`] may be used.
    pub(super) fn open_start(file: &'a [u8]) -> Result<Self, Error> {
        match Self::is_binary(file) {
            true => Ok(Self { format: Format::Binary, version: binary::version(file)?, bytes: file.into() }),
            false => Self::open(file),
        }
    }

    pub(super) fn root(&self) -> Node<'_> {
        let bytes = match self.format {
            Format::Json => self.bytes.trim_ascii_start(),
            Format::Binary => &self.bytes[binary::HEADER.min(self.bytes.len())..],
        };
        Node { format: self.format, version: self.version, file: &self.bytes, bytes }
    }
}

/// One value of a document, not yet parsed.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) format: Format,
    /// Of the format.
    pub(super) version: u32,
    file: &'a [u8],
    /// A part of `file`.
    bytes: &'a [u8],
}

impl<'a> Node<'a> {
    /// A value that was written or checked, outside any document.
    pub(super) fn detached(format: Format, bytes: &'a [u8]) -> Self {
        Self { format, version: VERSION, file: bytes, bytes }
    }

    pub(super) fn to_vec(self) -> Vec<u8> {
        self.bytes.to_vec()
    }

    fn part(self, bytes: &'a [u8]) -> Self {
        Self { bytes, ..self }
    }

    #[cold]
    pub(super) fn error(self, kind: ErrorKind, reason: impl Display) -> Error {
        let offset = self.bytes.as_ptr().addr() - self.file.as_ptr().addr();
        Error::new(kind, reason).at(match self.format {
            Format::Json => position(&self.file[..offset]),
            Format::Binary => format!("byte {offset}"),
        })
    }

    pub(super) fn malformed(self, reason: impl Display) -> Error {
        self.error(ErrorKind::Malformed, reason)
    }
}

fn check_version(version: u64) -> Result<u32, Error> {
    match version {
        0 => Err(Error::new(ErrorKind::Malformed, "the format has no version 0.")),
        _ if version <= VERSION.into() => Ok(version as u32),
        _ => Err(Error::new(
            ErrorKind::NewerVersion,
            format!("it has version {version} of the format, and this program reads up to {VERSION}. Use a newer one."),
        )),
    }
}

fn repeated(key: &str) -> String {
    format!("the key `{key}` is there twice")
}
