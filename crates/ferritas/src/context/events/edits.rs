//! The edits that handlers queue.

use core::fmt;
use core::marker::PhantomData;

use super::origin::Origin;
use super::queue::{self, ClosurePool, Edit, Ticket};
use crate::context::Context;
use crate::context::bundle::Bundle;
use crate::context::casts::LocalOnly;
use crate::context::untyped::Core;
use crate::schema::{Component, Entity, Error, ErrorKind, Flag, Has, LocalSchema, Schema};
use crate::util::prelude::*;

/// One call may lead to this many queued edits, plus `EDITS_PER_ENTITY` for each entity of the context
/// and each edit that the call's own handlers queued.
const BASE_EDITS: usize = 100_000;
const EDITS_PER_ENTITY: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Author {
    /// Orders handlers by when they subscribed.
    pub(super) serial: u64,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy)]
struct Queued {
    author: Author,
    sequence: usize,
    ticket: Ticket,
}

/// [`Edits`] without their kind of context.
#[derive(Default)]
pub(super) struct EditQueue {
    closures: ClosurePool,
    queued: Vec<Queued>,
    /// The handler that is running.
    pub(super) author: Option<Author>,
    pub(super) unsubscribed: bool,
}

impl EditQueue {
    fn enqueue(&mut self, ticket: Ticket) {
        let author = self.author.expect("only a running handler is given the edits");
        self.queued.push(Queued { author, sequence: self.queued.len(), ticket });
    }

    pub(super) fn clear(&mut self) {
        self.queued.clear();
        self.closures.clear();
    }

    /// Runs the edits in the order queued, up to one that is refused.
    pub(super) fn run_in_order(&mut self, core: &mut Core) -> Result<(), Error> {
        self.queued.iter().try_for_each(|queued| self.closures.run(queued.ticket, core))
    }

    fn run_round(&mut self, core: &mut Core, budget: &mut usize) -> Result<(), Error> {
        self.queued.sort_unstable_by_key(|queued| (queued.author.serial, queued.sequence));
        for &Queued { author: Author { origin, .. }, ticket, .. } in &self.queued {
            *budget = budget.checked_sub(1).ok_or_else(|| {
                let message = format!(
                    "the handlers of {} keep triggering each other: stopped at an edit of {origin}. \
                     Make it queue an edit only when that changes something.",
                    core.schema().name
                );
                Error::new(ErrorKind::RunawayChain, message)
            })?;
            self.closures.run(ticket, core).map_err(|cause| {
                let message = format!("an edit queued by the handler {origin} was refused: {cause}");
                Error::new(ErrorKind::QueuedEdit, message).caused_by(cause)
            })?;
        }
        Ok(())
    }
}

/// Where edits of a context are queued: by a handler, by a member of a stage through its
/// [`Commands`](crate::stage::Commands), or by [`par_for_each_queued`](crate::Query::par_for_each_queued).
///
/// Those of handlers run before the outermost call returns, in the order in which their handlers subscribed; the
/// edits that they cause in turn run after them. An edit of an entity that has died since is skipped.
///
/// A refused edit ends the queue with [`ErrorKind::QueuedEdit`]. So does, with
/// [`ErrorKind::RunawayChain`], a chain of more than 100,000 edits, plus 16 for each entity and each
/// edit in the first round. A panic ends the queue too. Earlier changes stand.
#[cfg_attr(not(doc), repr(transparent))] // for our casts, and no promise to users
pub struct Edits<C: Schema> {
    queue: EditQueue,
    /// The queue claims to be `Send`; this takes that back for a `local` context.
    mode: PhantomData<C::Mode>,
}

impl<C: Schema> Edits<C> {
    /// `queue` is of a context of kind `C`; its edits would panic on any other.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn of(queue: &mut EditQueue) -> &mut Self {
        // SAFETY: `Self` is `repr(transparent)`.
        unsafe { &mut *core::ptr::from_mut(queue).cast() }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn of_shared(queue: &EditQueue) -> &Self {
        // SAFETY: `Self` is `repr(transparent)`.
        unsafe { &*core::ptr::from_ref(queue).cast() }
    }

