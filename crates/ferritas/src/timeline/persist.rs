//! Reading frames: their checksums, saves, diffs and records.

use super::Timeline;
use super::frame::Checksum;
use super::frames::Frames;
use crate::context::{ContextState, Contexts, FrameRecord};
use crate::save::checksum::{Terms, checksum, state_term};
use crate::save::view::{ContextView, Part, View};
use crate::save::{self, Diff, Format, Options};
use crate::schema::{Error, Schema};
use crate::storage::{Changed, Slot};
use crate::util::prelude::*;

/// Works out the checksum of the world, once its changes have been found and before the shadows take them on.
pub(super) type UpdateChecksum<W> = fn(&W, &Frames) -> Checksum;

impl<W: Contexts> Timeline<W> {
    /// Has it know the [checksum](crate::save::Persist::checksum) of the current frame and of each that is committed
    /// from now on. That too costs what a frame changed.
    ///
    /// It fails to build if simulated state is not `Serialize` and `Deserialize`.
    ///
    /// # Panics
    ///
    /// If a `Serialize` implementation fails. So does a later commit, which then leaves the timeline as it was.
    #[must_use]
    #[track_caller]
    pub fn with_checksums(mut self) -> Self {
        self.update_checksum = Some(|world, frames| or_panic(updated(&View::of(world), frames)));
        let current = self.frame();
        let snapshot = self.snapshot(current).expect("the current frame is held");
        self.frames.with_histories(current).0.checksum = Some(or_panic(whole(&View::of_copy::<W>(snapshot.parts()))));
        self
    }

    /// The checksum that the world had at `frame`, if the timeline holds that and [keeps checksums](Self::with_checksums).
    pub fn checksum(&self, frame: u64) -> Option<u64> {
        let Checksum { contexts, fields } = self.frames.get(frame)?.checksum?;
        Some(contexts.wrapping_add(fields))
    }

    /// Writes a save of `frame`, as [`Options::save`] would have then. The world stays as it is.
    ///
    /// # Errors
    ///
    /// If the frame is not held, or as for any save.
    #[cfg(feature = "serde")]
    pub fn save(
        &mut self,
        frame: u64,
        path: impl AsRef<std::path::Path>,
        options: &Options,
    ) -> Result<(), save::Error> {
        let snapshot = self.snapshot(frame).map_err(|error| save::Error::from_restore(&error))?;
        options.save_view(&View::of_copy::<W>(snapshot.parts()), path.as_ref())
    }

    /// A save of `frame`, as [`Options::to_bytes`] would have given then: for a player who joins late, say.
    ///
    /// # Errors
    ///
    /// If the frame is not held, or as for any save.
    pub fn to_bytes(&mut self, frame: u64, options: &Options) -> Result<Vec<u8>, save::Error> {
        let snapshot = self.snapshot(frame).map_err(|error| save::Error::from_restore(&error))?;
        options.encode(&View::of_copy::<W>(snapshot.parts()), Format::Binary).map_err(|error| error.attempting("save"))
    }

    /// The first differences between two frames, as by [`Persist::diff`](crate::save::Persist::diff).
    ///
    /// # Errors
    ///
    /// If one is not held.
    pub fn diff(&mut self, left: u64, right: u64) -> Result<Diff, Error> {
        let (left, right) = (self.snapshot(left)?, self.snapshot(right)?);
        Ok(save::diff::diff([&View::of_copy::<W>(left.parts()), &View::of_copy::<W>(right.parts())]))
    }
}

#[track_caller]
fn or_panic(checksum: Result<Checksum, save::Error>) -> Checksum {
    checksum.unwrap_or_else(|error| panic!("{}", error.attempting("take a checksum")))
}

fn sum_of_fields(view: &View<'_>) -> Result<u64, save::Error> {
    view.0.iter().try_fold(0, |sum: u64, part| match *part {
        Part::State(field) => Ok(sum.wrapping_add(state_term(field)?)),
        Part::Context(_) => Ok(sum),
    })
}

fn whole(view: &View<'_>) -> Result<Checksum, save::Error> {
    let fields = sum_of_fields(view)?;
    Ok(Checksum { contexts: checksum(view)?.wrapping_sub(fields), fields })
}

/// That of the current frame, less the old terms of what has changed, plus the new.
fn updated(world: &View<'_>, frames: &Frames) -> Result<Checksum, save::Error> {
    let Some(Checksum { mut contexts, .. }) = frames.get(frames.current).and_then(|frame| frame.checksum) else {
        return whole(world);
    };
    for (part, history) in world.0.iter().zip(&frames.histories) {
        if let (&Part::Context(new), Some(history)) = (part, history) {
            let [old, new] = [new.as_in(history.shadow()), new].map(|side| changed_terms(side, history.changed()));
            contexts = contexts.wrapping_sub(old?).wrapping_add(new?);
        }
    }
    Ok(Checksum { contexts, fields: sum_of_fields(world)? })
}

fn changed_terms(context: ContextView<'_>, changed: &Changed) -> Result<u64, save::Error> {
    let (terms, slots, names) = (Terms::of(context.schema.name), context.slots(), context.names());
    let mut sum = terms.counters(slots.counters());
    for (block, mask) in changed.slots.iter() {
        sum = Slot::each(block, mask).fold(sum, |sum, slot| sum.wrapping_add(terms.slot(slots, slot)));
        for entity in Slot::each(block, if names.is_empty() { 0 } else { mask & slots.live(block) })
            .map(|slot| slots.entity(slot))
        {
            sum = sum.wrapping_add(names.get(&entity).map_or(0, |name| terms.name(entity, name)));
        }
    }
    for (info, marks) in context.schema.components.iter().zip(&changed.values).filter(|(_, marks)| !marks.is_empty()) {
        sum = sum.wrapping_add(terms.marked(context.column(info), slots, marks)?);
    }
    Ok(sum)
}

impl<W> Timeline<W> {
    /// The context of kind `C` at the current frame, and its record of each frame that is held but for the first.
    ///
    /// A record up to the current frame holds the side before its frame, and a later one the side after.
    pub(crate) fn records<'a, C: Schema>(
        &'a mut self,
    ) -> (&'a ContextState, impl Fn(u64) -> Option<&'a FrameRecord> + Copy + use<'a, W, C>) {
        self.frames.move_shadows(self.frames.current);
        let frames = &self.frames;
        let mut shadows = frames.histories.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?.shadow())));
        let (position, shadow) =
            shadows.find(|(_, shadow)| shadow.storage.schema.is::<C>()).expect("the world includes the context");
        let first = *frames.held().start();
        (shadow, move |frame| frames.get(frame).filter(|_| frame > first).map(|frame| &frame.contexts[position]))
    }
}
