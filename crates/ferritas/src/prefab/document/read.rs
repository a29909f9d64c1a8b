//! Reading a component from a tree, on top of the value that it inherits.

use core::any::Any;
use core::cell::{Cell, RefCell};
use core::ptr;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, Error as _, IntoDeserializer};
use serde::de::{VariantAccess, Visitor};

use super::mismatch::{Mismatch, no_field};
use super::{Node, Position, Value};
use crate::encoding::MapHandles;
use crate::prefab::{Error, ErrorKind};
use crate::schema::{ComponentInfo, Entity, RawEntity};
use crate::util::prelude::*;

/// Says which entities a value means.
pub(in crate::prefab) trait Handles {
    /// For a handle that was [captured](super::capture).
    fn captured(&self, handle: RawEntity) -> RawEntity;

    /// For the text `@path`, or why it names no part.
    fn named(&self, path: &str) -> Result<RawEntity, String>;
}

/// One attempt to read a component.
pub(in crate::prefab) struct Reading<'a> {
    handles: &'a dyn Handles,
    /// The name of the type `Entity<C>`.
    handle_type: &'a str,
    /// Whether `@path` means a part also where serde does not say what type it wants.
    guesses: Cell<bool>,
    /// Whether that would have made a difference.
    could_guess: Cell<bool>,
    /// Whether serde took an object without saying which fields it knows.
    hid_fields: Cell<bool>,
    /// A value that is to be read as one that no type takes.
    pub(super) spoilt: Cell<Option<&'a Node>>,
    /// Errors pass through the component's own code as text alone, so the rest is kept here.
    failure: Cell<Option<(ErrorKind, Position)>>,
    /// The guesses that named no part, each with its text.
    unknown_parts: RefCell<Vec<(String, Error)>>,
    /// Where the last text stands, and the handles that were not typed as such.
    last_text: Cell<Position>,
    handed_out: RefCell<HashSet<RawEntity>>,
}

impl<'a> Reading<'a> {
    pub(in crate::prefab) fn new(handles: &'a dyn Handles, handle_type: &'a str) -> Self {
        let (guesses, could_guess, hid_fields, spoilt, failure, unknown_parts, last_text, handed_out) =
            Default::default();
        Self {
            handles,
            handle_type,
            guesses,
            could_guess,
            hid_fields,
            spoilt,
            failure,
            unknown_parts,
            last_text,
            handed_out,
        }
    }

    /// Reads `node`, taking the fields that it leaves out from `base`.
    pub(in crate::prefab) fn read(
        &self,
        info: &ComponentInfo,
        node: &Node,
        base: Option<&Node>,
    ) -> Result<Box<dyn Any>, Error> {
        self.read_source(info, Source { node, base, is_captured: false, reading: self })
    }

    /// Reads what [`capture`](super::capture) has made.
    pub(in crate::prefab) fn read_captured(&self, info: &ComponentInfo, node: &Node) -> Result<Box<dyn Any>, Error> {
        self.read_source(info, Source { node, base: None, is_captured: true, reading: self })
    }

    fn read_source(&self, info: &ComponentInfo, source: Source<'_, 'a>) -> Result<Box<dyn Any>, Error> {
        let attempt = || {
            self.failure.take();
            info.read(
                source,
                Some::<MapHandles<'_>>(&|kind, text| self.handle(kind, text)).filter(|_| !source.is_captured),
            )
        };
        // In an untagged enum or a flattened struct, only failing shows that text was meant as a handle.
        let outcome = attempt().or_else(|mismatch| {
            if self.could_guess.get() && !self.guesses.replace(true) { attempt() } else { Err(mismatch) }
        });
        outcome.map_err(|Mismatch(reason)| {
            let (kind, at) = self.failure.take().unwrap_or((ErrorKind::InvalidValue, source.node.at));
            let reason = if reason.ends_with(['.', '?']) { reason } else { reason + "." };
            let unknown_part = self
                .unknown_parts
                .take()
                .into_iter()
                .find(|(text, _)| reason.contains(&format!("{text:?} is not an entity")));
            unknown_part.map_or_else(|| Error::new(kind, reason).at(at), |(_, error)| error).about(info.name())
        })
    }

