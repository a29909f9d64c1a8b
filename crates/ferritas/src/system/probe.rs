//! What running systems tell a debugger.

use alloc::sync::{Arc, Weak};
use core::fmt;
use core::time::Duration;

use crate::context::CollectorId;
use crate::util::platform::{Mutex, lock, timed};
use crate::util::prelude::*;

/// Tells apart the systems that one [`Debugger`](super::Debugger) is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemId(pub(super) u64);

impl SystemId {
    /// The id as a number, to send elsewhere.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

/// What the features of a [`Debugger`](super::Debugger) are busy with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// Nothing: the program is between frames or phases.
    #[default]
    Idle,
    /// This system is running. Among nested features, it is the innermost.
    System(SystemId),
    /// [`Feature::tick`](super::Feature::tick) is applying the inboxes.
    Inbox,
    /// [`Feature::tick`](super::Feature::tick) is notifying the listeners.
    Listeners,
    /// [`Feature::tick`](super::Feature::tick) is running the cleanups that components declare.
    Cleanups,
}

/// A batch of any context; see [`Debugger::observing_batches`](super::Debugger::observing_batches).
#[derive(Clone, Copy)]
pub struct BatchInfo<'a> {
    pub(super) collector: CollectorId,
    pub(super) len: usize,
    pub(super) bits_at: &'a dyn Fn(usize) -> u64,
}

impl BatchInfo<'_> {
    /// The collector that it was drained from.
    pub fn collector(&self) -> CollectorId {
        self.collector
    }

    /// Its entities in order, each as [`Entity::to_bits`](crate::Entity::to_bits) gives it.
    pub fn entity_bits(&self) -> impl ExactSizeIterator<Item = u64> {
        (0..self.len).map(self.bits_at)
    }
}

impl fmt::Debug for BatchInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BatchInfo").field("collector", &self.collector).field("len", &self.len).finish()
    }
}

type BatchObserver = Box<dyn Fn(BatchInfo<'_>) + Send + Sync>;

/// What a debugger shares with its features.
#[derive(Default)]
pub struct Probe {
    state: Mutex<State>,
    pub(super) on_batch: Option<BatchObserver>,
}

#[derive(Default)]
struct State {
    activity: Activity,
    busy: Duration,
    systems: u64,
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Probe").finish_non_exhaustive()
    }
}

/// The probe behind `link`, while debugging is on.
#[inline]
pub(crate) fn if_debugging(link: &mut Weak<Probe>) -> Option<Arc<Probe>> {
    let probe = link.upgrade();
    if probe.is_none() {
        // Frees what a dropped debugger left.
        *link = Weak::new();
    }
    probe
}

impl Probe {
    pub(super) fn observing(on_batch: BatchObserver) -> Self {
        Self { state: Mutex::default(), on_batch: Some(on_batch) }
    }

    pub(super) fn activity(&self) -> Activity {
        lock(&self.state).activity
    }

    pub(super) fn busy_time(&self) -> Duration {
        lock(&self.state).busy
    }

    pub(super) fn next_id(&self) -> SystemId {
        let mut state = lock(&self.state);
        state.systems += 1;
        SystemId(state.systems)
    }

    /// Runs `work` as `activity`, and returns how long it took.
    #[cold]
    pub(crate) fn during(&self, activity: Activity, work: &mut dyn FnMut()) -> Duration {
        /// Goes back to the outer activity, after a panic too.
        struct Resume<'a>(&'a Probe, Activity);

        impl Drop for Resume<'_> {
            fn drop(&mut self) {
                lock(&self.0.state).activity = self.1;
            }
        }

        let outer = Resume(self, core::mem::replace(&mut lock(&self.state).activity, activity));
        let time = timed(work);
        if outer.1 == Activity::Idle {
            lock(&self.state).busy += time;
        }
        time
    }
}
