//! Where a recording goes.

use super::Error;

/// What a [`Recorder`](super::Recorder) writes to: a `Vec<u8>`, and with the `std` feature any `std::io::Write`.
pub trait Sink: Put {}

impl<T: Put> Sink for T {}

pub trait Put {
    /// Leaves nothing in a buffer.
    fn put(&mut self, bytes: &[u8]) -> Result<(), Error>;
}

#[cfg(feature = "std")]
impl<T: std::io::Write> Put for T {
    fn put(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write_all(bytes).and_then(|()| self.flush()).map_err(Error::io)
    }
}

#[cfg(not(feature = "std"))]
impl Put for alloc::vec::Vec<u8> {
    fn put(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.extend_from_slice(bytes);
        Ok(())
    }
}
