//! Writing a value, up to a limit.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Fails once it is full, which stops whatever writes to it: a huge value costs no more than a small one.
pub struct Capped {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(self.limit - self.bytes.len());
        self.bytes.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// At most `limit` bytes of what `write` produces; an error has as much as there was.
pub fn capped(limit: usize, write: impl FnOnce(&mut Capped) -> bool) -> Result<String, String> {
    let mut out = Capped { bytes: Vec::with_capacity(limit.min(64)), limit };
    // Looking at a value must not end the game, whatever its `Debug` or `Serialize` does.
    let complete = catch_unwind(AssertUnwindSafe(|| write(&mut out))).unwrap_or(false);
    let text = String::from_utf8(out.bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into());
    if complete { Ok(text) } else { Err(text) }
}
