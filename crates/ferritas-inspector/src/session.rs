//! All that exists only while a browser is attached.

use ferritas::{Contexts, Feature};
use serde_json::{Value, json};

use crate::edits::Edits;
use crate::frames::Frames;
use crate::record::{Log, Recorder};
use crate::request::{Answer, Request};
use crate::undo::undo;
use crate::{context, state, systems};

pub struct Session {
    recorder: Recorder,
    edits: Edits,
    frames: Frames,
    paused: bool,
    /// The frames that may run although the game is paused.
    steps: u32,
}

/// What one session leaves to the next. It takes no time from the game.
#[derive(Default)]
pub struct Kept {
    log: Log,
    edits: Edits,
}

impl Session {
    pub fn new(frame: u64, Kept { log, edits }: Kept) -> Self {
        Self { recorder: Recorder::new(frame, log), edits, frames: Frames::default(), paused: false, steps: 0 }
    }

    pub fn end(self) -> Kept {
        Kept { log: self.recorder.end(), edits: self.edits }
    }

    pub fn end_frame<W: Contexts>(&mut self, feature: &mut Feature<W>, world: &W) {
        self.recorder.enter_inspector(feature, world);
        self.frames.end(&self.recorder, feature);
    }

    /// Returns whether there is to be a frame.
    pub fn begin_frame(&mut self) -> bool {
        let run = !self.paused || self.steps > 0;
        self.steps = self.steps.saturating_sub(1);
        if run {
            self.frames.begin(&self.recorder);
        }
        self.recorder.leave_inspector(run);
        run
    }

    pub fn answer<W: Contexts>(&mut self, request: Request, feature: &mut Feature<W>, world: &mut W) -> Answer {
        let (recorder, edits) = (&self.recorder, &mut self.edits);
        match request {
            Request::Status => return Ok(self.status(feature, world)),
            Request::Systems => {
                let frames: Vec<_> = self.frames.times().collect();
                return Ok(json!({ "frames": frames, "systems": systems::tree(recorder, feature, world) }));
            }
            Request::Frames => return Ok(self.frames.details()),
            Request::Batches { system } => return Ok(recorder.batches(system)),
            Request::Batch { batch, entity } => return recorder.batch(batch, entity.as_deref()),
            Request::History { context, entity } => return Ok(recorder.history(&context, &entity)),
            Request::Recordings => return Ok(recorder.recordings()),
            Request::State => return Ok(state::describe(world)),
            Request::Undo { edit } => return undo(world, edits, edit),
            Request::InContext { context, request } => {
                return context::answer(world, &context, request, recorder, edits);
            }
            Request::ReviseState { field, revision } => {
                let undo = state::revise(world, &field, &revision)?;
                edits.push(format!("the edit of {field}"), undo);
            }
            Request::Pause { paused } => (self.paused, self.steps) = (paused, 0),
            Request::Step => (self.paused, self.steps) = (true, self.steps.saturating_add(1)),
            Request::SwitchSystem { system, on } => systems::switch(recorder, feature, system, on)?,
            Request::RecordWhy { system, on } => systems::record_why(recorder, feature, world, system, on)?,
            Request::ForgetBatches { system } => recorder.forget_why(system),
            Request::ResetTimings => {
                self.frames = Frames::default();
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
            "frameTime": self.frames.times().next_back(),
            "paused": self.paused,
            "recordings": self.recorder.live_recordings(),
            "undo": self.edits.latest(),
            "contexts": contexts.collect::<Vec<_>>(),
        })
    }
}
