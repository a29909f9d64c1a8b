//! One recorded batch of a reactive system.

use std::collections::HashMap;

use ferritas::Entity;
use ferritas::inspect::BatchInfo;
use serde_json::{Value, json};

use super::change::Change;
use crate::limits::{CAUSES, ENTITIES_OF_A_BATCH, LINKED_ENTITIES_OF_A_BATCH};
use crate::roster::Roster;

/// The changes for which an entity is in one batch.
pub struct Causes {
    pub first: Change,
    pub last: Option<Change>,
    pub count: u64,
}

/// By the bits of each entity. One that was collected before the recording, or beyond its limit, has no causes.
type Members = HashMap<u64, Option<Causes>>;

pub struct Batch {
    pub number: u64,
    frame: u64,
    context: &'static str,
    len: usize,
    /// The first few, and then those that a recorded change links to.
    entities: Vec<(u64, Option<Causes>)>,
    /// Whether every such link finds its entity, if that was in the batch.
    has_all_linked: bool,
}

/// A system that is working on its latest recorded batch.
pub struct Reacting {
    pub system: u64,
    /// The members that the batch does not keep so far.
    pub others: Members,
}

impl Batch {
    /// Takes its causes out of `pending`, and also returns the members that it does not keep.
    pub fn new(
        number: u64,
        frame: u64,
        context: &'static str,
        batch: BatchInfo<'_>,
        pending: &mut HashMap<u64, Causes>,
    ) -> (Self, Members) {
        let len = batch.entity_bits().len();
        let mut members = batch.entity_bits().take(CAUSES).map(|entity| (entity, pending.remove(&entity)));
        let entities = members.by_ref().take(ENTITIES_OF_A_BATCH).collect();
        (Self { number, frame, context, len, entities, has_all_linked: len <= CAUSES }, members.collect())
    }

    pub fn link(&mut self, reacting: &mut Reacting, context: &str, entity: u64) {
        if context == self.context
            && let Some(member) = reacting.others.remove_entry(&entity)
        {
            if self.entities.len() < ENTITIES_OF_A_BATCH + LINKED_ENTITIES_OF_A_BATCH {
                self.entities.push(member);
            } else {
                self.has_all_linked = false;
            }
        }
    }

    pub fn heading(&self) -> Value {
        json!({ "batch": self.number, "frame": self.frame, "context": self.context, "size": self.len })
    }

    /// With its first entities, and `wanted` if that is kept.
    pub fn to_json(&self, wanted: Option<&str>, roster: &Roster) -> Value {
        let wanted = wanted.and_then(|text| text.parse().ok()).map(Entity::<()>::to_bits);
        let (first, linked) = self.entities.split_at(self.entities.len().min(ENTITIES_OF_A_BATCH));
        let shown = first.iter().chain(linked.iter().find(|member| Some(member.0) == wanted));
        let entities = shown.map(|(entity, causes)| {
            let count = causes.as_ref().map_or(0, |causes| causes.count);
            let changes = causes.iter().flat_map(|causes| [Some(&causes.first), causes.last.as_ref()]).flatten();
            let mut member = json!({ "handle": Entity::<()>::from_bits(*entity), "count": count });
            member["causes"] = changes.map(|change| change.to_json(roster)).collect();
            member
        });
        let mut answer = self.heading();
        answer["hasAllLinked"] = self.has_all_linked.into();
        answer["entities"] = entities.collect();
        answer
    }
}
