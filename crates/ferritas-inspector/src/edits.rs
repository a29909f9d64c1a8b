//! The inspector's own edits, each with the opposite edit that takes it back.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::limits::{EDITS, push_bounded};
use crate::value::Revision;

#[derive(Default)]
pub struct Edits {
    /// Oldest first.
    done: VecDeque<Edit>,
    last_number: u64,
}

struct Edit {
    number: u64,
    /// Completes "undo …".
    label: String,
    undo: Undo,
}

pub enum Undo {
    Entity { context: &'static str, entity: u64, inverse: Inverse },
    State { field: &'static str, revision: Revision },
}

/// A component by its lookup index, with its JSON if it has any.
pub type Saved = (usize, Option<String>);

/// The opposite of an edit.
pub enum Inverse {
    Destroy,
    Rebuild { name: String, components: Vec<Saved> },
    Rename(String),
    Add(Saved),
    Remove(usize),
    Revise(usize, Revision),
}

impl Edits {
    pub fn push(&mut self, label: String, undo: Undo) {
        self.last_number += 1;
        push_bounded(&mut self.done, Edit { number: self.last_number, label, undo }, EDITS);
    }

    pub fn latest(&self) -> Value {
        self.done.back().map_or(Value::Null, |edit| json!({ "edit": edit.number, "label": edit.label }))
    }

    /// By its number, so that a page which is behind cannot undo an edit that it has not shown.
    pub fn take_latest(&mut self, number: u64) -> Option<(String, Undo)> {
        self.done.back().filter(|edit| edit.number == number)?;
        self.done.pop_back().map(|edit| (edit.label, edit.undo))
    }

    /// The earlier edits of a destroyed entity are undone on the one that takes its place.
    pub fn redirect(&mut self, home: &str, old: u64, new: u64) {
        for edit in &mut self.done {
            if let Undo::Entity { context, entity, .. } = &mut edit.undo
                && (*context, *entity) == (home, old)
            {
                *entity = new;
            }
        }
    }
}
