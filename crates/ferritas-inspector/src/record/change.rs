//! One recorded change.

use ferritas::{Context, Event, Matcher, On, Schema};
use serde_json::{Value, json};

use crate::limits::SUMMARY_BYTES;
use crate::roster::Roster;
use crate::value::show;

#[derive(Clone, Copy)]
pub enum Author {
    /// With the recorded batch that it was working on.
    System {
        system: u64,
        batch: Option<u64>,
    },
    Other(&'static str),
}

/// When a change was made, and by whom.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub frame: u64,
    pub author: Author,
}

pub struct Change {
    stamp: Stamp,
    verb: &'static str,
    component: Option<&'static str>,
    /// Before and after.
    values: Option<Box<[Option<String>; 2]>>,
}

impl Change {
    pub fn new<C: Schema>(stamp: Stamp, context: &Context<C>, on: On<C>, event: Event<'_, C>) -> Self {
        // An entity is in no group from the moment that its destruction begins.
        let dying = !context.members(&Matcher::all_of::<()>()).contains(event.entity());
        let verb = match (event.previous(), event.current()) {
            (None, None) if dying => "destroyed it",
            (_, None) if dying => "destroyed it, dropping",
            (None, None) => "created it",
            (Some(_), None) => "removed",
            (None, Some(_)) if matches!(on, On::Updated(_) | On::ComponentReplaced(_)) => "wrote",
            (None, Some(_)) => "added",
            (Some(_), Some(_)) => "replaced",
        };
        Self { stamp, verb, component: event.component().map(|info| info.name()), values: None }
    }

    /// Stands where a recording goes on after a break.
    pub fn gap(frame: u64) -> Self {
        let stamp = Stamp { frame, author: Author::Other("the inspector") };
        Self { stamp, verb: "began to record again, after a gap", component: None, values: None }
    }

    pub fn with_values<C>(self, event: Event<'_, C>) -> Self {
        let values = [event.previous(), event.current()].map(|value| value.map(|value| show(value, SUMMARY_BYTES)));
        Self { values: Some(Box::new(values)), ..self }
    }

    pub fn to_json(&self, roster: &Roster) -> Value {
        let author = match self.stamp.author {
            Author::System { system, batch } => {
                let name = roster.path(system).unwrap_or("a system that has been removed");
                json!({ "name": name, "system": system, "batch": batch })
            }
            Author::Other(name) => json!({ "name": name, "system": null, "batch": null }),
        };
        let [before, after] = self.values.as_deref().unwrap_or(&[None, None]);
        json!({
            "frame": self.stamp.frame,
            "author": author,
            "verb": self.verb,
            "component": self.component,
            "before": before,
            "after": after,
        })
    }
}