    fn push(&mut self, edit: impl Edit) {
        let ticket = self.queue.closures.push(edit);
        self.queue.enqueue(ticket);
    }

    /// Queues [`Context::spawn`].
    pub fn spawn(&mut self, bundle: impl Bundle<C> + Send) {
        self.push(queue::spawn(bundle));
    }

    /// Queues [`Context::add`].
    pub fn add<T: Component + Send>(&mut self, entity: Entity<C>, value: T)
    where
        C: Has<T>,
    {
        self.push(queue::on(entity, move |context| context.try_add(entity, value)));
    }

    /// Queues [`Context::replace`].
    pub fn replace<T: Component + Send>(&mut self, entity: Entity<C>, value: T)
    where
        C: Has<T>,
    {
        self.push(queue::on(entity, move |context| context.try_replace(entity, value)));
    }

    /// Queues [`Context::modify`].
    pub fn modify<T: Component>(&mut self, entity: Entity<C>, edit: impl FnOnce(&mut T) + Send + 'static)
    where
        C: Has<T>,
    {
        self.push(queue::on(entity, move |context| context.try_modify(entity, edit)));
    }

    /// Queues [`Context::remove`].
    pub fn remove<T: Component>(&mut self, entity: Entity<C>)
    where
        C: Has<T>,
    {
        self.push(queue::on(entity, move |context| context.try_remove::<T>(entity)));
    }

    /// Like [`remove`](Self::remove), but does nothing if the entity lacks a `T` by then.
    pub fn remove_if_present<T: Component>(&mut self, entity: Entity<C>)
    where
        C: Has<T>,
    {
        self.push(queue::on(entity, move |context| context.core.set_flag(entity.raw, C::INDEX, None)));
    }

    /// Queues [`Context::set`].
    pub fn set<T: Flag>(&mut self, entity: Entity<C>, on: bool)
    where
        C: Has<T>,
    {
        self.push(queue::on(entity, move |context| context.try_set::<T>(entity, on)));
    }

    /// Queues [`Context::destroy`].
    pub fn destroy(&mut self, entity: Entity<C>) {
        self.push(queue::on(entity, move |context| context.try_destroy(entity)));
    }

    /// Queues any edit. It runs whichever entities have died since.
    pub fn run(&mut self, edit: impl FnOnce(&mut Context<C>) + Send + 'static) {
        self.push(queue::run(edit));
    }

    /// Like [`run`](Self::run), for an edit that is not `Send`.
    pub fn run_local(&mut self, edit: impl FnOnce(&mut Context<C>) + 'static)
    where
        C: LocalSchema,
    {
        let edit = LocalOnly::new::<C>(edit);
        self.run(move |context| edit.into_inner()(context));
    }

    /// Unsubscribes the running handler, if there is one. What it has queued still runs.
    pub fn unsubscribe(&mut self) {
        self.queue.unsubscribed = true;
    }
}

impl<C: Schema> fmt::Debug for Edits<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edits").field("queued", &self.queue.queued.len()).finish()
    }
}

impl Core {
    /// Runs the edits that handlers have queued, unless an outer call is doing that.
    #[inline]
    pub(in crate::context) fn run_queued_edits(&mut self) -> Result<(), Error> {
        if self.handlers_mut().edits.queued.is_empty() || self.running_edits { Ok(()) } else { self.run_rounds() }
    }

    #[inline(never)]
    fn run_rounds(&mut self) -> Result<(), Error> {
        let mut round = core::mem::take(&mut self.handlers_mut().spare_edits);
        let mut budget =
            BASE_EDITS + EDITS_PER_ENTITY * (self.storage.slots.len() + self.handlers_mut().edits.queued.len());
        let mut outcome = Ok(());
        self.running_edits = true;
        while !self.handlers_mut().edits.queued.is_empty() {
            core::mem::swap(&mut round, &mut self.handlers_mut().edits);
            if outcome.is_ok() && !self.panic.is_held() {
                outcome = self.guarded(|core| round.run_round(core, &mut budget)).unwrap_or(Ok(()));
            }
            self.panic.catch(|| round.clear());
        }
        self.running_edits = false;
        self.handlers_mut().spare_edits = round;
        outcome
    }
}
