//! Reading MessagePack values one after the other, off the front of a node.

use core::any::Any;

use super::Node;
use crate::encoding::{Decoder, Head, take_head, take_value};
use crate::save::{Error, ErrorKind};
use crate::schema::SerdeOps;
use crate::util::prelude::*;

impl Node<'_> {
    /// The content of a pack: bytes that hold values, which have not been checked.
    pub(in crate::save) fn packed(self) -> Result<Self, Error> {
        match take_head(&mut { self.bytes }) {
            Some(Head::Bytes(content)) => Ok(self.part(content)),
            _ => Err(self.malformed("expected bytes")),
        }
    }

    #[inline]
    pub(in crate::save) fn is_empty(self) -> bool {
        self.bytes.is_empty()
    }

    pub(in crate::save) fn expect_end(self) -> Result<(), Error> {
        if self.is_empty() { Ok(()) } else { Err(self.malformed("there is more after the end")) }
    }

    #[inline]
    pub(in crate::save) fn take_number(&mut self) -> Result<u64, Error> {
        match take_head(&mut self.bytes) {
            Some(Head::Unsigned(number)) => Ok(number),
            _ => Err(self.malformed("expected a whole number")),
        }
    }

    pub(in crate::save) fn take_node(&mut self) -> Result<Self, Error> {
        let value = take_value(&mut self.bytes);
        value.map(|value| self.part(value)).ok_or_else(|| self.malformed("expected a MessagePack value"))
    }

    /// Reads a component or a state field.
    #[inline]
    pub(in crate::save) fn take_value(&mut self, ops: SerdeOps) -> Result<Box<dyn Any>, Error> {
        let mut decoder = Decoder::new(self.bytes);
        let value = (ops.decode)(&mut decoder).map_err(|failure| {
            self.error(if failure.is_too_deep() { ErrorKind::TooLarge } else { ErrorKind::InvalidValue }, failure)
        })?;
        self.bytes = decoder.rest();
        Ok(value)
    }
}
