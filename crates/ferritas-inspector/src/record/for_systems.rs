//! Starting, ending and reading the recordings of systems.

use ferritas::inspect::CollectorId;
use ferritas::{Context, Contexts, Error, Includes, Schema, Visitor};
use serde_json::Value;

use super::batch::Batch;
use super::change::Change;
use super::life::{Ending, SWITCHED_OFF};
use super::recorder::Recorder;
use super::why::{Monitor, Why, monitor};
use crate::limits::BATCHES;
use crate::request::Answer;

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
                let stamp = log.stamp(debugger, C::NAME, event.entity().to_bits());
                let Some(monitor) = monitor(&mut log.whys, collector) else { return };
                monitor.note(event.entity().to_bits(), |with_values| {
                    let change = Change::new(stamp, context, on, event);
                    if with_values { change.with_values(event) } else { change }
                });
            });
            self.monitors.push(subscribed.map(|subscriptions| Monitor::new(collector, C::NAME, subscriptions)));
        }
    }
}

impl Recorder {
    pub fn records_why(&self, system: u64) -> bool {
        self.log().whys.iter().any(|why| why.system == system && why.is_live())
    }

    /// Goes on with an earlier recording of the system, if there is one.
    pub fn start_why<W: Contexts>(&self, world: &mut W, system: u64, collectors: &[CollectorId]) -> Result<(), String> {
        if self.records_why(system) {
            return Ok(());
        }
        let mut subscribe = Subscribe { recorder: self, world, collectors, monitors: Vec::new() };
        W::visit(&mut subscribe);
        let monitors = subscribe.monitors.into_iter().collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        let log = &mut *self.log();
        if let Some(why) = log.whys.iter_mut().find(|why| why.system == system) {
            why.resume(monitors);
        } else {
            let path = log.roster.path(system).unwrap_or_default().to_owned();
            log.whys.push(Why::new(system, path, monitors));
        }
        Ok(())
    }

    /// Ends the recording of one system, or of all.
    pub fn stop_why(&self, system: Option<u64>) {
        let log = &mut *self.log();
        for why in log.whys.iter_mut().filter(|why| system.is_none_or(|system| system == why.system)) {
            why.end(Ending { frame: log.frame, reason: SWITCHED_OFF });
        }
    }

    pub fn forget_why(&self, system: u64) {
        self.log().whys.retain(|why| why.system != system);
    }

    /// The recent batches, newest first, or null if there is no recording of the system.
    pub fn batches(&self, system: u64) -> Value {
        let log = self.log();
        let why = log.whys.iter().find(|why| why.system == system);
        why.map_or(Value::Null, |why| why.batches.iter().rev().map(Batch::heading).collect())
    }

    pub fn batch(&self, number: u64, entity: Option<&str>) -> Answer {
        let log = self.log();
        let mut batches = log.whys.iter().flat_map(|why| why.batches.iter().map(|batch| (why.system, batch)));
        let (system, batch) = batches.find(|(_, batch)| batch.number == number).ok_or_else(|| {
            format!("that batch is gone: a system keeps its last {BATCHES}. Pause the game to look at leisure.")
        })?;
        let mut answer = batch.to_json(entity, &log.roster);
        answer["system"] = system.into();
        Ok(answer)
    }
}
