//! Edits from outside the frame.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::queue::{Edit, Lanes, Ticket, edit_methods};
use crate::component::{Component, Flag};
use crate::context::{Bundle, Context};
use crate::entity::Entity;
use crate::error::Error;
use crate::fault::{lock, own};
use crate::storage::{Has, Schema};

struct Letters<C: Schema> {
    lanes: Lanes<C>,
    order: VecDeque<Ticket>,
}

impl<C: Schema> Default for Letters<C> {
    fn default() -> Self {
        Self { lanes: Lanes::default(), order: VecDeque::new() }
    }
}

impl<C: Schema> Letters<C> {
    fn run(&mut self, context: &mut Context<C>) -> Result<(), Error> {
        while let Some(ticket) = self.order.pop_front() {
            self.lanes.run(ticket, context)?;
        }
        self.lanes.clear();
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
pub struct Inbox<C: Schema>(Arc<Mutex<Letters<C>>>);

impl<C: Schema> Inbox<C> {
    fn push(&self, edit: impl Edit<C>) {
        let mut letters = lock(&self.0);
        let ticket = letters.lanes.push(edit);
        letters.order.push_back(ticket);
    }

    edit_methods!();
}

impl<C: Schema> Clone for Inbox<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<C: Schema> fmt::Debug for Inbox<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inbox").field("queued", &lock(&self.0).order.len()).finish()
    }
}

/// The context's end of its inbox.
pub(crate) struct Intake<C: Schema> {
    inbox: Inbox<C>,
    /// What was taken from the inbox and has not run yet.
    backlog: Mutex<Letters<C>>,
}

impl<C: Schema> Intake<C> {
    pub(crate) fn new() -> Self {
        Self { inbox: Inbox(Arc::default()), backlog: Mutex::default() }
    }
}

impl<C: Schema> Context<C> {
    /// A handle through which anyone can queue edits for the next frame.
    pub fn inbox(&self) -> Inbox<C> {
        self.intake.inbox.clone()
    }

    pub(crate) fn run_inbox(&mut self) -> Result<(), Error> {
        let mut letters = std::mem::take(own(&mut self.intake.backlog));
        let outcome = self.guarded(|this| {
            letters.run(this)?;
            std::mem::swap(&mut letters, &mut lock(&this.intake.inbox.0));
            letters.run(this)
        });
        *own(&mut self.intake.backlog) = letters;
        self.fault.resume();
        outcome.unwrap_or(Ok(()))
    }
}
