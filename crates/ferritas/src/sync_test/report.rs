//! What a sync test has found.

use core::fmt;

use crate::save::{self, Diff};
use crate::system::{Phase, Step};
use crate::util::prelude::*;

/// Why a frame has failed a [`SyncTest`](super::SyncTest). Its text names the system, the entity, the component, and
/// the values of the first and the second run.
pub struct Desync(Box<Details>);

struct Details {
    tick: u64,
    culprit: Culprit,
    evidence: Evidence,
}

enum Culprit {
    Save,
    System { path: String, phase: Phase },
    Listeners,
    Cleanups,
}

enum Evidence {
    State(Diff),
    Pending(String),
    Error(save::Error),
}

impl Desync {
    /// `step` is `None` for a difference before the first.
    fn new(tick: u64, step: Option<&Step>, evidence: Evidence) -> Self {
        let culprit = match step {
            None => Culprit::Save,
            Some(Step::System(leaf, phase)) => Culprit::System { path: leaf.path.clone(), phase: *phase },
            Some(Step::Listeners) => Culprit::Listeners,
            Some(Step::Cleanups) => Culprit::Cleanups,
        };
        Self(Box::new(Details { tick, culprit, evidence }))
    }

    pub(super) fn in_state(tick: u64, step: Option<&Step>, diff: Diff) -> Self {
        Self::new(tick, step, Evidence::State(diff))
    }

    pub(super) fn in_pending(tick: u64, step: Option<&Step>, difference: String) -> Self {
        Self::new(tick, step, Evidence::Pending(difference))
    }

    pub(super) fn unsavable(tick: u64, error: save::Error) -> Self {
        Self::new(tick, None, Evidence::Error(error))
    }

    /// Which of the test's ticks failed, counted from 1.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// The path of the first system whose writes differ, as in `game/physics/collide`, which may be a member of a
    /// stage. It is `None` if the fault lies with listeners, handlers or saving.
    pub fn system(&self) -> Option<&str> {
        match &self.0.culprit {
            Culprit::System { path, .. } => Some(path),
            _ => None,
        }
    }

    /// How the first run differs from the second, just after that system. It is `None` if they differ only in what
    /// waits in collectors or inboxes, or if there was no second run.
    pub fn diff(&self) -> Option<&Diff> {
        match &self.0.evidence {
            Evidence::State(diff) => Some(diff),
            _ => None,
        }
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {} failed the sync test: ", self.0.tick)?;
        let evidence: &dyn fmt::Display = match &self.0.evidence {
            Evidence::State(diff) => diff,
            Evidence::Pending(difference) => difference,
            Evidence::Error(error) => return error.fmt(f),
        };
        match &self.0.culprit {
            Culprit::System { path, phase } => write!(
                f,
                "`{}` of the system `{path}` wrote something else when it ran again.\n{evidence}\nLook for state in its \
                 fields or captures, for the order of a HashMap, and for clocks.",
                phase.name()
            ),
            Culprit::Listeners => write!(
                f,
                "a listener changed the simulation, and a replay runs no listeners.\n{evidence}\nMove that change to a \
                 reactive system, or mark the component `transient`."
            ),
            Culprit::Cleanups => write!(
                f,
                "the components' cleanups had another effect when they ran again.\n{evidence}\nLook for state in the \
                 handlers that they fire."
            ),
            Culprit::Save => write!(
                f,
                "the state came back changed from a save or a snapshot.\n{evidence}\nLook at how that type is \
                 serialized and cloned."
            ),
        }
    }
}

// As `Display`, for `unwrap` and `main`.
impl fmt::Debug for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Desync {}
