//! Finding the system that makes a game desync, without a network. Start with [`SyncTest`].

mod pending;
mod report;

use core::fmt;

use pending::Pending;
pub use report::Desync;

use crate::context::{Contexts, TickScope, replaying};
use crate::save::{self, Options};
use crate::snapshot::{Rewind, Snapshot};
use crate::system::{Feature, Step, System};
use crate::timeline::Timeline;
use crate::util::prelude::*;

/// Plays each frame twice, and names the first system whose writes differ.
///
/// The second run starts from a save of the frame's start, with listeners withheld. So it finds state that a system
/// keeps to itself or that serde skips, the order of a `HashMap`, clocks and unseeded random numbers, and listeners
/// that change the simulation. It cannot find what differs only between machines, such as `sin`.
///
/// Each frame costs a save and a load. Whatever systems do to services outside the state, they do twice.
///
/// ```
/// use ferritas::prelude::*;
/// use ferritas::sync_test::SyncTest;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Clone, Debug, Serialize, Deserialize)]
/// struct Score(u32);
/// context!(Game: Score);
///
/// let mut game = Context::<Game>::new();
/// let (hero, mut count) = (game.spawn(Score(0)), 0);
/// let mut systems = Feature::<Context<Game>>::new("game").with_fn("count", move |game| {
///     count += 1;
///     game.replace(hero, Score(count));
/// });
///
/// let desync = SyncTest::new(&mut game).tick(&mut systems, &mut game).unwrap_err();
/// assert_eq!(desync.system(), Some("game/count"));
/// assert_eq!(desync.diff().unwrap().to_string(), "Game entity 0v1, Score: Score(1) != Score(2)");
/// ```
pub struct SyncTest<W: Contexts> {
    /// Has a frame for each step of both runs.
    timeline: Timeline<W>,
    start: Snapshot<W>,
    reloads: bool,
    ticks: u64,
}

/// The state after a step.
struct Outcome {
    frame: u64,
    checksum: Option<u64>,
    pending: Pending,
}

impl<W: Contexts> SyncTest<W> {
    /// A test of `world`. It may be on a [`Timeline`] as well.
    pub fn new(world: &mut W) -> Self {
        Self { timeline: Timeline::new(world).with_checksums(), start: Snapshot::default(), reloads: true, ticks: 0 }
    }

    /// Starts the second run from a snapshot, not a save. That is much faster for a large world, but misses the order
    /// of a `HashMap` that is part of the state, and fields that serde skips.
    #[must_use]
    pub fn with_snapshots(self) -> Self {
        Self { reloads: false, ..self }
    }

    /// Does what [`Feature::tick`] does, and checks that doing it again gives the same. Hand the frame's inputs to the
    /// world first. New systems are initialized and the inboxes applied once only.
    ///
    /// # Errors
    ///
    /// If the runs differ, or the world cannot be saved and loaded. The world is whole afterwards, and where the runs differ,
    /// as the second left it.
    ///
    /// # Panics
    ///
    /// As [`Feature::tick`].
    #[track_caller]
    pub fn tick(&mut self, systems: &mut Feature<W>, world: &mut W) -> Result<(), Desync> {
        self.ticks += 1;
        let scope = TickScope::enter(world);
        let world = &mut *scope.0;
        systems.initialize(world);
        world.apply_inbox();
        let steps = systems.steps();
        world.snapshot_into(&mut self.start);
        let save = self.reloads.then(|| Options::new().to_bytes(world)).transpose();

        let start = self.commit(world);
        self.timeline.confirm(start.frame);
        let mut first_run = Vec::with_capacity(steps.len());
        for step in &steps {
            systems.tick_step(step, world);
            first_run.push(self.commit(world));
        }

        save.and_then(|save| self.go_back(world, save)).map_err(|error| Desync::unsavable(self.ticks, error))?;
        replaying(world, |world| {
            let mut verdict = self.compare(&start, world, None);
            for (step, first) in steps.iter().zip(&first_run) {
                systems.tick_step(step, world);
                verdict = verdict.and_then(|()| self.compare(first, world, Some(step)));
            }
            verdict
        })
    }

    /// The snapshot comes first in any case, since only it undoes a system's release of what other code retained.
    fn go_back(&self, world: &mut W, save: Option<Vec<u8>>) -> Result<(), save::Error> {
        world.try_restore(&self.start).map_err(|error| save::Error::from_restore(&error))?;
        save.map_or(Ok(()), |save| Options::new().load_bytes(world, &save))
    }

    fn commit(&mut self, world: &mut W) -> Outcome {
        let frame = self.timeline.commit(world);
        Outcome { frame, checksum: self.timeline.checksum(frame), pending: Pending::of(world) }
    }

    /// Compares `world` with what the first run made of it by the end of `step`.
    fn compare(&mut self, first: &Outcome, world: &mut W, step: Option<&Step>) -> Result<(), Desync> {
        let second = self.commit(world);
        if first.checksum != second.checksum {
            let diff = self.timeline.diff(first.frame, second.frame).expect("the frames of this tick are held");
            return Err(Desync::in_state(self.ticks, step, diff));
        }
        first.pending.difference(&second.pending).map_or(Ok(()), |text| Err(Desync::in_pending(self.ticks, step, text)))
    }
}

impl<W: Contexts> fmt::Debug for SyncTest<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SyncTest").field("ticks", &self.ticks).finish_non_exhaustive()
    }
}
