//! Rollback and undo that cost what changed. Start with [`Timeline`].

mod frame;
mod frames;
#[cfg(feature = "persist")]
mod persist;

use core::fmt;
use core::ops::RangeInclusive;

use frame::Frame;
use frames::Frames;

use crate::context::{Contexts, History};
use crate::schema::{Error, ErrorKind, OrPanic};
use crate::snapshot::Snapshot;
use crate::snapshot::parts::{Part, Step, each_core, each_part, rewind};
use crate::util::prelude::*;
use crate::util::{DeferredPanic, InstanceId};

/// Is shown the world at each commit, with the new frame, for as long as it returns true.
type Observer<W> = Box<dyn FnMut(&W, u64) -> bool + Send + Sync>;

/// Records a world frame by frame, and goes back or forward to any frame that it holds.
///
/// It holds one copy of the world, and for each frame the values that the frame overwrote. So a commit or a seek takes
/// time in proportion to the changes, not to the world. A frame has all that a [`Snapshot`] has; state fields are copied
/// whole.
///
/// ```
/// # use ferritas::prelude::*;
/// use ferritas::timeline::Timeline;
///
/// #[derive(Component, Clone)]
/// struct Health(i32);
/// context!(Game: Health);
///
/// let mut game = Context::<Game>::new();
/// let hero = game.spawn(Health(10));
/// let mut timeline = Timeline::new(&mut game).with_frame_limit(100);
///
/// game.destroy(hero);
/// let frame = timeline.commit(&mut game);
///
/// timeline.seek(&mut game, frame - 1); // undo
/// assert_eq!(game.get::<Health>(hero).unwrap().0, 10);
/// timeline.seek(&mut game, frame); // redo
/// assert!(!game.contains(hero));
/// ```
pub struct Timeline<W> {
    id: InstanceId,
    frames: Frames,
    observers: Vec<Observer<W>>,
    /// Works out a frame's checksum. Only a game that asks for that needs serde.
    #[cfg(feature = "persist")]
    update_checksum: Option<persist::UpdateChecksum<W>>,
}

impl<W: Contexts> Timeline<W> {
    /// Starts to record `world`, whose present state is frame 0. It holds every frame until that is
    /// [confirmed](Self::confirm) or a limit drops it.
    ///
    /// It fails to build if a component that is not transient is not `Clone`.
    #[track_caller]
    pub fn new(world: &mut W) -> Self {
        Self::starting_at(world, 0)
    }

    /// Like [`new`](Self::new), where the present state is `frame`: for a game that was loaded, or joined late.
    #[track_caller]
    pub fn starting_at(world: &mut W, frame: u64) -> Self {
        let (mut histories, mut first, mut outcome) = (Vec::new(), Frame::default(), Ok(()));
        each_part::<W>(&mut |_, part| {
            let (history, record, field) = match part {
                Part::Field(field) => (None, Default::default(), Some(field.clone_of(field.get(world)))),
                Part::Context(context) => match History::start((context.core_mut)(world), (context.new_state)()) {
                    Ok((history, record)) => (Some(history), record, None),
                    Err(error) => return outcome = Err(error),
                },
            };
            histories.push(history);
            first.contexts.push(record);
            first.fields.push(field);
        });
        outcome.or_panic();
        Self {
            id: InstanceId::fresh(),
            frames: Frames::new(histories, first, frame),
            observers: Vec::new(),
            #[cfg(feature = "persist")]
            update_checksum: None,
        }
    }

    /// Lets it go back at most `frames` frames from the latest. Older ones count as confirmed.
    #[must_use]
    pub fn with_frame_limit(mut self, frames: u64) -> Self {
        self.frames.limits.frames = frames;
        self
    }

    /// Drops the oldest frames while [`bytes`](Self::bytes) is above `bytes`; they count as confirmed. The latest stays.
    #[must_use]
    pub fn with_byte_limit(mut self, bytes: usize) -> Self {
        self.frames.limits.bytes = bytes;
        self
    }

    /// Goes on holding this many frames before the confirmed one, within the limits. They can be read but not sought:
    /// a desync shows only after its frame has been confirmed.
    #[must_use]
    pub fn with_confirmed_frames_kept(mut self, frames: u64) -> Self {
        self.frames.limits.confirmed_kept = frames;
        self
    }

    /// The frame that the world was last committed as, or sought to.
    pub fn frame(&self) -> u64 {
        self.frames.current
    }

    /// The frames that it holds.
    pub fn frames(&self) -> RangeInclusive<u64> {
        self.frames.held()
    }

    /// The earliest frame that a seek can go to. What happened up to it is final.
    pub fn confirmed_frame(&self) -> u64 {
        self.frames.confirmed()
    }

    /// The memory of the frames that it holds, without its copy of the world and without what values own on the heap.
    pub fn bytes(&self) -> usize {
        self.frames.bytes()
    }

    /// Has the contexts catch up, and finds what has changed in them.
    fn find_changes(&mut self, world: &mut W) -> Result<(), Error> {
        let mut outcome = Ok(());
        each_core(world, &mut |position, core| match &mut self.frames.histories[position] {
            _ if outcome.is_err() => {}
            Some(history) if history.follows(core) => outcome = history.find_changes(core),
            _ => outcome = Err(wrong_world(core.schema().name)),
        });
        outcome
    }

