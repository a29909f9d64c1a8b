//! What components and state fields have in common.

use std::any::Any;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ferritas::ComponentRef;
use ferritas::inspect::StateRef;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::capped::capped;
use super::handles::Homes;
use super::{fields, json, typed};
use crate::limits::{FIELDS, VALUE_BYTES};

#[derive(Clone, Copy)]
pub enum Editable<'a> {
    Component(ComponentRef<'a>),
    State(StateRef<'a>),
}

impl Serialize for Editable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Component(value) => value.serialize(serializer),
            Self::State(value) => value.serialize(serializer),
        }
    }
}

impl Editable<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Component(value) => value.info().name(),
            Self::State(value) => value.name(),
        }
    }

    /// `None` if it has no serde, or is too large.
    pub fn json(self) -> Option<String> {
        json::write(&self)
    }

    /// Reads another value of the same type.
    pub fn read(self, json: &str) -> Result<Box<dyn Any>, String> {
        match self {
            Self::Component(value) => json::from_json(value.info(), json),
            Self::State(value) => json::read(json, |reader| value.deserialize(reader)),
        }
    }

    /// Looks at a value that [`read`](Self::read) has returned.
    pub fn view(self, other: &dyn Any) -> Editable<'_> {
        let view = match self {
            Self::Component(value) => value.info().view(other).map(Editable::Component),
            Self::State(value) => value.view(other).map(Editable::State),
        };
        view.expect("a type reads only its own values")
    }

    pub fn describe(self, homes: &Homes) -> Value {
        let (text, json) = match self {
            Self::Component(value) => (show(value, VALUE_BYTES), self.json().filter(|_| !value.info().is_flag())),
            Self::State(value) if value.is_serializable() => (json::summary(&self, VALUE_BYTES), self.json()),
            Self::State(_) => (String::new(), None),
        };
        let mut described = json!({ "name": self.name(), "text": text, "json": json, "fields": [] });
        if let Some(json) = json {
            described["fields"] = self.fields(&json, homes);
            described["resets"] = self.resets(&json, &text).into();
        }
        described
    }

    fn fields(self, json: &str, homes: &Homes) -> Value {
        let handles = homes.handles(&self, json);
        let field = |(path, json): (Vec<String>, &str)| json!({ "path": path, "json": json, "text": typed::text(json), "home": handles.home_of(json) });
        fields::leaves(json, FIELDS).into_iter().flatten().map(field).collect()
    }

    /// Whether the way through serde, which every edit takes, changes the value. Only `Debug` can tell.
    fn resets(self, json: &str, text: &str) -> Option<bool> {
        let Self::Component(value) = self else { return None };
        let info = Some(value.info()).filter(|info| info.is_debug())?;
        let copy = catch_unwind(AssertUnwindSafe(|| self.read(json))).ok()?.ok()?;
        let copy = show(info.view(&*copy)?, VALUE_BYTES);
        // A hash map prints in any order.
        Some(copy != text && sorted_words(&copy) != sorted_words(text))
    }
}

fn sorted_words(text: &str) -> Vec<&str> {
    let mut words: Vec<_> = text.split([' ', ',', '{', '}', '[', ']']).collect();
    words.sort_unstable();
    words
}

/// The value in words, or nothing for a flag or a type with neither `Debug` nor serde.
pub fn show(value: ComponentRef<'_>, limit: usize) -> String {
    let info = value.info();
    match () {
        () if info.is_flag() => String::new(),
        () if info.is_debug() => {
            capped(limit, |out| write!(out, "{value:?}").is_ok()).unwrap_or_else(|start| start + "…")
        }
        () if info.is_serializable() => json::summary(&value, limit),
        () => String::new(),
    }
}
