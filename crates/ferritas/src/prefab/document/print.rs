//! Writing a tree as JSON5.

use core::fmt::{self, Display, Write as _};

use super::{Node, Value};
use crate::util::prelude::*;

/// An object or a list up to this size, as [`Node::size`] counts, stays on one line.
const ONE_LINE: usize = 160;

pub(in crate::prefab) fn print(node: &Node) -> String {
    Indented(node, 0).to_string()
}

struct Indented<'a>(&'a Node, usize);

impl Display for Indented<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.value {
            Value::Null => f.write_str("null"),
            Value::Bool(value) => value.fmt(f),
            Value::Unsigned(number) => number.fmt(f),
            Value::Negative(number) => number.fmt(f),
            Value::WideUnsigned(number) => number.fmt(f),
            Value::WideNegative(number) => number.fmt(f),
            Value::Float(number) => write!(f, "{number:?}"),
            Value::Text(text) => quote(text, f),
            Value::Handle(handle) => write!(f, "\"{}\"", handle.typed::<()>()),
            Value::List(items) => self.items(['[', ']'], &mut items.iter().map(|item| (None, item)), f),
            Value::Object(entries) => {
                self.items(['{', '}'], &mut entries.iter().map(|(key, value)| (Some(key), value)), f)
            }
        }
    }
}

impl Indented<'_> {
    fn items(
        &self,
        [open, close]: [char; 2],
        items: &mut dyn Iterator<Item = (Option<&Node>, &Node)>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let Self(node, indent) = *self;
        let on_one_line = indent > 2 && node.size() <= ONE_LINE;
        let mut is_empty = true;
        f.write_char(open)?;
        for (key, value) in items {
            match on_one_line {
                true => f.write_str(if is_empty { "" } else { ", " })?,
                false => write!(f, "\n{:1$}", "", indent + 2)?,
            }
            match key.map(|key| (key, key.text().filter(|key| is_identifier(key)))) {
                Some((_, Some(name))) => write!(f, "{name}: ")?,
                Some((key, None)) => write!(f, "{}: ", Indented(key, 0))?,
                None => {}
            }
            write!(f, "{}{}", Indented(value, indent + 2), if on_one_line { "" } else { "," })?;
            is_empty = false;
        }
        if !on_one_line && !is_empty {
            write!(f, "\n{:indent$}", "")?;
        }
        f.write_char(close)
    }
}

fn is_identifier(key: &str) -> bool {
    key.starts_with(|first: char| !first.is_ascii_digit())
        && key.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '$'))
}

fn quote(text: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => character.escape_default().fmt(f)?,
            _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character))?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}
