//! All that exists only while a browser is attached.

use std::collections::VecDeque;
use std::time::Duration;

use ferritas::{Contexts, Feature};
use serde_json::{Value, json};

use crate::limits::{self, push_bounded};
use crate::record::Recorder;
use crate::request::{Answer, Request};
use crate::value::milliseconds;
use crate::{context, systems};

pub struct Session {
    recorder: Recorder,
    paused: bool,
    /// The frames that may run although the game is paused.
    steps: u32,
    /// While a frame runs, the debugger's busy time at its start.
    frame_start: Option<Duration>,
    frame_times: VecDeque<Duration>,
}

impl Session {
    pub fn new(frame: u64) -> Self {
        Self {
            recorder: Recorder::new(frame),
            paused: false,
            steps: 0,
            frame_start: None,
            frame_times: VecDeque::new(),
        }
    }

    pub fn end_frame<W: Contexts>(&mut self, feature: &mut Feature<W>, world: &W) {
        let debugger = self.recorder.debugger();
        debugger.attach(feature);
        if let Some(start) = self.frame_start.take() {
            push_bounded(&mut self.frame_times, debugger.busy_time() - start, limits::CHARTED_FRAMES);
        }
        self.recorder.enter_inspector(world);
    }

    /// Returns whether there is to be a frame.
    pub fn begin_frame(&mut self) -> bool {
        let run = !self.paused || self.steps > 0;
        self.steps = self.steps.saturating_sub(1);
        self.frame_start = run.then(|| self.recorder.debugger().busy_time());
        self.recorder.leave_inspector(run);
        run
    }

    pub fn answer<W: Contexts>(&mut self, request: Request, feature: &mut Feature<W>, world: &mut W) -> Answer {
        let recorder = &self.recorder;
        match request {
            Request::Status => return Ok(self.status(feature, world)),
            Request::Systems => {
                let frames: Vec<_> = self.frame_times.iter().copied().map(milliseconds).collect();
                return Ok(json!({ "frames": frames, "systems": systems::tree(recorder, feature, world) }));
            }
            Request::Batches { system } => return Ok(recorder.batches(system)),
            Request::Batch { batch } => return recorder.batch(batch, &systems::paths(recorder, feature)),
            Request::History { context, entity } => {
                return Ok(recorder.history(&context, &entity, &systems::paths(recorder, feature)));
            }
            Request::InContext { context, request } => return context::answer(world, &context, request, recorder),
            Request::Pause { paused } => (self.paused, self.steps) = (paused, 0),
            Request::Step => (self.paused, self.steps) = (true, self.steps.saturating_add(1)),
            Request::SwitchSystem { system, on } => systems::switch(recorder, feature, system, on)?,
            Request::RecordWhy { system, on } => systems::record_why(recorder, feature, world, system, on)?,
            Request::ResetTimings => {
                self.frame_times.clear();
                recorder.debugger().for_each_system(feature, |mut system| system.reset_timings());
            }
        }
        Ok(Value::Null)
    }

    fn status<W: Contexts>(&self, feature: &Feature<W>, world: &W) -> Value {
        let contexts = world.contexts().into_iter();
        let contexts =
            contexts.map(|context| json!({ "name": context.schema_name(), "entities": context.entity_count() }));
        json!({
            "game": ferritas::System::name(feature),
            "frame": self.recorder.frame(),
            "frameTime": self.frame_times.back().copied().map(milliseconds),
            "paused": self.paused,
            "recordings": self.recorder.recordings(),
            "contexts": contexts.collect::<Vec<_>>(),
        })
    }
}
