//! Everything that has been recorded.

use std::collections::VecDeque;

use ferritas::inspect::{Activity, BatchInfo, Debugger};
use ferritas::{Entity, Schema};

use super::batch::Reacting;
use super::change::{Author, Stamp};
use super::history::{History, Subject};
use super::life::Ending;
use super::why::Why;
use crate::roster::Roster;

#[derive(Default)]
pub struct Log {
    /// The frame that is running, or ran last.
    pub(super) frame: u64,
    pub(super) in_inspector: bool,
    pub(super) roster: Roster,
    /// The number of the latest batch. None is used twice in a run of the game.
    pub(super) last_batch: u64,
    pub(super) reacting: Option<Reacting>,
    pub(super) whys: Vec<Why>,
    pub(super) histories: VecDeque<History>,
    pub(super) dropped_histories: VecDeque<Subject>,
}

impl Log {
    /// For a change of this entity that is happening now.
    pub(super) fn stamp(&mut self, debugger: &Debugger, context: &str, entity: u64) -> Stamp {
        let author = match debugger.activity() {
            Activity::System(system) => {
                let system = self.roster.number(system);
                Author::System { system, batch: self.link_to_batch(system, context, entity) }
            }
            _ if self.in_inspector => Author::Other("the inspector"),
            Activity::Inbox => Author::Other("the inbox"),
            Activity::Listeners => Author::Other("a listener"),
            Activity::Cleanups => Author::Other("a component's cleanup"),
            _ => Author::Other("code outside the systems"),
        };
        Stamp { frame: self.frame, author }
    }

    pub(super) fn note_batch(&mut self, batch: BatchInfo<'_>) {
        self.reacting = self.whys.iter_mut().find_map(|why| why.note_batch(self.last_batch + 1, self.frame, batch));
        self.last_batch += u64::from(self.reacting.is_some());
    }

    /// The recorded batch that `system` is working on. It keeps the causes of `entity`, which is being changed.
    fn link_to_batch(&mut self, system: u64, context: &str, entity: u64) -> Option<u64> {
        let reacting = self.reacting.as_mut().filter(|reacting| reacting.system == system)?;
        let batch = self.whys.iter_mut().find(|why| why.system == system)?.batches.back_mut()?;
        batch.link(reacting, context, entity);
        Some(self.last_batch)
    }

    pub(super) fn end_recordings(&mut self, reason: &'static str) {
        let ending = Ending { frame: self.frame, reason };
        self.whys.iter_mut().for_each(|why| why.end(ending));
        self.histories.iter_mut().for_each(|history| history.end(ending));
    }

    pub(super) fn history_of<C: Schema>(&mut self, entity: Entity<C>) -> Option<&mut History> {
        self.histories.iter_mut().find(|history| history.subject.is(entity))
    }
}
