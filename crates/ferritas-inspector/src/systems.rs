//! Requests about the tree of systems.

use std::collections::HashMap;

use ferritas::inspect::{CollectorId, Phase, SystemInfo};
use ferritas::{Context, Contexts, Feature, Includes, Schema, Visitor};
use serde_json::{Map, Value, json};

use crate::record::Recorder;
use crate::value::milliseconds;

const GONE: &str = "that system is no longer in the feature.";

pub fn tree<W: Contexts>(recorder: &Recorder, feature: &mut Feature<W>, world: &W) -> Vec<Value> {
    let mut triggers = Triggers { world, by_collector: HashMap::new() };
    W::visit(&mut triggers);
    let mut rows = Vec::new();
    recorder.debugger().for_each_system(feature, |system| {
        let triggers: Vec<_> = system.collectors().filter_map(|id| triggers.by_collector.remove(&id)).collect();
        let number = recorder.number(system.id());
        rows.push(json!({
            "id": number,
            "name": system.name(),
            "depth": system.depth(),
            "feature": system.is_feature(),
            "on": !system.is_paused(),
            "triggers": triggers,
            "recording": recorder.records_why(number),
            "wave": system.wave(),
            "onThreads": system.ran_on_threads(),
            "wait": system.wait().map(ToString::to_string),
            "timings": timings(&system),
        }));
    });
    rows
}

fn timings(system: &SystemInfo<'_>) -> Map<String, Value> {
    let phases = [Phase::Initialize, Phase::Execute, Phase::Cleanup, Phase::TearDown].into_iter();
    let timed = phases.map(|phase| (phase, system.timing(phase))).filter(|(_, timing)| timing.runs() > 0);
    timed
        .map(|(phase, timing)| {
            let [last, mean, worst] = [timing.last(), timing.mean(), timing.worst()].map(milliseconds);
            (phase.name().to_owned(), json!({ "last": last, "mean": mean, "worst": worst }))
        })
        .collect()
}

struct Triggers<'a, W> {
    world: &'a W,
    by_collector: HashMap<CollectorId, Value>,
}

impl<W> Visitor<W> for Triggers<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        for collector in self.world.part().inspect().collectors() {
            let trigger = json!({ "context": C::NAME, "text": collector.describe_trigger() });
            self.by_collector.insert(collector.id(), trigger);
        }
    }
}

pub fn switch<W>(recorder: &Recorder, feature: &mut Feature<W>, id: u64, on: bool) -> Result<(), String> {
    let mut outcome = Err(GONE.to_owned());
    recorder.debugger().for_each_system(feature, |mut system| {
        if recorder.number(system.id()) == id {
            system.set_paused(!on);
            outcome = Ok(());
        }
    });
    outcome
}

pub fn record_why<W: Contexts>(
    recorder: &Recorder,
    feature: &mut Feature<W>,
    world: &mut W,
    id: Option<u64>,
    on: bool,
) -> Result<(), String> {
    if !on {
        recorder.stop_why(id);
        return Ok(());
    }
    let mut chosen = Vec::new();
    recorder.debugger().for_each_system(feature, |system| {
        let number = recorder.number(system.id());
        if id.is_none_or(|id| id == number) && system.collectors().len() > 0 {
            chosen.push((number, system.collectors().collect::<Vec<_>>()));
        }
    });
    if chosen.is_empty() {
        return Err("there is no such reactive system in the feature.".to_owned());
    }
    chosen.into_iter().try_for_each(|(system, collectors)| recorder.start_why(world, system, &collectors))
}
