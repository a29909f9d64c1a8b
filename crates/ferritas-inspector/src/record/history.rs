//! The recent changes of chosen entities.

use std::collections::VecDeque;

use ferritas::{Context, Entity, Schema, Subscription};
use serde_json::{Value, json};

use super::change::Change;
use super::life::{Ending, Subscriptions};
use crate::limits::{CHANGES_OF_A_HISTORY, push_bounded};
use crate::roster::Roster;

/// Whose history it is.
#[derive(serde::Serialize)]
pub struct Subject {
    pub context: &'static str,
    pub entity: Entity<()>,
    name: Option<String>,
}

pub struct History {
    pub subject: Subject,
    changes: VecDeque<Change>,
    dropped_changes: u64,
    subscriptions: Subscriptions,
    ending: Option<Ending>,
}

impl Subject {
    pub fn is<C: Schema>(&self, entity: Entity<C>) -> bool {
        (self.context, self.entity.to_bits()) == (C::NAME, entity.to_bits())
    }
}

impl History {
    pub fn new<C: Schema>(context: &Context<C>, entity: Entity<C>, subscriptions: Subscriptions) -> Self {
        let subject = Subject {
            context: C::NAME,
            entity: Entity::from_bits(entity.to_bits()).expect("the bits are those of a handle"),
            name: context.name_of(entity).map(str::to_owned),
        };
        Self { subject, changes: VecDeque::new(), dropped_changes: 0, subscriptions, ending: None }
    }

    /// False once it has ended or the entity is gone, which leaves it to be read.
    pub fn is_live(&self) -> bool {
        self.subscriptions.0.iter().any(Subscription::is_active)
    }

    pub fn end(&mut self, ending: Ending) {
        if self.is_live() {
            (self.subscriptions, self.ending) = (Subscriptions::default(), Some(ending));
        }
    }

    pub fn resume(&mut self, frame: u64, subscriptions: Subscriptions) {
        if !self.is_live() {
            self.push(Change::gap(frame));
        }
        (self.subscriptions, self.ending) = (subscriptions, None);
    }

    pub fn push(&mut self, change: Change) {
        self.dropped_changes += u64::from(push_bounded(&mut self.changes, change, CHANGES_OF_A_HISTORY).is_some());
    }

    pub fn to_json(&self, roster: &Roster) -> Value {
        let mut answer = self.summary();
        answer["changes"] = self.changes.iter().rev().map(|change| change.to_json(roster)).collect();
        answer
    }

    pub fn summary(&self) -> Value {
        json!({
            "subject": self.subject,
            "live": self.is_live(),
            "kept": self.changes.len(),
            "dropped": self.dropped_changes,
            "ending": self.ending,
        })
    }
}
