//! A tree of objects, lists and values, as JSON5 has them. It knows nothing of prefabs.

mod capture;
mod import;
mod mismatch;
mod parse;
mod print;
mod read;
mod unread;

pub(super) use capture::capture;
pub(super) use parse::parse;
pub(super) use print::print;
pub(super) use read::{Handles, Reading};
pub(super) use unread::refuse_unread_fields;

use super::error::Position;
use super::limits::NESTING;
use super::{Error, ErrorKind};
use crate::schema::RawEntity;
use crate::util::prelude::*;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) at: Position,
    pub(super) value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Null,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    /// These two are boxed, to keep the other values small.
    WideUnsigned(Box<u128>),
    WideNegative(Box<i128>),
    Float(f64),
    Text(Box<str>),
    /// An entity of the prefab's kind of context. Only [`capture`] makes these.
    Handle(RawEntity),
    List(Box<[Node]>),
    /// Each key is text or a handle.
    Object(Box<[(Node, Node)]>),
}

impl Value {
    fn unsigned(number: u128) -> Self {
        number.try_into().map_or_else(|_| Self::WideUnsigned(number.into()), Self::Unsigned)
    }

    fn signed(number: i128) -> Self {
        match number.try_into() {
            Ok(number) => Self::unsigned(number),
            Err(_) => number.try_into().map_or_else(|_| Self::WideNegative(number.into()), Self::Negative),
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { at: Position::default(), value }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Value::Text(text.into()).into()
    }
}

/// Where the values stand makes no difference.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Node {
    pub(super) fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub(super) fn entries(&self) -> Option<&[(Self, Self)]> {
        if let Value::Object(entries) = &self.value { Some(entries) } else { None }
    }

    /// Calls `each` with this node and with all that it holds, keys too.
    pub(super) fn visit(&self, each: &mut dyn FnMut(&Self)) {
        each(self);
        match &self.value {
            Value::List(items) => items.iter().for_each(|item| item.visit(each)),
            Value::Object(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(|node| node.visit(each))
            }
            _ => {}
        }
    }

    /// Puts what `spell` returns in the place of each handle.
    pub(super) fn replace_handles(&mut self, spell: &mut dyn FnMut(RawEntity) -> Value) {
        match &mut self.value {
            Value::Handle(handle) => self.value = spell(*handle),
            Value::List(items) => items.iter_mut().for_each(|item| item.replace_handles(spell)),
            Value::Object(entries) => {
                entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|node| node.replace_handles(spell));
            }
            _ => {}
        }
    }

    /// About how many bytes the value takes once it is read.
    pub(super) fn size(&self) -> usize {
        let mut size = 0;
        self.visit(&mut |node| size += 8 + node.text().map_or(0, str::len));
        size
    }

    /// How many objects and lists are within each other.
    pub(super) fn nesting(&self) -> usize {
        match &self.value {
            Value::List(items) => 1 + items.iter().map(Self::nesting).max().unwrap_or(0),
            Value::Object(entries) => 1 + entries.iter().map(|(_, value)| value.nesting()).max().unwrap_or(0),
            _ => 0,
        }
    }
}

/// Refuses a key that is there twice, since one of its values would be lost.
fn check_keys(entries: &[(Node, Node)]) -> Result<(), Error> {
    let mut seen = HashSet::with_capacity_and_hasher(entries.len(), Default::default());
    match entries.iter().find(|(key, _)| !seen.insert(key.text())) {
        Some((key, _)) => {
            let reason = format!("the key `{}` is there twice. Remove or rename one.", key.text().unwrap_or_default());
            Err(Error::new(ErrorKind::Syntax, reason).at(key.at))
        }
        None => Ok(()),
    }
}

pub(super) fn too_deep() -> Error {
    Error::new(ErrorKind::TooLarge, format_args!("objects and lists are nested more than {NESTING} levels deep."))
}

/// A number or a bool as the text that it is in a key.
fn as_key(node: Node) -> Option<Node> {
    match node.value {
        Value::Text(_) | Value::Handle(_) => Some(node),
        Value::Null | Value::List(_) | Value::Object(_) => None,
        _ => Some(print(&node).as_str().into()),
    }
}
