//! All that exists only while a browser is attached.

use ferritas::Contexts;
use serde_json::{Value, json};

use crate::context::{self, Tools};
use crate::edits::Edits;
use crate::frames::Frames;
use crate::game::{Game, NO_TIMELINE, PrefabSets};
use crate::record::{Log, Recorder};
use crate::request::{Answer, Effect, Request};
use crate::{messages, state, systems, undo};

const READ_ONLY: &str = "the game has made the inspector read-only.";

pub struct Session {
    recorder: Recorder,
    edits: Edits,
    frames: Frames,
    read_only: bool,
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
    pub fn new(frame: u64, Kept { log, edits }: Kept, read_only: bool) -> Self {
        let (recorder, frames) = (Recorder::new(frame, log), Frames::default());
        Self { recorder, edits, frames, read_only, paused: false, steps: 0 }
    }

    pub fn end(self) -> Kept {
        Kept { log: self.recorder.end(), edits: self.edits }
    }

    pub fn end_frame<W: Contexts>(&mut self, game: &mut Game<'_, W>) {
        if let Some(frame) = game.frame() {
            self.recorder.set_frame(frame);
        }
        self.recorder.enter_inspector(game.feature, game.world);
        self.frames.end(&self.recorder, game.feature);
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

    pub fn answer<W: Contexts>(&mut self, request: Request, game: &mut Game<'_, W>, prefabs: &PrefabSets) -> Answer {
        match (request.effect(), game.frame()) {
            (Effect::Steers | Effect::Edits, _) if self.read_only => Err(READ_ONLY.to_owned()),
            (Effect::Edits, Some(frame)) => {
                let answer = self.obey(request.clone(), game, prefabs)?;
                self.edits.date_latest(frame, request);
                Ok(answer)
            }
            _ => self.obey(request, game, prefabs),
        }
    }

    fn obey<W: Contexts>(&mut self, request: Request, game: &mut Game<'_, W>, prefabs: &PrefabSets) -> Answer {
        let (recorder, edits) = (&self.recorder, &mut self.edits);
        let (feature, world) = (&mut *game.feature, &mut *game.world);
        match request {
            Request::Status => return Ok(self.status(game)),
            Request::Systems => {
                let mut answer =
                    json!({ "frames": self.frames.times(), "shown": self.frames.detail(recorder.frame()) });
                answer["systems"] = systems::tree(recorder, feature, world).into();
                return Ok(answer);
            }
            Request::Frames => return Ok(self.frames.details()),
            Request::Batches { system } => return Ok(recorder.batches(system)),
            Request::Batch { batch, entity } => return recorder.batch(batch, entity.as_deref()),
            Request::History { context, entity } => return Ok(recorder.history(&context, &entity)),
            Request::Recordings => return Ok(recorder.recordings()),
            Request::State => return Ok(state::describe(world)),
            Request::Messages => return Ok(messages::describe(world)),
            Request::Seek { frame } => return self.seek(game, frame),
            Request::Undo { edit } => return self.undo(game, prefabs, edit),
            Request::InContext { context, request } => {
                let tools = Tools { recorder, edits, prefabs, paused: self.paused };
                return context::answer(game, &context, request, tools);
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

    /// Pauses the game at `frame`.
    fn go_to<W: Contexts>(&mut self, game: &mut Game<'_, W>, frame: u64) -> Result<(), String> {
        game.travel.as_mut().ok_or(NO_TIMELINE)?.seek(game.world, frame)?;
        (self.paused, self.steps) = (true, 0);
        self.recorder.leap_to(frame);
        Ok(())
    }

    fn seek<W: Contexts>(&mut self, game: &mut Game<'_, W>, frame: u64) -> Answer {
        let travel = game.travel.as_ref().ok_or(NO_TIMELINE)?;
        let (left, (first, last)) = (travel.timeline.frame(), travel.reach().into_inner());
        let frame = frame.clamp(first, last);
        self.go_to(game, frame)?;
        let discarded = self.edits.forget_since(left);
        self.edits.forget_since(frame);
        Ok(json!({ "frame": frame, "discarded": discarded }))
    }

    /// With a timeline, it goes back to the frame before the edit, and makes the other edits of that moment again.
    fn undo<W: Contexts>(&mut self, game: &mut Game<'_, W>, prefabs: &PrefabSets, number: u64) -> Answer {
        let frame = self.undo_frame(game);
        let (label, opposite) =
            self.edits.take_latest(number).ok_or("that is not the latest edit, so nothing was undone.")?;
        let Some(frame) = frame else {
            self.edits.mark_incomplete(game.frame().filter(|_| !opposite.is_transient()));
            return undo::apply(game.world, &mut self.edits, &label, opposite);
        };
        self.go_to(game, frame).map_err(|why| format!("cannot undo {label}: {why}"))?;
        let earlier = self.edits.made_at(frame);
        // The list has them already. Only an edit of a transient component can fail, since the seek has left it in place.
        let kept = std::mem::take(&mut self.edits);
        earlier.into_iter().for_each(|request| _ = self.obey(request, game, prefabs));
        self.edits = kept;
        Ok(Value::Null)
    }

    /// The frame that undoing the latest edit goes back to, if it does.
    fn undo_frame<W: Contexts>(&self, game: &Game<'_, W>) -> Option<u64> {
        let timeline = &game.travel.as_ref()?.timeline;
        self.edits.frame_of_latest().filter(|frame| (timeline.confirmed_frame()..=timeline.frame()).contains(frame))
    }

    fn status<W: Contexts>(&self, game: &Game<'_, W>) -> Value {
        let contexts = game.world.contexts().into_iter().map(|context| {
            let has_relations = context.schema_components().iter().any(|info| info.is_relation());
            json!({ "name": context.schema_name(), "entities": context.entity_count(), "hasRelations": has_relations })
        });
        let timeline = game.travel.as_ref().map(|travel| {
            let reach = travel.reach();
            json!({ "first": reach.start(), "last": reach.end(), "times": self.frames.columns(reach.clone()) })
        });
        let undo = self.edits.latest();
        json!({
            "game": ferritas::System::name(game.feature),
            "frame": self.recorder.frame(),
            "frameTime": self.frames.time(self.recorder.frame()),
            "paused": self.paused,
            "readOnly": self.read_only,
            "timeline": timeline,
            "recordings": self.recorder.live_recordings(),
            "undo": undo.map(|(edit, label)| json!({ "edit": edit, "label": label, "frame": self.undo_frame(game) })),
            "contexts": contexts.collect::<Vec<_>>(),
        })
    }
}
