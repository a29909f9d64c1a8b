//! Why a member of a stage does not run sooner.

use core::fmt;

use crate::util::prelude::*;

/// What keeps a member of a [`Stage`](crate::stage::Stage) out of the wave before its own; see
/// [`SystemInfo::wait`](super::SystemInfo::wait). It displays as a phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wait {
    pub(crate) member: String,
    pub(crate) subject: String,
    pub(crate) cause: WaitCause,
}

/// How the two members of a [`Wait`] meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WaitCause {
    /// The earlier one writes what this one uses.
    Writes,
    /// The earlier one reads what this one changes.
    Reads,
    /// The earlier one writes what this one reacts to.
    Triggers,
    /// The earlier one sends messages that this one can read.
    Sends,
    /// The earlier one writes a component that a handler watches, so every later member waits.
    Handler,
}

impl Wait {
    /// The name of the earlier member that it waits for.
    pub fn member(&self) -> &str {
        &self.member
    }

    /// The name of the component, or of the world's field, that they meet at.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// How they meet.
    pub fn cause(&self) -> WaitCause {
        self.cause
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, rest) = match self.cause {
            WaitCause::Writes => ("writes", ""),
            WaitCause::Reads => ("reads", ""),
            WaitCause::Triggers => ("triggers it by writing", ""),
            WaitCause::Sends => ("sends to", ""),
            WaitCause::Handler => ("writes", " while a handler watches"),
        };
        write!(f, "waits for {}, which {verb} {}{rest}", self.member, self.subject)
    }
}
