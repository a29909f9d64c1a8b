//! The times of the recent frames, and the systems that took longest in each.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use ferritas::Feature;
use ferritas::inspect::{Phase, SystemId, Timing};
use serde_json::Value;

use crate::limits::{CHARTED_FRAMES, SYSTEMS_OF_A_FRAME, push_bounded};
use crate::record::Recorder;
use crate::value::milliseconds;

const PHASES: [Phase; 3] = [Phase::Initialize, Phase::Execute, Phase::Cleanup];

#[derive(Default)]
pub struct Frames {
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
        push_bounded(&mut self.recent, frame, CHARTED_FRAMES);
    }

    /// Oldest first.
    pub fn times(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.recent.iter().map(|frame| milliseconds(frame.time))
    }

    /// Arrays, which take a fraction of the time that objects would.
    pub fn details(&self) -> Value {
        let timed = |number: u64, time| vec![Value::from(number), milliseconds(time).into()];
        let frames = self.recent.iter().map(|frame| {
            let mut row = timed(frame.number, frame.time);
            row.push(frame.slowest.iter().map(|&(system, time)| Value::Array(timed(system, time))).collect());
            Value::Array(row)
        });
        frames.collect()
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