    /// What the text of a handle of the type `kind` stands for.
    fn handle(&self, kind: &str, text: &str) -> Result<String, String> {
        let is_known =
            |handle: Entity<()>| handle == Entity::DANGLING || self.handed_out.borrow().contains(&handle.raw);
        let named = match text.strip_prefix('@') {
            _ if kind != self.handle_type || text.parse().is_ok_and(is_known) => return Ok(text.into()),
            Some(path) => self.handles.named(path),
            None => {
                Err(format!("`{text}` is not a part of the prefab. Write `@` for its root, or `@name` for a child."))
            }
        };
        named
            .map(|handle| handle.typed::<()>().to_string())
            .inspect_err(|_| self.note(ErrorKind::UnknownPart, self.last_text.get()))
    }

    /// Whether serde may have skipped a misspelt field.
    pub(in crate::prefab) fn has_hidden_fields(&self) -> bool {
        self.hid_fields.get()
    }

    /// The first failure is the innermost. An inherited value has no position, and leaves it to the one around it.
    fn note(&self, kind: ErrorKind, at: Position) {
        match self.failure.get() {
            Some((_, earlier)) if earlier.is_known() => {}
            earlier => self.failure.set(Some((earlier.map_or(kind, |(kind, _)| kind), at))),
        }
    }
}

#[derive(Clone, Copy)]
struct Source<'a, 'r> {
    node: &'a Node,
    base: Option<&'a Node>,
    /// Whether the component's own `Serialize` made the node, so that it has no misspelt field and names no part.
    is_captured: bool,
    reading: &'a Reading<'r>,
}

type Read<'de, V> = Result<<V as Visitor<'de>>::Value, Mismatch>;
type Name = &'static str;

/// Whether the object is one of the escapes, such as `$float`, which stand for a single value.
fn is_escape(entries: &[(Node, Node)]) -> bool {
    matches!(entries, [(key, _)] if key.text().is_some_and(|key| key.starts_with('$')))
}

impl<'a> Source<'a, '_> {
    fn of(self, node: &'a Node, base: Option<&'a Node>) -> Self {
        Self { node, base, ..self }
    }

    fn located<T>(self, outcome: Result<T, Mismatch>) -> Result<T, Mismatch> {
        outcome.inspect_err(|_| self.reading.note(ErrorKind::InvalidValue, self.node.at))
    }

    fn refuse(self, kind: ErrorKind, reason: String) -> Mismatch {
        self.reading.note(kind, self.node.at);
        Mismatch(reason)
    }

    /// The entries of the base, each under the one that overrides it, and then the new ones.
    ///
    /// Where the type is not known, a new key may mean another variant. Then nothing is inherited.
    fn merged(self, entries: &'a [(Node, Node)], is_typed: bool) -> Vec<(Self, Self)> {
        let own = |(key, value): &'a (Node, Node), base| (self.of(key, None), self.of(value, base));
        let base = self.base.and_then(Node::entries).filter(|base| !is_escape(base) && !is_escape(entries));
        let Some(base) = base else { return entries.iter().map(|entry| own(entry, None)).collect() };
        let mut new: HashMap<&str, _> = entries.iter().filter_map(|entry| Some((entry.0.text()?, entry))).collect();
        let inherited = base.iter().map(|entry| match entry.0.text().and_then(|key| new.remove(key)) {
            Some(overriding) => own(overriding, Some(&entry.1)),
            None => (
                Self { is_captured: true, ..self.of(&entry.0, None) },
                Self { is_captured: true, ..self.of(&entry.1, None) },
            ),
        });
        let mut merged: Vec<_> = inherited.collect();
        if !is_typed && !new.is_empty() {
            return self.of(self.node, None).merged(entries, false);
        }
        let is_new = |entry: &&(Node, Node)| entry.0.text().is_some_and(|key| new.contains_key(key));
        merged.extend(entries.iter().filter(is_new).map(|entry| own(entry, None)));
        merged
    }

    fn visit<'de, V: Visitor<'de>>(self, visitor: V, is_typed: bool) -> Read<'de, V> {
        if self.reading.spoilt.get().is_some_and(|spoilt| ptr::eq(spoilt, self.node)) {
            return visitor.visit_bytes(&[0xff]);
        }
        self.located(match &self.node.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Unsigned(number) => visitor.visit_u64(*number),
            Value::Negative(number) => visitor.visit_i64(*number),
            Value::WideUnsigned(number) => visitor.visit_u128(**number),
            Value::WideNegative(number) => visitor.visit_i128(**number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Text(text) => match self.guess(text, is_typed) {
                Some(handle) => self.visit_handle(handle, visitor),
                None => {
                    self.reading.last_text.set(self.node.at);
                    visitor.visit_str(text)
                }
            },
            Value::Handle(handle) => self.visit_handle(self.reading.handles.captured(*handle), visitor),
            Value::List(items) => {
                SeqDeserializer::new(items.iter().map(|item| self.of(item, None))).deserialize_any(visitor)
            }
            Value::Object(entries) => {
                MapDeserializer::new(self.merged(entries, is_typed).into_iter()).deserialize_any(visitor)
            }
        })
    }

    fn guess(self, text: &str, is_typed: bool) -> Option<RawEntity> {
        let path = text.strip_prefix('@').filter(|_| !is_typed && !self.is_captured)?;
        self.reading.could_guess.set(true);
        let named = self.reading.guesses.get().then(|| self.reading.handles.named(path))?;
        let error = |reason| (text.into(), Error::new(ErrorKind::UnknownPart, reason).at(self.node.at));
        named.map_err(|reason| self.reading.unknown_parts.borrow_mut().push(error(reason))).ok()
    }

    fn visit_handle<'de, V: Visitor<'de>>(self, handle: RawEntity, visitor: V) -> Read<'de, V> {
        self.reading.handed_out.borrow_mut().insert(handle);
        visitor.visit_str(&handle.typed::<()>().to_string())
    }
}

