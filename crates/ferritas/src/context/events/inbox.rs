//! Queueing edits for the next frame.

use alloc::sync::Arc;
use core::fmt;
use core::panic::Location;

use super::inbox_queue::{Entry, SharedInbox};
use super::queue::{self, Edit};
use super::tick_edits::Action;
use crate::context::Context;
use crate::context::bundle::{Bundle, split};
use crate::context::untyped::Core;
use crate::schema::{Component, Entity, Flag, Has, Schema};
use crate::util::Tagged;
use crate::util::platform::lock;

/// Lets UI callbacks and other threads queue edits for the next frame. Get one from [`Context::inbox`].
///
/// [`Feature::tick`](crate::Feature::tick) applies them first thing, in the order queued. An edit of an
/// entity that has died since is skipped. After a refused one, the rest wait for the next frame.
///
/// What is queued during a tick, on its thread, is state: snapshots, timelines and saves have it. What is queued at
/// another time or on another thread is not, and a restore leaves it waiting. Between systems, prefer
/// [`Messages`](crate::Messages).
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
pub struct Inbox<C: Schema>(Tagged<Arc<SharedInbox>, fn(C) -> C>);

impl<C: Schema> Context<C> {
    /// A handle through which anyone can queue edits for the next frame.
    pub fn inbox(&self) -> Inbox<C> {
        Inbox(Tagged::new(Arc::clone(&self.core.inbox.shared)))
    }
}

impl<C: Schema> Inbox<C> {
    /// Queues [`Context::spawn`].
    pub fn spawn(&self, bundle: impl Bundle<C> + Send) {
        if !self.0.is_ticking_here() {
            return self.push_external(queue::spawn(bundle));
        }
        let queue = &mut *self.0.lock_to_change();
        let mut edit = queue.pool.edit(Action::Spawn);
        split(&mut Some(bundle), &mut |column, value| queue.pool.add_value(&mut edit, &C::components()[column], value));
        queue.order.push_back(Entry::Tick(edit));
    }

    /// Queues [`Context::add`].
    pub fn add<T: Component + Send>(&self, entity: Entity<C>, value: T)
    where
        C: Has<T>,
    {
        match self.is_state::<T>() {
            true => self.push_value(Action::Add(entity.raw), value),
            false => self.push_external(queue::on(entity, move |context| context.try_add(entity, value))),
        }
    }

    /// Queues [`Context::replace`].
    pub fn replace<T: Component + Send>(&self, entity: Entity<C>, value: T)
    where
        C: Has<T>,
    {
        match self.is_state::<T>() {
            true => self.push_value(Action::Replace(entity.raw), value),
            false => self.push_external(queue::on(entity, move |context| context.try_replace(entity, value))),
        }
    }

    /// Queues [`Context::modify`].
    ///
    /// A closure cannot be state. While one that a system has queued waits, a save fails, and a snapshot or a frame of
    /// a timeline is made that cannot be gone back to.
    #[track_caller]
    pub fn modify<T: Component>(&self, entity: Entity<C>, edit: impl FnOnce(&mut T) + Send + 'static)
    where
        C: Has<T>,
    {
        let edit = queue::on(entity, move |context| context.try_modify(entity, edit));
        self.push_closure(edit, self.is_state::<T>().then_some(Location::caller()));
    }

    /// Queues [`Context::remove`].
    pub fn remove<T: Component>(&self, entity: Entity<C>)
    where
        C: Has<T>,
    {
        self.push_action(Action::Remove(entity.raw, C::INDEX), self.is_state::<T>());
    }

    /// Like [`remove`](Self::remove), but does nothing if the entity lacks a `T` by then.
    pub fn remove_if_present<T: Component>(&self, entity: Entity<C>)
    where
        C: Has<T>,
    {
        self.push_action(Action::RemoveIfPresent(entity.raw, C::INDEX), self.is_state::<T>());
    }

    /// Queues [`Context::set`].
    pub fn set<T: Flag>(&self, entity: Entity<C>, on: bool)
    where
        C: Has<T>,
    {
        let action = if on { Action::Set } else { Action::RemoveIfPresent };
        self.push_action(action(entity.raw, C::INDEX), self.is_state::<T>());
    }

    /// Queues [`Context::destroy`].
    pub fn destroy(&self, entity: Entity<C>) {
        self.push_action(Action::Destroy(entity.raw), self.0.is_ticking_here());
    }

    /// Queues any edit. It runs whichever entities have died since. As with [`modify`](Self::modify), it cannot be
    /// state.
    #[track_caller]
    pub fn run(&self, edit: impl FnOnce(&mut Context<C>) + Send + 'static) {
        self.push_closure(queue::run(edit), self.0.is_ticking_here().then_some(Location::caller()));
    }

    /// Whether an edit of a `T` that is queued here and now is part of the simulation.
    fn is_state<T: Component>(&self) -> bool {
        !T::META.transient && self.0.is_ticking_here()
    }

    fn push_external(&self, edit: impl Edit) {
        self.push_closure(edit, None);
    }

    /// `in_tick` is where a system has queued it, if one has.
    fn push_closure(&self, edit: impl Edit, in_tick: Option<&'static Location<'static>>) {
        let mut queue = self.0.lock_to_change();
        let ticket = queue.closures.push(edit);
        queue.order.push_back(Entry::Closure { ticket, in_tick });
    }

    fn push_action(&self, action: Action, is_state: bool) {
        if is_state {
            let mut queue = self.0.lock_to_change();
            let edit = queue.pool.edit(action);
            queue.order.push_back(Entry::Tick(edit));
        } else {
            self.push_external(move |core: &mut Core| action.run(&mut [], core));
        }
    }

    fn push_value<T: Component + Send>(&self, action: Action, value: T)
    where
        C: Has<T>,
    {
        let mut queue = self.0.lock_to_change();
        let mut edit = queue.pool.edit(action);
        queue.pool.add_value(&mut edit, &C::components()[C::INDEX], &mut Some(value));
        queue.order.push_back(Entry::Tick(edit));
    }
}

impl<C: Schema> Clone for Inbox<C> {
    fn clone(&self) -> Self {
        Self(Tagged::new(Arc::clone(&self.0)))
    }
}

impl<C: Schema> fmt::Debug for Inbox<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inbox").field("queued", &lock(&self.0.queue).order.len()).finish()
    }
}
