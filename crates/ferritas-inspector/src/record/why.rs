//! Why a reactive system ran.
//!
//! Handlers of the events that its collectors take note each entity's causes, and hand them to the batch
//! when it is drained.

use std::collections::{HashMap, VecDeque};

use ferritas::inspect::{BatchInfo, CollectorId};
use ferritas::{Context, Contexts, Includes, Schema, Visitor};
use serde_json::{Value, json};

use super::batch::{Batch, Causes, Reacting};
use super::change::Change;
use super::life::{Ending, Subscriptions};
use crate::limits::{BATCHES, CAUSES, CAUSES_WITH_VALUES, push_bounded};

pub struct Why {
    pub system: u64,
    /// Kept for when the system has been removed.
    path: String,
    monitors: Vec<Monitor>,
    pub batches: VecDeque<Batch>,
    dropped_batches: u64,
    ending: Option<Ending>,
}

impl Why {
    pub fn new(system: u64, path: String, monitors: Vec<Monitor>) -> Self {
        Self { system, path, monitors, batches: VecDeque::new(), dropped_batches: 0, ending: None }
    }

    pub fn is_live(&self) -> bool {
        self.ending.is_none()
    }

    pub fn end(&mut self, ending: Ending) {
        self.monitors.clear();
        self.ending.get_or_insert(ending);
    }

    pub fn resume(&mut self, monitors: Vec<Monitor>) {
        (self.monitors, self.ending) = (monitors, None);
    }

    /// Keeps the batch under this number, unless it is empty or another system's.
    pub fn note_batch(&mut self, number: u64, frame: u64, batch: BatchInfo<'_>) -> Option<Reacting> {
        let monitor = self.monitors.iter_mut().find(|monitor| monitor.collector == batch.collector())?;
        let is_empty = batch.entity_bits().len() == 0;
        let noted = (!is_empty).then(|| Batch::new(number, frame, monitor.context, batch, &mut monitor.pending));
        monitor.forget();
        let (batch, others) = noted?;
        self.dropped_batches += u64::from(push_bounded(&mut self.batches, batch, BATCHES).is_some());
        Some(Reacting { system: self.system, others })
    }

    pub fn summary(&self) -> Value {
        json!({
            "system": self.system,
            "name": self.path,
            "kept": self.batches.len(),
            "dropped": self.dropped_batches,
            "ending": self.ending,
        })
    }
}

pub struct Monitor {
    collector: CollectorId,
    context: &'static str,
    /// By the bits of each pending entity.
    pending: HashMap<u64, Causes>,
    /// The changes heard since the last batch.
    heard: usize,
    _subscriptions: Subscriptions,
}

impl Monitor {
    pub fn new(collector: CollectorId, context: &'static str, subscriptions: Subscriptions) -> Self {
        Self { collector, context, pending: HashMap::new(), heard: 0, _subscriptions: subscriptions }
    }

    pub fn note(&mut self, entity: u64, change: impl FnOnce(bool) -> Change) {
        self.heard = self.heard.saturating_add(1);
        let with_values = self.heard <= CAUSES_WITH_VALUES;
        if let Some(causes) = self.pending.get_mut(&entity) {
            causes.last = Some(change(with_values));
            causes.count += 1;
        } else if self.pending.len() < CAUSES {
            self.pending.insert(entity, Causes { first: change(with_values), last: None, count: 1 });
        }
    }

    fn forget(&mut self) {
        self.pending.clear();
        self.heard = 0;
    }
}

pub fn monitor(whys: &mut [Why], collector: CollectorId) -> Option<&mut Monitor> {
    whys.iter_mut().flat_map(|why| &mut why.monitors).find(|monitor| monitor.collector == collector)
}

/// A restore can empty a collector without a batch.
pub fn forget_stale_causes<W: Contexts>(whys: &mut [Why], world: &W) {
    struct Stale<'a, W>(&'a mut [Why], &'a W);

    impl<W> Visitor<W> for Stale<'_, W> {
        fn context<C: Schema>(&mut self, _: &'static str)
        where
            W: Includes<Context<C>>,
        {
            for collector in self.1.part().inspect().collectors().filter(|collector| collector.pending_len() == 0) {
                monitor(self.0, collector.id()).into_iter().for_each(Monitor::forget);
            }
        }
    }

    if !whys.is_empty() {
        W::visit(&mut Stale(whys, world));
    }
}
