//! The writes of a query that runs apart from its context, and is announced later.

use super::change::Operation;
use super::in_place::QueryShape;
use crate::context::untyped::Core;
use crate::observe::Write;
use crate::schema::Error;
use crate::schema::terms::Access;
use crate::storage::Slot;
use crate::util::prelude::*;

/// What one query has handed out. It is opened, filled, closed and announced, and no entity may gain or lose a
/// component meanwhile.
pub(crate) struct WriteLog {
    shape: &'static QueryShape,
    written: Box<[(usize, Access)]>,
    tracking: bool,
    /// Whether it is open and somebody watches one of `written`.
    watched: bool,
    /// Every matching slot below these has been handed out: by the latest iterator, and by earlier ones.
    reach: usize,
    earlier_reach: usize,
    /// Handed out one by one, in this order.
    slots: Vec<Slot>,
    /// What waits to be announced.
    writes: Vec<Write>,
}

impl WriteLog {
    pub(in crate::context) fn new(shape: &'static QueryShape) -> Self {
        let mut written = Vec::new();
        shape.terms.each_written(&mut |column, access| written.push((column, access)));
        let tracking = shape.terms.has_access(Access::Tracked);
        let (slots, writes) = Default::default();
        Self { shape, written: written.into(), tracking, watched: false, reach: 0, earlier_reach: 0, slots, writes }
    }

    /// A column whose writes by this query a handler may hear of.
    pub(crate) fn handled_column(&self, core: &Core) -> Option<usize> {
        self.written.iter().map(|&(column, _)| column).find(|&column| core.handles_writes(column))
    }

    /// Readies the columns. `core` has caught up.
    #[inline]
    pub(crate) fn open(&mut self, core: &mut Core) {
        if self.written.iter().any(|&(column, _)| core.watches_writes(column)) {
            self.open_watched(core);
        }
    }

    fn open_watched(&mut self, core: &mut Core) {
        self.written.iter().for_each(|&(column, access)| core.before_query_writes(self.shape, None, column, access));
        self.watched = true;
    }

    #[inline]
    pub(crate) fn is_tracking(&self) -> bool {
        self.tracking
    }

    /// Makes room for the marks of the tracked terms. It runs no user code.
    pub(crate) fn cover_marks(&self, core: &mut Core) {
        let tracked = self.written.iter().filter(|&&(_, access)| access == Access::Tracked);
        tracked.for_each(|&(column, _)| core.storage.cover_marks(column));
    }

    /// Where a new iterator keeps its reach, if anybody cares.
    #[inline(always)]
    pub(crate) fn next_reach(&mut self) -> Option<&mut usize> {
        self.earlier_reach = self.earlier_reach.max(self.reach);
        self.watched.then_some(&mut self.reach)
    }

    #[inline(always)]
    pub(crate) fn note(&mut self, slot: Slot) {
        if self.watched {
            self.slots.push(slot);
        }
    }

    /// Whether there may be something to announce.
    #[inline]
    pub(crate) fn is_pending(&self) -> bool {
        self.watched || !self.writes.is_empty()
    }

    fn list(&mut self, core: &mut Core) {
        if !core::mem::take(&mut self.watched) {
            return;
        }
        let reach = core::mem::take(&mut self.reach).max(core::mem::take(&mut self.earlier_reach));
        core.list_query_writes(self.shape, None, reach, &mut self.writes);
        for slot in self.slots.drain(..) {
            for &(column, access) in &self.written {
                if core.watches_writes(column) && core.storage.has(column, slot) {
                    let mut write = [Write::one(column, slot)];
                    core.narrow_to_marked(access, &mut write);
                    self.writes.extend(write);
                }
            }
        }
    }

    /// Lets other queries use the columns before the writes are announced. Trackers, to which order means nothing,
    /// hear at once, so that what is computed from them is current.
    pub(crate) fn close(&mut self, core: &mut Core) {
        self.list(core);
        for writes in self.writes.chunk_by(|left, right| left.column == right.column) {
            core.observers.mark_trackers(writes[0].column, writes.iter().map(|write| (write.block, write.mask)));
        }
    }

    /// Tells collectors and handlers, and runs the edits that those queue. It need not have been closed.
    pub(crate) fn announce(&mut self, core: &mut Core) -> Result<(), Error> {
        self.list(core);
        core.call(|call| {
            // Taken, so that a panic cannot leave them to be announced twice.
            let mut writes = core::mem::take(&mut self.writes);
            call.notify(Operation::Edit, &writes);
            writes.clear();
            self.writes = writes;
            Ok(())
        })?;
        core.catch_up()
    }
}
