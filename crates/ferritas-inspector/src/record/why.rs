//! Why a reactive system ran.
//!
//! Handlers of the events that its collectors take note each entity's causes, and hand them to the batch
//! when it is drained.

use std::collections::{HashMap, VecDeque};

use ferritas::inspect::{BatchInfo, CollectorId, SystemId};
use ferritas::{Context, Contexts, Entity, Error, Includes, Schema, Visitor};
use serde_json::{Value, json};

use super::change::Change;
use super::{Log, Recorder, Subscriptions};
use crate::limits::{BATCHES, CAUSES, CAUSES_WITH_VALUES, ENTITIES_OF_A_BATCH, push_bounded};
use crate::request::Answer;
use crate::systems::Paths;

pub struct Why {
    system: SystemId,
    monitors: Vec<Monitor>,
    batches: VecDeque<Batch>,
}

struct Monitor {
    collector: CollectorId,
    context: &'static str,
    /// By the bits of each pending entity.
    pending: HashMap<u64, Causes>,
    /// The changes heard since the last batch.
    heard: usize,
    _subscriptions: Subscriptions,
}

/// The changes for which an entity is in one batch.
struct Causes {
    first: Change,
    last: Option<Change>,
    count: u64,
}

struct Batch {
    number: u64,
    frame: u64,
    context: &'static str,
    len: usize,
    /// The first few. One that was collected before the recording, or beyond its limit, has no causes.
    entities: Vec<(u64, Option<Causes>)>,
}

impl Monitor {
    fn note(&mut self, entity: u64, change: impl FnOnce(bool) -> Change) {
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

fn monitor(whys: &mut [Why], collector: CollectorId) -> Option<&mut Monitor> {
    whys.iter_mut().flat_map(|why| &mut why.monitors).find(|monitor| monitor.collector == collector)
}

impl Log {
    pub(super) fn note_batch(&mut self, batch: BatchInfo<'_>) {
        self.reacting = None;
        for why in &mut self.whys {
            let Some(monitor) = why.monitors.iter_mut().find(|monitor| monitor.collector == batch.collector()) else {
                continue;
            };
            let len = batch.entity_bits().len();
            if len > 0 {
                (self.last_batch, self.reacting) = (self.last_batch + 1, Some(why.system));
                let entities = batch.entity_bits().take(ENTITIES_OF_A_BATCH);
                let entities = entities.map(|entity| (entity, monitor.pending.remove(&entity))).collect();
                let batch =
                    Batch { number: self.last_batch, frame: self.frame, context: monitor.context, len, entities };
                push_bounded(&mut why.batches, batch, BATCHES);
            }
            monitor.forget();
        }
    }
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

struct Subscribe<'a, W> {
    recorder: &'a Recorder,
    world: &'a mut W,
    collectors: &'a [CollectorId],
    monitors: Vec<Result<Monitor, Error>>,
}

impl<W> Visitor<W> for Subscribe<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        let context = self.world.part_mut();
        for &collector in self.collectors {
            let found = context.inspect().collectors().find(|info| info.id() == collector);
            let Some(events) = found.map(|info| info.events()) else { continue };
            let subscribed = self.recorder.subscribe(context, events, move |log, debugger, context, on, event| {
                let stamp = log.stamp(debugger);
                let Some(monitor) = monitor(&mut log.whys, collector) else { return };
                monitor.note(event.entity().to_bits(), |with_values| {
                    let change = Change::new(stamp, context, on, event);
                    if with_values { change.with_values(event) } else { change }
                });
            });
            self.monitors.push(subscribed.map(|_subscriptions| Monitor {
                collector,
                context: C::NAME,
                pending: HashMap::new(),
                heard: 0,
                _subscriptions,
            }));
        }
    }
}

impl Recorder {
    pub fn records_why(&self, system: SystemId) -> bool {
        self.0.log().whys.iter().any(|why| why.system == system)
    }

    pub fn start_why<W: Contexts>(
        &self,
        world: &mut W,
        system: SystemId,
        collectors: &[CollectorId],
    ) -> Result<(), String> {
        if !self.records_why(system) {
            let mut subscribe = Subscribe { recorder: self, world, collectors, monitors: Vec::new() };
            W::visit(&mut subscribe);
            let monitors =
                subscribe.monitors.into_iter().collect::<Result<_, _>>().map_err(|error| error.to_string())?;
            self.0.log().whys.push(Why { system, monitors, batches: VecDeque::new() });
        }
        Ok(())
    }

    /// Ends the recording of one system, or of all.
    pub fn stop_why(&self, system: Option<u64>) {
        self.0.log().whys.retain(|why| system.is_some_and(|system| system != why.system.to_bits()));
    }

    /// The recent batches, newest first, or null if the system is not recorded.
    pub fn batches(&self, system: u64) -> Value {
        let log = self.0.log();
        let why = log.whys.iter().find(|why| why.system.to_bits() == system);
        why.map_or(Value::Null, |why| why.batches.iter().rev().map(Batch::heading).collect())
    }

    pub fn batch(&self, number: u64, paths: &Paths) -> Answer {
        let log = self.0.log();
        let batch = log.whys.iter().flat_map(|why| &why.batches).find(|batch| batch.number == number);
        let batch = batch.ok_or_else(|| {
            format!("that batch is gone: a system keeps its last {BATCHES}. Pause the game to look at leisure.")
        })?;
        let entities = batch.entities.iter().map(|(entity, causes)| {
            let changes = causes.iter().flat_map(|causes| [Some(&causes.first), causes.last.as_ref()]).flatten();
            json!({
                "handle": Entity::<()>::from_bits(*entity),
                "count": causes.as_ref().map_or(0, |causes| causes.count),
                "causes": changes.map(|change| change.to_json(paths)).collect::<Vec<_>>(),
            })
        });
        let mut answer = batch.heading();
        answer["entities"] = entities.collect();
        Ok(answer)
    }
}

impl Batch {
    fn heading(&self) -> Value {
        json!({ "batch": self.number, "frame": self.frame, "context": self.context, "size": self.len })
    }
}
