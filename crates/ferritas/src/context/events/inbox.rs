//! Edits from outside the frame.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use core::fmt;
use core::marker::PhantomData;

use super::queue::{ClosurePool, Edit, Ticket, edit_methods};
use crate::context::Context;
use crate::context::bundle::Bundle;
use crate::context::untyped::Core;
use crate::schema::{Component, Entity, Error, Flag, Has, Schema};
use crate::util::platform::{Mutex, get_mut, lock};

#[derive(Default)]
struct InboxQueue {
    closures: ClosurePool,
    order: VecDeque<Ticket>,
}

impl InboxQueue {
    fn run(&mut self, core: &mut Core) -> Result<(), Error> {
        while let Some(ticket) = self.order.pop_front() {
            self.closures.run(ticket, core)?;
        }
        self.closures.clear();
        Ok(())
    }
}

/// Lets UI callbacks and other threads queue edits for the next frame. Get one from [`Context::inbox`].
///
/// [`Feature::tick`](crate::Feature::tick) applies them first thing, in the order queued. An edit of an
/// entity that has died since is skipped. After a refused one, the rest wait for the next frame.
///
/// ```
/// # use ferritas::prelude::*;
/// # #[derive(Component, Clone)] struct Health(i32);
/// # context!(Game: Health);
/// # let mut game = Context::<Game>::new();
/// let inbox = game.inbox();
/// std::thread::spawn(move || inbox.spawn(Health(10))).join().unwrap();
/// assert!(game.is_empty());
///
/// Feature::new("game").tick(&mut game);
/// assert_eq!(game.len(), 1);
/// ```
pub struct Inbox<C: Schema> {
    queue: Arc<Mutex<InboxQueue>>,
    schema: PhantomData<fn(C) -> C>,
}

impl<C: Schema> Inbox<C> {
    fn push(&self, edit: impl Edit) {
        let mut queue = lock(&self.queue);
        let ticket = queue.closures.push(edit);
        queue.order.push_back(ticket);
    }

    edit_methods!();
}

impl<C: Schema> Clone for Inbox<C> {
    fn clone(&self) -> Self {
        Self { queue: Arc::clone(&self.queue), schema: PhantomData }
    }
}

impl<C: Schema> fmt::Debug for Inbox<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inbox").field("queued", &lock(&self.queue).order.len()).finish()
    }
}

/// The context's end of its inbox.
#[derive(Default)]
pub(in crate::context) struct InboxReceiver {
    queue: Arc<Mutex<InboxQueue>>,
    /// What was taken from the inbox and has not run yet.
    backlog: Mutex<InboxQueue>,
}

impl<C: Schema> Context<C> {
    /// A handle through which anyone can queue edits for the next frame.
    pub fn inbox(&self) -> Inbox<C> {
        Inbox { queue: Arc::clone(&self.core.inbox.queue), schema: PhantomData }
    }
}

impl Core {
    pub(in crate::context) fn run_inbox(&mut self) -> Result<(), Error> {
        let mut edits = core::mem::take(get_mut(&mut self.inbox.backlog));
        let outcome = self.guarded(|core| {
            edits.run(core)?;
            core::mem::swap(&mut edits, &mut lock(&core.inbox.queue));
            edits.run(core)
        });
        *get_mut(&mut self.inbox.backlog) = edits;
        self.panic.resume();
        outcome.unwrap_or(Ok(()))
    }
}
