//! What handles are called in a trace, and the events of the current command.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use ferritas::prelude::*;

use crate::components::Trace;

/// A dead handle no longer has a creation index, so each is written down while it lives.
#[derive(Default)]
pub struct Transcript {
    indices: HashMap<Entity<Trace>, u64>,
    handles: HashMap<u64, Entity<Trace>>,
    pub events: Vec<String>,
}

/// The transcript, as handlers and systems share it.
#[derive(Clone, Default)]
pub struct Names(Arc<Mutex<Transcript>>);

impl Names {
    pub fn transcript(&self) -> MutexGuard<'_, Transcript> {
        self.0.lock().expect("nothing panics while it holds the transcript")
    }

    pub fn record(&self, event: String) {
        self.transcript().events.push(event);
    }

    pub fn of(&self, context: &Context<Trace>, entity: Entity<Trace>) -> String {
        let mut transcript = self.transcript();
        if let Some(index) = context.creation_index(entity) {
            transcript.indices.insert(entity, index);
            transcript.handles.insert(index, entity);
        }
        format!("e{}", transcript.indices[&entity])
    }

    pub fn entity(&self, context: &Context<Trace>, name: &str) -> Result<Entity<Trace>, String> {
        let index = numbered(name, 'e')?;
        let known = context.find_by_creation_index(index).or_else(|| self.transcript().handles.get(&index).copied());
        known.ok_or_else(|| format!("{name} has not been created"))
    }

    /// In the order given, with `!` on the destroyed.
    pub fn list(&self, context: &Context<Trace>, entities: impl IntoIterator<Item = Entity<Trace>>) -> String {
        let mark = |entity| if context.contains(entity) { "" } else { "!" };
        words(entities.into_iter().map(|entity| self.of(context, entity) + mark(entity)))
    }
}

pub fn words(words: impl Iterator<Item = String>) -> String {
    words.reduce(|list, word| list + " " + &word).unwrap_or_else(|| "-".to_owned())
}

/// The number in a name such as `g3`.
pub fn numbered(name: &str, letter: char) -> Result<u64, String> {
    let number = name.strip_prefix(letter).and_then(|number| number.parse().ok());
    number.ok_or_else(|| format!("expected `{letter}` and a number, found `{name}`"))
}

pub fn group(context: &Context<Trace>, name: &str) -> Result<Group<Trace>, String> {
    context.groups().nth(numbered(name, 'g')? as usize).ok_or_else(|| format!("{name} has not been created"))
}
