//! The edits that handlers queue.

use std::fmt;

use super::callback::Origin;
use super::queue::{Edit, Lanes, Ticket, edit_methods};
use crate::component::{Component, Flag};
use crate::context::{Bundle, Context};
use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::fault::own;
use crate::storage::{Has, LocalSchema, Mode, Schema};

/// One call may lead to this many queued edits, plus `EDITS_PER_ENTITY` for each entity of the context
/// and each edit that the call's own handlers queued.
const BASE_EDITS: usize = 100_000;
const EDITS_PER_ENTITY: usize = 16;

type LocalEdit<C> = <<C as Schema>::Mode as Mode>::LocalOnly<Box<dyn FnOnce(&mut Context<C>)>>;

#[derive(Clone, Copy)]
pub(super) struct Author {
    /// Orders handlers by when they subscribed.
    pub(super) serial: u64,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy)]
enum Stored {
    Lane(Ticket),
    Local(usize),
}

#[derive(Clone, Copy)]
struct Queued {
    author: Author,
    sequence: usize,
    stored: Stored,
}

/// Where a handler queues edits of its context.
///
/// They run before the outermost call returns, in the order in which their handlers subscribed; the
/// edits that they cause in turn run after them. An edit of an entity that has died since is skipped.
///
/// A refused edit ends the queue with [`ErrorKind::QueuedEdit`]. So does, with
/// [`ErrorKind::RunawayChain`], a chain of more than 100,000 edits, plus 16 for each entity and each
/// edit in the first round. A panic ends the queue too. Earlier changes stand.
pub struct Edits<C: Schema> {
    lanes: Lanes<C>,
    local: Vec<Option<LocalEdit<C>>>,
    queued: Vec<Queued>,
    /// The handler that is running.
    pub(super) author: Option<Author>,
    pub(super) unsubscribed: bool,
}

impl<C: Schema> Edits<C> {
    pub(crate) fn new() -> Self {
        Self { lanes: Lanes::default(), local: Vec::new(), queued: Vec::new(), author: None, unsubscribed: false }
    }

    fn enqueue(&mut self, stored: Stored) {
        let author = self.author.expect("only a running handler is given the edits");
        self.queued.push(Queued { author, sequence: self.queued.len(), stored });
    }

    fn push(&mut self, edit: impl Edit<C>) {
        let ticket = self.lanes.push(edit);
        self.enqueue(Stored::Lane(ticket));
    }

    edit_methods!(mut);

    /// Like [`run`](Self::run), for an edit that is not `Send`.
    pub fn run_local(&mut self, edit: impl FnOnce(&mut Context<C>) + 'static)
    where
        C: LocalSchema,
    {
        self.local.push(Some(Box::new(edit)));
        self.enqueue(Stored::Local(self.local.len() - 1));
    }

    /// Unsubscribes the running handler. What it has queued still runs.
    pub fn unsubscribe(&mut self) {
        self.unsubscribed = true;
    }

    fn clear(&mut self) {
        self.queued.clear();
        self.lanes.clear();
        self.local.clear();
    }

    fn run_round(&mut self, context: &mut Context<C>, budget: &mut usize) -> Result<(), Error> {
        self.queued.sort_unstable_by_key(|queued| (queued.author.serial, queued.sequence));
        for &Queued { author: Author { origin, .. }, stored, .. } in &self.queued {
            *budget = budget.checked_sub(1).ok_or_else(|| {
                let message = format!(
                    "the handlers of {} keep triggering each other: stopped at an edit of {origin}. \
                     Make it queue an edit only when that changes something.",
                    C::NAME
                );
                Error::new(ErrorKind::RunawayChain, message)
            })?;
            match stored {
                Stored::Lane(ticket) => self.lanes.run(ticket, context).map_err(|cause| {
                    let message = format!("an edit queued by the handler {origin} was refused: {cause}");
                    Error::new(ErrorKind::QueuedEdit, message).caused_by(cause)
                })?,
                Stored::Local(position) => {
                    if let Some(edit) = self.local[position].take() {
                        C::Mode::unwrap(edit)(context);
                    }
                }
            }
        }
        Ok(())
    }
}

impl<C: Schema> fmt::Debug for Edits<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edits").field("queued", &self.queued.len()).finish()
    }
}

impl<C: Schema> Context<C> {
    /// Ends a call that may have run user code: runs the edits that handlers queued, and lets a panic
    /// that was held back go on.
    #[inline]
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        let outcome =
            if own(&mut self.edits).queued.is_empty() || self.running_edits { Ok(()) } else { self.run_edits() };
        self.fault.resume();
        outcome
    }

    #[inline(never)]
    fn run_edits(&mut self) -> Result<(), Error> {
        let mut round = std::mem::replace(own(&mut self.spare_edits), Edits::new());
        let mut budget = BASE_EDITS + EDITS_PER_ENTITY * (self.len() + own(&mut self.edits).queued.len());
        let mut outcome = Ok(());
        self.running_edits = true;
        while !own(&mut self.edits).queued.is_empty() {
            std::mem::swap(&mut round, own(&mut self.edits));
            if outcome.is_ok() && !self.fault.is_held() {
                outcome = self.guarded(|this| round.run_round(this, &mut budget)).unwrap_or(Ok(()));
            }
            self.fault.catch(|| round.clear());
        }
        self.running_edits = false;
        *own(&mut self.spare_edits) = round;
        outcome
    }
}
