//! How long systems take.

use core::time::Duration;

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
