//! Which strings of a value are entity handles, by their type and not by their text.
//!
//! A handle serializes through `collect_str`, and in the alternate form it prints the name of its type.

use std::any::type_name;

use ferritas::{Context, Contexts, Entity, Includes, Schema, Visitor};
use serde::Serialize;

use super::walk::each_string;

/// For each context of the game, the type name of its handles and its own name.
pub struct Homes(Vec<(&'static str, &'static str)>);

impl<W> Visitor<W> for Homes {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        self.0.push((type_name::<Entity<C>>(), C::NAME));
    }
}

impl Homes {
    pub fn of<W: Contexts>() -> Self {
        let mut homes = Self(Vec::new());
        W::visit(&mut homes);
        homes
    }

    /// `json` is that of `value`.
    pub fn handles<'a>(&self, value: &impl Serialize, json: &'a str) -> Handles<'a> {
        let (mut homes, written) = (Vec::new(), string_values(json));
        let walked = each_string(value, |source| {
            let kind = source.map(|source| format!("{source:#}"));
            homes.push(self.0.iter().find(|home| Some(home.0) == kind.as_deref()).map(|home| home.1));
        });
        if walked.is_err() || written.len() != homes.len() {
            return Handles(Vec::new());
        }
        Handles(written.into_iter().zip(homes).filter_map(|(part, home)| Some((part, home?))).collect())
    }
}

/// Parts of one JSON text, each with the name of its context.
pub struct Handles<'a>(Vec<(&'a str, &'static str)>);

impl Handles<'_> {
    /// `part` is a slice of the same text.
    pub fn home_of(&self, part: &str) -> Option<&'static str> {
        self.0.iter().find(|handle| std::ptr::eq(handle.0, part)).map(|handle| handle.1)
    }

    /// `part`, a slice of the same text, with each handle as `Debug` prints it.
    pub fn with_homes(&self, part: &str) -> String {
        let (mut text, mut rest) = (String::new(), part);
        let first = self.0.partition_point(|handle| handle.0.as_ptr() < part.as_ptr());
        let inside = self.0[first..].iter().take_while(|handle| handle.0.as_ptr() < part.as_bytes().as_ptr_range().end);
        for (handle, home) in inside {
            let (before, after) = rest.split_at(handle.as_ptr().addr() - rest.as_ptr().addr());
            text.extend([before, home, "#", handle.trim_matches('"')]);
            rest = &after[handle.len()..];
        }
        text + rest
    }
}

/// The strings that are not keys, in order and with their quotes.
fn string_values(json: &str) -> Vec<&str> {
    let (mut strings, mut start, mut bytes) = (Vec::new(), None, json.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (byte, start) {
            (b'\\', _) => _ = bytes.next(),
            (b'"', None) => start = Some(at),
            (b'"', Some(first)) => {
                strings.extend((!json[at + 1..].starts_with(':')).then(|| &json[first..=at]));
                start = None;
            }
            _ => {}
        }
    }
    strings
}
