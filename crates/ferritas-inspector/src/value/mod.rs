//! Components as text, and back.

pub mod fields;

use std::any::Any;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ferritas::{ComponentInfo, ComponentRef};

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Fails once it is full, which stops whatever writes to it: a huge value costs no more than a small one.
struct Capped {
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
fn capped(limit: usize, write: impl FnOnce(&mut Capped) -> bool) -> Result<String, String> {
    let mut out = Capped { bytes: Vec::with_capacity(limit.min(64)), limit };
    // Looking at a value must not end the game, whatever its `Debug` or `Serialize` does.
    let complete = catch_unwind(AssertUnwindSafe(|| write(&mut out))).unwrap_or(false);
    let text = String::from_utf8(out.bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into());
    if complete { Ok(text) } else { Err(text) }
}

/// The value in words, or nothing for a flag or a type with neither `Debug` nor serde.
pub fn show(value: ComponentRef<'_>, limit: usize) -> String {
    let info = value.info();
    let text = match () {
        () if info.is_flag() => Ok(String::new()),
        () if info.is_debug() => capped(limit, |out| write!(out, "{value:?}").is_ok()),
        () if info.is_serializable() => capped(limit, |out| serde_json::to_writer(out, &value).is_ok()),
        () => Ok(String::new()),
    };
    text.unwrap_or_else(|start| start + "…")
}

/// The value as JSON, unless it has no such form or that is longer than `limit`.
pub fn to_json(value: ComponentRef<'_>, limit: usize) -> Option<String> {
    capped(limit, |out| serde_json::to_writer_pretty(out, &value).is_ok()).ok()
}

pub fn from_json(info: &ComponentInfo, json: &str) -> Result<Box<dyn Any>, String> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = info.deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    value.map_err(|error| error.to_string())
}
