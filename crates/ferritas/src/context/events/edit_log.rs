//! Edits that are queued apart from a context, on any thread, and run later in one fixed order.

use core::fmt::Display;

use super::edits::{Author, EditQueue, Edits};
use super::origin::Origin;
use crate::context::untyped::Core;
use crate::fetch::{Iter, QueryData, QueryItem};
use crate::schema::{Error, ErrorKind, Schema};
use crate::util::DeferredPanic;
use crate::util::prelude::*;

/// Queues of edits for one kind of context, in the order in which they run. A parallel loop takes one for each piece.
#[derive(Default)]
pub(crate) struct EditLog {
    /// Those from `len` on are kept for their memory.
    queues: Vec<EditQueue>,
    len: usize,
}

impl EditLog {
    /// The next `count` queues, which do not count as used yet.
    fn spare(&mut self, count: usize) -> &mut [EditQueue] {
        while self.queues.len() < self.len + count {
            let mut queue = EditQueue::default();
            queue.author = Some(Author { serial: 0, origin: Origin::of(self) });
            self.queues.push(queue);
        }
        let spare = &mut self.queues[self.len..][..count];
        // A loop that panicked has left edits behind.
        spare.iter_mut().for_each(EditQueue::clear);
        spare
    }

    /// Makes sure that there is a [`last`](Self::last) queue.
    pub(crate) fn open(&mut self) {
        if self.len == 0 {
            self.spare(1);
            self.len = 1;
        }
    }

    #[inline]
    pub(crate) fn last<C: Schema>(&self) -> &Edits<C> {
        Edits::of_shared(&self.queues[self.len - 1])
    }

    #[inline]
    pub(crate) fn last_mut<C: Schema>(&mut self) -> &mut Edits<C> {
        Edits::of(&mut self.queues[self.len - 1])
    }

    /// Adds what `f` queues, in the order of the items. If it panics, that adds nothing.
    pub(crate) fn par_for_each<'a, C: Schema, Q: QueryData<C>>(
        &mut self,
        items: Iter<'a, C, Q>,
        f: impl Fn(QueryItem<'a, C, Q>, &mut Edits<C>) + Sync,
    ) where
        QueryItem<'a, C, Q>: Send,
        Edits<C>: Send,
    {
        let count = items.piece_count();
        items.par_for_each_in(self.spare(count), |item, queue| f(item, Edits::of(queue)));
        self.len += count;
    }

    /// Runs the edits that `author` has queued, up to one that is refused or panics, and drops the rest.
    pub(crate) fn run(&mut self, core: &mut Core, author: &dyn Display) -> Result<(), Error> {
        let (queues, mut panic) = (&mut self.queues[..core::mem::take(&mut self.len)], DeferredPanic::default());
        let outcome = panic.catch(|| queues.iter_mut().try_for_each(|queue| queue.run_in_order(core)));
        queues.iter_mut().for_each(|queue| _ = panic.catch(|| queue.clear()));
        panic.resume();
        outcome.unwrap_or(Ok(())).map_err(|cause| {
            let message = format!("an edit queued by {author} was refused: {cause}");
            Error::new(ErrorKind::QueuedEdit, message).caused_by(cause)
        })
    }
}