    /// Records the present state as the frame after the current one, and returns its number. Frames after the current
    /// one, which a seek has left behind, are dropped.
    ///
    /// # Panics
    ///
    /// If `world` is not the one that it records. Then, and if a `clone` panics, the timeline is as it was.
    #[track_caller]
    pub fn commit(&mut self, world: &mut W) -> u64 {
        self.try_commit(world).or_panic()
    }

    /// Like [`commit`](Self::commit), but returns the error.
    pub fn try_commit(&mut self, world: &mut W) -> Result<u64, Error> {
        self.find_changes(world)?;
        let frames = &mut self.frames;
        frames.move_shadows(frames.current);
        let mut frame = frames.take_spare();
        each_part::<W>(&mut |position, part| match (part, &frames.histories[position]) {
            (Part::Field(field), _) => field.clone_into(field.get(world), &mut frame.fields[position]),
            (Part::Context(context), history) => {
                history
                    .iter()
                    .for_each(|history| history.capture((context.core)(world), &mut frame.contexts[position]));
            }
        });
        #[cfg(feature = "persist")]
        {
            frame.checksum = self.update_checksum.map(|update| update(world, frames));
        }
        each_core(world, &mut |position, core| {
            frames.histories[position]
                .iter_mut()
                .for_each(|history| history.commit(core, &mut frame.contexts[position]));
        });
        let mut panic = DeferredPanic::default();
        frames.push(frame, &panic);
        each_core(world, &mut |_, core| _ = panic.catch(|| core.end_commit()));
        self.observers.retain_mut(|observer| observer(world, frames.current));
        panic.resume();
        Ok(frames.current)
    }

    /// Gives `world` the state of `frame`, exactly as a [restore](crate::Rewind::restore) would, and discards what has
    /// not been committed. Later frames stay until the next commit.
    ///
    /// Listeners and transient collectors hear only of entities that changed in between, and listeners not even of
    /// those if a replay then brings back the serializable value that they saw last. An entity that comes back to
    /// life has its transient components again, unless a collector has [taken them over](crate::Trigger::take_over).
    ///
    /// # Panics
    ///
    /// If the frame is not held or is before the confirmed one, or if `world` is not the one that it records. Then, and
    /// if a `clone` panics, nothing has changed.
    #[track_caller]
    pub fn seek(&mut self, world: &mut W, frame: u64) {
        self.try_seek(world, frame).or_panic();
    }

    /// Like [`seek`](Self::seek), but returns the error.
    pub fn try_seek(&mut self, world: &mut W, frame: u64) -> Result<(), Error> {
        self.frames.expect_held(frame, "seek to")?;
        if frame < self.confirmed_frame() {
            let message =
                format!("cannot seek to frame {frame}: all up to frame {} is confirmed.", self.confirmed_frame());
            return Err(Error::new(ErrorKind::UnknownFrame, message));
        }
        self.find_changes(world)?;
        self.frames.include_changes_to(frame);
        self.frames.move_shadows(frame);
        let mut current = self.frames.current;
        let (target, histories) = self.frames.with_histories(frame);
        let mut panic = DeferredPanic::default();
        let outcome = panic.catch(|| {
            rewind(world, &|position| target.field(position), &mut |step, position, core| {
                let (Some(history), record) = (&mut histories[position], &target.contexts[position]) else {
                    return Ok(());
                };
                match step {
                    Step::Prepare => return history.prepare_seek(core, record),
                    Step::Commit => {
                        current = frame;
                        history.commit_seek(core, record);
                    }
                    Step::End => history.end_seek(core),
                }
                Ok(())
            })
        });
        self.frames.current = current;
        panic.resume();
        outcome.unwrap_or(Ok(()))
    }

    /// Says that no seek will go before `frame`, or before the current frame if that is earlier. The memory of older
    /// frames is reused.
    pub fn confirm(&mut self, frame: u64) {
        let mut panic = DeferredPanic::default();
        self.frames.confirm(frame.min(self.frames.current), &panic);
        panic.resume();
    }

    /// A copy of a frame that it holds. The world stays as it is.
    ///
    /// # Errors
    ///
    /// If the frame is not held.
    pub fn snapshot(&mut self, frame: u64) -> Result<Snapshot<W>, Error> {
        self.frames.expect_held(frame, "read")?;
        self.frames.move_shadows(frame);
        let ((frame, histories), mut parts) = (self.frames.with_histories(frame), Vec::new());
        each_part::<W>(&mut |position, part| match (part, &histories[position]) {
            (Part::Field(field), _) => parts.push(field.clone_of(frame.field(position))),
            (_, history) => {
                history.iter().for_each(|history| parts.push(Box::new(history.state(&frame.contexts[position]))))
            }
        });
        Ok(Snapshot::from_parts(parts))
    }

    pub(crate) fn id(&self) -> InstanceId {
        self.id
    }

    pub(crate) fn observe(&mut self, observer: Observer<W>) {
        self.observers.push(observer);
    }
}

#[cold]
fn wrong_world(context: &str) -> Error {
    let message = format!(
        "the timeline records another instance of {context}. Start a new timeline, or keep the instance and `reset` it."
    );
    Error::new(ErrorKind::WrongWorld, message)
}

impl<W> fmt::Debug for Timeline<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (frames, frame) = (self.frames.held(), self.frames.current);
        f.debug_struct("Timeline").field("frames", &frames).field("frame", &frame).finish_non_exhaustive()
    }
}
