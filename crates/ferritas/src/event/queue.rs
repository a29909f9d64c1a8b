//! Closures waiting to edit a context, stored so that queueing allocates nothing in the steady state.

use std::any::{Any, TypeId};

use crate::context::Context;
use crate::error::Error;
use crate::storage::Schema;

pub(super) trait Edit<C: Schema>: FnOnce(&mut Context<C>) -> Result<(), Error> + Send + 'static {}

impl<C: Schema, F: FnOnce(&mut Context<C>) -> Result<(), Error> + Send + 'static> Edit<C> for F {}

/// The closures of one type.
trait Lane<C: Schema>: Any + Send {
    fn run(&mut self, position: usize, context: &mut Context<C>) -> Result<(), Error>;

    fn clear(&mut self);
}

impl<C: Schema, F: Edit<C>> Lane<C> for Vec<Option<F>> {
    fn run(&mut self, position: usize, context: &mut Context<C>) -> Result<(), Error> {
        self[position].take().map_or(Ok(()), |edit| edit(context))
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }
}

/// Finds a closure in its [`Lanes`].
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    lane: usize,
    position: usize,
}

pub(super) struct Lanes<C: Schema>(Vec<(TypeId, Box<dyn Lane<C>>)>);

impl<C: Schema> Default for Lanes<C> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<C: Schema> Lanes<C> {
    pub(super) fn push<F: Edit<C>>(&mut self, edit: F) -> Ticket {
        let lane = self.0.iter().position(|lane| lane.0 == TypeId::of::<F>()).unwrap_or_else(|| {
            self.0.push((TypeId::of::<F>(), Box::new(Vec::<Option<F>>::new())));
            self.0.len() - 1
        });
        let edits: &mut Vec<Option<F>> =
            (&mut *self.0[lane].1 as &mut dyn Any).downcast_mut().expect("a lane is filed under its type");
        edits.push(Some(edit));
        Ticket { lane, position: edits.len() - 1 }
    }

    pub(super) fn run(&mut self, ticket: Ticket, context: &mut Context<C>) -> Result<(), Error> {
        self.0[ticket.lane].1.run(ticket.position, context)
    }

    pub(super) fn clear(&mut self) {
        self.0.iter_mut().for_each(|lane| lane.1.clear());
    }
}

/// The methods that [`Edits`](super::Edits) and [`Inbox`](super::Inbox) share, on top of their `push`.
macro_rules! edit_methods {
    ($($mutable:ident)?) => {
        fn push_for(&$($mutable)? self, entity: Entity<C>, edit: impl Edit<C>) {
            self.push(move |context: &mut Context<C>| if context.contains(entity) { edit(context) } else { Ok(()) });
        }

        /// Queues [`Context::spawn`].
        pub fn spawn(&$($mutable)? self, bundle: impl Bundle<C> + Send) {
            self.push(move |context: &mut Context<C>| context.try_spawn(bundle).map(drop));
        }

        /// Queues [`Context::add`].
        pub fn add<T: Component + Send>(&$($mutable)? self, entity: Entity<C>, value: T)
        where
            C: Has<T>,
        {
            self.push_for(entity, move |context: &mut Context<C>| context.try_add(entity, value));
        }

        /// Queues [`Context::replace`].
        pub fn replace<T: Component + Send>(&$($mutable)? self, entity: Entity<C>, value: T)
        where
            C: Has<T>,
        {
            self.push_for(entity, move |context: &mut Context<C>| context.try_replace(entity, value));
        }

        /// Queues [`Context::modify`].
        pub fn modify<T: Component>(&$($mutable)? self, entity: Entity<C>, edit: impl FnOnce(&mut T) + Send + 'static)
        where
            C: Has<T>,
        {
            self.push_for(entity, move |context: &mut Context<C>| context.try_modify(entity, edit));
        }

        /// Queues [`Context::remove`].
        pub fn remove<T: Component>(&$($mutable)? self, entity: Entity<C>)
        where
            C: Has<T>,
        {
            self.push_for(entity, move |context: &mut Context<C>| context.try_remove::<T>(entity));
        }

        /// Queues [`Context::set`].
        pub fn set<T: Flag>(&$($mutable)? self, entity: Entity<C>, on: bool)
        where
            C: Has<T>,
        {
            self.push_for(entity, move |context: &mut Context<C>| context.try_set::<T>(entity, on));
        }

        /// Queues [`Context::destroy`].
        pub fn destroy(&$($mutable)? self, entity: Entity<C>) {
            self.push_for(entity, move |context: &mut Context<C>| context.try_destroy(entity));
        }

        /// Queues any edit. It runs whichever entities have died since.
        pub fn run(&$($mutable)? self, edit: impl FnOnce(&mut Context<C>) + Send + 'static) {
            self.push(move |context: &mut Context<C>| {
                edit(context);
                Ok(())
            });
        }
    };
}
pub(super) use edit_methods;
