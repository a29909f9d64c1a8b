//! What members use, and when that makes one wait for another.

use crate::system::WaitCause;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Read,
    Write,
    /// Adds to a queue of messages, once it has run.
    Send,
    /// Drains a collector that writes to the component fill, before it runs.
    React,
}

/// How much of a field is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Whole,
    /// The values of one component of a context. Which entities have it does not change while members run.
    Column(usize),
    /// One of the collectors of a context.
    Collector,
}

#[derive(Clone, Copy)]
pub(super) struct Usage {
    /// The position among the world's fields.
    pub(super) field: usize,
    pub(super) extent: Extent,
    /// Of the component, or else of the field.
    pub(super) name: &'static str,
    pub(super) mode: Mode,
}

/// Why a member must not start before an earlier one has run.
#[derive(Clone, Copy)]
pub(super) struct Dependency {
    pub(super) cause: WaitCause,
    pub(super) subject: &'static str,
    /// Whether the earlier one's writes and messages must also have been announced.
    pub(super) announced: bool,
}

impl Usage {
    fn overlaps(self, other: Self) -> bool {
        self.field == other.field
            && (self.extent == other.extent || self.extent == Extent::Whole || other.extent == Extent::Whole)
    }

    /// Whether the two cannot be borrowed at once. Soundness rests on this.
    pub(super) fn aliases(self, other: Self) -> bool {
        self.overlaps(other)
            && matches!((self.mode, other.mode), (Mode::Write, Mode::Read | Mode::Write) | (Mode::Read, Mode::Write))
    }

    /// What this, in a later member, asks of `earlier`. Usages that alias always ask something.
    pub(super) fn dependency_on(self, earlier: Self) -> Option<Dependency> {
        // Whoever reads a whole context sees its collectors too.
        let reads_collectors = self.extent == Extent::Whole && earlier.extent != Extent::Whole;
        let (cause, announced) = match (earlier.mode, self.mode) {
            _ if earlier.aliases(self) && earlier.mode == Mode::Write => (WaitCause::Writes, reads_collectors),
            _ if earlier.aliases(self) => (WaitCause::Reads, false),
            _ if !earlier.overlaps(self) => return None,
            (Mode::Write, Mode::React) => (WaitCause::Triggers, true),
            (Mode::Send, Mode::Read | Mode::Write) => (WaitCause::Sends, true),
            (Mode::React, Mode::Read) if earlier.extent == Extent::Collector => (WaitCause::Writes, false),
            (Mode::Read, Mode::React) if self.extent == Extent::Collector => (WaitCause::Reads, false),
            _ => return None,
        };
        Some(Dependency { cause, subject: earlier.name, announced })
    }
}