impl<'de> IntoDeserializer<'de, Mismatch> for Source<'_, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! typed {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Read<'de, V> {
            self.visit(visitor, true)
        }
    )*};
}

impl<'de> Deserializer<'de> for Source<'_, '_> {
    type Error = Mismatch;

    typed! {
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128() deserialize_f32()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128() deserialize_f64()
        deserialize_bool() deserialize_char() deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_unit_struct(Name) deserialize_identifier() deserialize_ignored_any()
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(Name, usize)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.reading.hid_fields.update(|hid| hid || self.node.entries().is_some());
        self.visit(visitor, false)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.reading.hid_fields.set(true);
        self.visit(visitor, true)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.located(if self.node.value == Value::Null { visitor.visit_none() } else { visitor.visit_some(self) })
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Read<'de, V> {
        self.located(visitor.visit_newtype_struct(self))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: Name, fields: &'static [Name], visitor: V) -> Read<'de, V> {
        // Serde would skip a field that it does not know.
        for (key, _) in self.node.entries().unwrap_or_default() {
            if let Some(name) = key.text().filter(|name| !fields.contains(name) && !self.is_captured) {
                return Err(self.of(key, None).refuse(ErrorKind::UnknownField, no_field(name, fields.iter().copied())));
            }
        }
        self.visit(visitor, true)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: Name, _: &'static [Name], visitor: V) -> Read<'de, V> {
        let (name, content) = match &self.node.value {
            Value::Text(_) => (self, None),
            Value::Object(entries) if entries.len() == 1 => {
                let (name, content) = &entries[0];
                let base = self.base.and_then(|base| base.entries()?.first().filter(|(base, _)| base == name));
                (self.of(name, None), Some(self.of(content, base.map(|(_, content)| content))))
            }
            _ => return self.located(Err(Mismatch::custom("expected a variant, as `\"Name\"` or `{ Name: … }`."))),
        };
        self.located(visitor.visit_enum(Variant { name, content }))
    }
}

struct Variant<'a, 'r> {
    name: Source<'a, 'r>,
    content: Option<Source<'a, 'r>>,
}

impl<'a, 'r> Variant<'a, 'r> {
    fn content(self) -> Result<Source<'a, 'r>, Mismatch> {
        let name = self.name.node.text().unwrap_or_default();
        self.content.ok_or_else(|| Mismatch(format!("the variant `{name}` has data. Write `{{ {name}: … }}`.")))
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, '_> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self), Mismatch> {
        Ok((seed.deserialize(self.name)?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, '_> {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<(), Mismatch> {
        self.content.map_or(Ok(()), de::Deserialize::deserialize)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Mismatch> {
        seed.deserialize(self.content()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<'de, V> {
        self.content()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [Name], visitor: V) -> Read<'de, V> {
        self.content()?.deserialize_struct("", fields, visitor)
    }
}
