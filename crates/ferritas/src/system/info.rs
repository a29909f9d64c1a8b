//! What a debugger learns about systems.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::tree::Label;
use crate::context::Context;
use crate::storage::Schema;

/// Tells apart the systems that one [`Debugger`](super::Debugger) is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemId(pub(super) u64);

impl SystemId {
    /// The id as a number, to send elsewhere.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

/// Tells apart the collectors that exist at one time, in whichever context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CollectorId {
    context: usize,
    serial: u64,
}

impl CollectorId {
    pub(crate) fn new<C: Schema>(context: &Context<C>, serial: u64) -> Self {
        Self { context: Arc::as_ptr(&context.mailbox).addr(), serial }
    }

    /// Of the collector that was built last.
    pub(super) fn newest<C: Schema>(context: &Context<C>) -> Self {
        Self::new(context, context.collectors.iter().map(|(_, entry)| entry.serial).max().unwrap_or(0))
    }
}

/// The methods of a [`System`](super::System) that are timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// [`System::initialize`](super::System::initialize)
    Initialize,
    /// [`System::execute`](super::System::execute)
    Execute,
    /// [`System::cleanup`](super::System::cleanup)
    Cleanup,
    /// [`System::tear_down`](super::System::tear_down)
    TearDown,
}

impl Phase {
    /// The name of the method.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Initialize => "initialize",
            Self::Execute => "execute",
            Self::Cleanup => "cleanup",
            Self::TearDown => "tear_down",
        }
    }
}

/// By phase.
pub(super) type Timings = [Timing; Phase::TearDown as usize + 1];

/// How long one phase of a system took while debugging was on. With no run, all is zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    runs: u64,
    last: Duration,
    total: Duration,
    worst: Duration,
}

impl Timing {
    pub(super) fn add(&mut self, time: Duration) {
        *self = Self { runs: self.runs + 1, last: time, total: self.total + time, worst: self.worst.max(time) };
    }

    /// The number of runs that were timed.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The time of the latest run.
    pub fn last(&self) -> Duration {
        self.last
    }

    /// The mean time of a run.
    pub fn mean(&self) -> Duration {
        Duration::from_nanos((self.total.as_nanos() / u128::from(self.runs.max(1))) as u64)
    }

    /// The time of the longest run.
    pub fn worst(&self) -> Duration {
        self.worst
    }
}

/// A system or a nested feature; see [`Debugger::for_each_system`](super::Debugger::for_each_system).
pub struct SystemInfo<'a> {
    pub(super) label: &'a mut Label,
    pub(super) depth: usize,
    pub(super) is_feature: bool,
    pub(super) collectors: &'a [CollectorId],
}

impl SystemInfo<'_> {
    /// What [`Activity::System`](super::Activity::System) says while it runs.
    pub fn id(&self) -> SystemId {
        self.label.id
    }

    /// Its name when it was added.
    pub fn name(&self) -> &str {
        &self.label.name
    }

    /// The number of features between it and the outermost.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether it is a feature. Its times then include those of its systems.
    pub fn is_feature(&self) -> bool {
        self.is_feature
    }

    /// The collector of each of its monitors, if it is [reactive](super::Reactive).
    pub fn collectors(&self) -> impl ExactSizeIterator<Item = CollectorId> {
        self.collectors.iter().copied()
    }

    /// Whether it is paused itself, whatever the features above it are.
    pub fn is_paused(&self) -> bool {
        self.label.paused
    }

    /// As [`Feature::set_paused`](super::Feature::set_paused).
    pub fn set_paused(&mut self, paused: bool) {
        self.label.paused = paused;
    }

    /// The times of a phase. They outlast the debugger that gathered them.
    pub fn timing(&self, phase: Phase) -> Timing {
        self.label.timings.as_ref().map_or_else(Timing::default, |timings| timings[phase as usize])
    }

    /// Forgets the times of every phase.
    pub fn reset_timings(&mut self) {
        self.label.timings = None;
    }
}

impl fmt::Debug for SystemInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SystemInfo").field("id", &self.id()).field("name", &self.name()).finish_non_exhaustive()
    }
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
