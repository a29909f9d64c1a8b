//! Values as JSON, and back.

use std::any::Any;

use ferritas::ComponentInfo;
use serde::Serialize;
use serde_json::de::StrRead;

use super::capped::capped;
use super::walk::is_small;
use crate::limits::{SUMMARIZED_ITEMS, VALUE_BYTES};

/// `None` if the value has no such form, or that is too long.
pub fn write(value: &impl Serialize) -> Option<String> {
    capped(VALUE_BYTES, |out| is_small(value, VALUE_BYTES) && serde_json::to_writer_pretty(out, value).is_ok()).ok()
}

/// `None` if the value has no such form, or that is longer than `limit`.
pub fn one_line(value: &impl Serialize, limit: usize) -> Option<String> {
    capped(limit, |out| is_small(value, limit) && serde_json::to_writer(out, value).is_ok()).ok()
}

/// In one line, cut short at `limit`.
pub fn summary(value: &impl Serialize, limit: usize) -> String {
    let budget = limit.max(SUMMARIZED_ITEMS);
    capped(limit, |out| is_small(value, budget) && serde_json::to_writer(out, value).is_ok())
        .unwrap_or_else(|start| start + "…")
}

pub fn read<'a>(
    json: &'a str,
    deserialize: impl FnOnce(&mut serde_json::Deserializer<StrRead<'a>>) -> serde_json::Result<Box<dyn Any>>,
) -> Result<Box<dyn Any>, String> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    value.map_err(|error| error.to_string())
}

pub fn from_json(info: &ComponentInfo, json: &str) -> Result<Box<dyn Any>, String> {
    read(json, |reader| info.deserialize(reader))
}
