//! Turning the bytes of a text file into text.

use alloc::borrow::Cow;

use crate::util::prelude::*;

/// UTF-8, or what a byte-order mark says. If some bytes are no characters, the error is the text before them.
pub(crate) fn decode_text(file: &[u8]) -> Result<Cow<'_, str>, String> {
    match encoding_rs::UTF_8.decode(file) {
        (text, _, false) => Ok(text),
        (text, _, true) => Err(text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().into()),
    }
}

/// Where the text after `before`, which is UTF-8, starts, as an editor counts.
pub(crate) fn position(before: &[u8]) -> String {
    let lines = before.split(|&byte| byte == b'\n').count();
    let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let characters = line.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
    format!("line {lines}, column {}", characters + 1)
}
