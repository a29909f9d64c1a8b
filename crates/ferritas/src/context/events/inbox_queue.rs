//! The context's end of its inbox: applying the edits, and copying and restoring those that are state.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use core::panic::Location;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

use super::queue::{ClosurePool, Ticket};
use super::tick_edits::{EditPool, Gap, TickEdit, TickEdits};
use crate::context::untyped::Core;
use crate::schema::Error;
use crate::util::DeferredPanic;
use crate::util::platform::{Mutex, MutexGuard, get_mut, lock, thread_token};
use crate::util::prelude::*;

pub(super) enum Entry {
    Tick(TickEdit),
    /// `in_tick` is where a system has queued it, if one has.
    Closure {
        ticket: Ticket,
        in_tick: Option<&'static Location<'static>>,
    },
}

#[derive(Default)]
pub(super) struct InboxQueue {
    pub(super) closures: ClosurePool,
    pub(super) pool: EditPool,
    pub(super) order: VecDeque<Entry>,
}

impl InboxQueue {
    fn run(&mut self, core: &mut Core) -> Result<(), Error> {
        while let Some(entry) = self.order.pop_front() {
            match entry {
                Entry::Closure { ticket, .. } => self.closures.run(ticket, core)?,
                Entry::Tick(mut edit) => {
                    edit.run(core)?;
                    self.pool.recycle(edit);
                }
            }
        }
        self.closures.clear();
        Ok(())
    }

    fn copy_to(&self, copy: &mut TickEdits) {
        for entry in &self.order {
            let gap = match entry {
                Entry::Tick(edit) => {
                    copy.edits.push(copy.pool.copy(edit));
                    edit.values()
                        .find(|value| !value.info().is_cloneable())
                        .map(|value| Gap::NotClone(value.info().name()))
                }
                Entry::Closure { in_tick, .. } => in_tick.map(Gap::Closure),
            };
            copy.gap = copy.gap.or(gap);
        }
    }

    /// Takes out all that systems have queued. Their closures are dropped with the others, after the next run.
    fn move_to(&mut self, removed: &mut Vec<TickEdit>) {
        for _ in 0..self.order.len() {
            match self.order.pop_front() {
                Some(Entry::Tick(edit)) => removed.push(edit),
                Some(external @ Entry::Closure { in_tick: None, .. }) => self.order.push_back(external),
                _ => {}
            }
        }
    }
}

#[derive(Default)]
pub(super) struct SharedInbox {
    pub(super) queue: Mutex<InboxQueue>,
    /// Whether `queue` has changed since it was last taken. It spares most frames the lock, under which it is written.
    changed: AtomicBool,
    /// The [`thread_token`] of the thread that is ticking the context, or 0. Only that thread acts on its value.
    ticking: AtomicUsize,
}

impl SharedInbox {
    pub(super) fn lock_to_change(&self) -> MutexGuard<'_, InboxQueue> {
        let queue = lock(&self.queue);
        self.changed.store(true, Relaxed);
        queue
    }

    fn trade(&self, empty: &mut InboxQueue) {
        let mut queue = lock(&self.queue);
        self.changed.store(false, Relaxed);
        core::mem::swap(empty, &mut queue);
    }

    pub(super) fn is_ticking_here(&self) -> bool {
        self.ticking.load(Relaxed) == thread_token()
    }
}

#[derive(Default)]
pub(in crate::context) struct InboxReceiver {
    pub(super) shared: Arc<SharedInbox>,
    /// What was taken from the inbox and has not run yet.
    backlog: Mutex<InboxQueue>,
    /// How many ticks are under way: a system may tick a feature of its own.
    ticks: usize,
    /// The edits that a restore is handling, by the pool that they go back to.
    of_backlog: Vec<TickEdit>,
    of_shared: Vec<TickEdit>,
}

impl InboxReceiver {
    #[inline]
    pub(in crate::context) fn set_ticking(&mut self, begins: bool) {
        self.ticks = if begins { self.ticks + 1 } else { self.ticks.saturating_sub(1) };
        self.shared.ticking.store(if self.ticks > 0 { thread_token() } else { 0 }, Relaxed);
    }

    pub(in crate::context) fn is_ticking(&self) -> bool {
        self.ticks != 0
    }

    /// Makes the clones that a restore to `saved` needs. [`end_restore`](Self::end_restore) must follow.
    pub(in crate::context) fn prepare_restore(&mut self, saved: &TickEdits) {
        let pool = &mut get_mut(&mut self.backlog).pool;
        self.of_backlog.extend(saved.edits.iter().map(|edit| pool.copy(edit)));
    }

    /// Exchanges what systems have queued for the clones, which come before all that others have queued.
    pub(in crate::context) fn commit_restore(&mut self) {
        let (backlog, clones) = (get_mut(&mut self.backlog), self.of_backlog.len());
        backlog.move_to(&mut self.of_backlog);
        self.shared.lock_to_change().move_to(&mut self.of_shared);
        self.of_backlog.drain(..clones).rev().for_each(|edit| backlog.order.push_front(Entry::Tick(edit)));
    }

    /// Drops the edits that a restore has displaced, or those that it has cloned in vain.
    pub(in crate::context) fn end_restore(&mut self, panic: &DeferredPanic) {
        // Before the lock is taken, since a destructor may use the inbox.
        self.of_backlog.iter_mut().chain(&mut self.of_shared).for_each(|edit| edit.drop_values(panic));
        self.of_backlog.drain(..).for_each(|edit| get_mut(&mut self.backlog).pool.recycle(edit));
        self.of_shared.drain(..).for_each(|edit| lock(&self.shared.queue).pool.recycle(edit));
    }
}

impl Core {
    #[inline]
    pub(in crate::context) fn run_inbox(&mut self) -> Result<(), Error> {
        let idle = !self.inbox.shared.changed.load(Relaxed) && get_mut(&mut self.inbox.backlog).order.is_empty();
        if idle { Ok(()) } else { self.run_waiting_edits() }
    }

    fn run_waiting_edits(&mut self) -> Result<(), Error> {
        let mut edits = core::mem::take(get_mut(&mut self.inbox.backlog));
        let outcome = self.guarded(|core| {
            edits.run(core)?;
            core.inbox.shared.trade(&mut edits);
            edits.run(core)
        });
        *get_mut(&mut self.inbox.backlog) = edits;
        self.panic.resume();
        outcome.unwrap_or(Ok(()))
    }

    /// Makes `copy` what systems have queued.
    pub(crate) fn copy_tick_edits(&self, copy: &mut TickEdits) {
        copy.clear();
        lock(&self.inbox.backlog).copy_to(copy);
        lock(&self.inbox.shared.queue).copy_to(copy);
    }
}
