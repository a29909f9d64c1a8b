//! The times of the recent frames, and the systems that took longest in each.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;
use std::time::Duration;

use ferritas::Feature;
use ferritas::inspect::{Phase, SystemId, Timing};
use serde_json::Value;

use crate::limits::{CHARTED_FRAMES, SYSTEMS_OF_A_FRAME, TIMED_FRAMES, push_bounded};
use crate::record::Recorder;
use crate::value::milliseconds;

const PHASES: [Phase; 3] = [Phase::Initialize, Phase::Execute, Phase::Cleanup];

#[derive(Default)]
pub struct Frames {
    /// In ascending order of their numbers.
    recent: VecDeque<Frame>,
    /// While a frame runs, the debugger's busy time at its start.
    start: Option<Duration>,
    /// As they were at the last poll.
    timings: HashMap<SystemId, [Timing; PHASES.len()]>,
}

struct Frame {
    number: u64,
    time: Duration,
    /// By their numbers, slowest first.
    slowest: Vec<(u64, Duration)>,
}

impl Frames {
    pub fn begin(&mut self, recorder: &Recorder) {
        self.start = Some(recorder.debugger().busy_time());
    }

    /// Also call it when no frame has run, so that earlier runs do not count for the next.
    pub fn end<W>(&mut self, recorder: &Recorder, feature: &mut Feature<W>) {
        let (mut times, mut timings) = (Vec::new(), HashMap::with_capacity(self.timings.len()));
        recorder.debugger().for_each_system(feature, |system| {
            let now = PHASES.map(|phase| system.timing(phase));
            let before = self.timings.get(&system.id()).copied().unwrap_or_default();
            let time: Duration = before.into_iter().zip(now).map(|(before, now)| time_between(before, now)).sum();
            if !system.is_feature() && !time.is_zero() {
                times.push((system.id(), time));
            }
            timings.insert(system.id(), now);
        });
        self.timings = timings;
        let Some(start) = self.start.take() else { return };
        times.sort_by_key(|&(_, time)| Reverse(time));
        let slowest = times.iter().take(SYSTEMS_OF_A_FRAME).map(|&(system, time)| (recorder.number(system), time));
        let time = recorder.debugger().busy_time() - start;
        let frame = Frame { number: recorder.frame(), time, slowest: slowest.collect() };
        // A frame that runs after a seek drops the old future.
        self.recent.truncate(self.recent.partition_point(|old| old.number < frame.number));
        push_bounded(&mut self.recent, frame, TIMED_FRAMES);
    }

    fn get(&self, number: u64) -> Option<&Frame> {
        self.recent.get(self.recent.binary_search_by_key(&number, |frame| frame.number).ok()?)
    }

    fn charted(&self) -> impl Iterator<Item = &Frame> {
        self.recent.range(self.recent.len().saturating_sub(CHARTED_FRAMES)..)
    }

    pub fn time(&self, number: u64) -> Option<f64> {
        self.get(number).map(|frame| milliseconds(frame.time))
    }

    /// Oldest first.
    pub fn times(&self) -> Vec<f64> {
        self.charted().map(|frame| milliseconds(frame.time)).collect()
    }

    /// Spreads these frames over the columns of a chart. Each has its worst time, or zero if none was timed.
    pub fn columns(&self, frames: RangeInclusive<u64>) -> Vec<f64> {
        let count = frames.end() - frames.start() + 1;
        let width = count.min(CHARTED_FRAMES as u64);
        let mut columns = vec![Duration::ZERO; width as usize];
        for frame in self.recent.iter().filter(|frame| frames.contains(&frame.number)) {
            let column = &mut columns[((frame.number - frames.start()) * width / count) as usize];
            *column = frame.time.max(*column);
        }
        columns.into_iter().map(milliseconds).collect()
    }

    pub fn detail(&self, number: u64) -> Option<Value> {
        self.get(number).map(Frame::to_json)
    }

    pub fn details(&self) -> Value {
        self.charted().map(Frame::to_json).collect()
    }
}

impl Frame {
    /// Arrays, which take a fraction of the time that objects would.
    fn to_json(&self) -> Value {
        let timed = |number: u64, time| vec![Value::from(number), milliseconds(time).into()];
        let mut row = timed(self.number, self.time);
        row.push(self.slowest.iter().map(|&(system, time)| Value::Array(timed(system, time))).collect());
        Value::Array(row)
    }
}

fn time_between(before: Timing, now: Timing) -> Duration {
    let total = |timing: Timing| timing.mean().mul_f64(timing.runs() as f64);
    match now.runs().saturating_sub(before.runs()) {
        0 => Duration::ZERO,
        1 => now.last(),
        // A rollback ticks several times between two polls.
        _ => total(now).saturating_sub(total(before)),
    }
}
