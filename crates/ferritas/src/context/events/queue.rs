//! Closures waiting to edit a context, stored so that queueing allocates nothing in the steady state.

use core::any::{Any, TypeId};

use crate::context::untyped::Core;
use crate::schema::Error;
use crate::util::prelude::*;

pub(super) trait Edit: FnOnce(&mut Core) -> Result<(), Error> + Send + 'static {}

impl<F: FnOnce(&mut Core) -> Result<(), Error> + Send + 'static> Edit for F {}

/// The closures of one type.
trait Closures: Any + Send {
    fn run(&mut self, position: usize, core: &mut Core) -> Result<(), Error>;

    fn clear(&mut self);
}

impl<F: Edit> Closures for Vec<Option<F>> {
    fn run(&mut self, position: usize, core: &mut Core) -> Result<(), Error> {
        match self[position].take() {
            Some(edit) => edit(core),
            None => Ok(()),
        }
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }
}

/// Finds a closure in its [`ClosurePool`].
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    list: usize,
    position: usize,
}

/// A list for each type of closure.
#[derive(Default)]
pub(super) struct ClosurePool(Vec<(TypeId, Box<dyn Closures>)>);

impl ClosurePool {
    fn list_of(&mut self, closure: TypeId, make: fn() -> Box<dyn Closures>) -> (usize, &mut dyn Any) {
        let list = self.0.iter().position(|list| list.0 == closure).unwrap_or_else(|| {
            self.0.push((closure, make()));
            self.0.len() - 1
        });
        (list, &mut *self.0[list].1)
    }

    pub(super) fn push<F: Edit>(&mut self, edit: F) -> Ticket {
        let (list, edits) = self.list_of(TypeId::of::<F>(), || Box::new(Vec::<Option<F>>::new()));
        let edits: &mut Vec<Option<F>> = edits.downcast_mut().expect("a list is filed under its type");
        edits.push(Some(edit));
        Ticket { list, position: edits.len() - 1 }
    }

    pub(super) fn run(&mut self, ticket: Ticket, core: &mut Core) -> Result<(), Error> {
        self.0[ticket.list].1.run(ticket.position, core)
    }

    pub(super) fn clear(&mut self) {
        self.0.iter_mut().for_each(|list| list.1.clear());
    }
}

/// The methods that [`Edits`](super::Edits) and [`Inbox`](super::Inbox) share, on top of their `push`.
macro_rules! edit_methods {
    ($($mutable:ident)?) => {
        fn push_for(
            &$($mutable)? self,
            entity: Entity<C>,
            edit: impl FnOnce(&mut Context<C>) -> Result<(), Error> + Send + 'static,
        ) {
            self.push(move |core: &mut Core| {
                if core.storage.slots.contains(entity.raw) { edit(Context::of_mut(core)) } else { Ok(()) }
            });
        }

        /// Queues [`Context::spawn`].
        pub fn spawn(&$($mutable)? self, bundle: impl Bundle<C> + Send) {
            self.push(move |core: &mut Core| Context::<C>::of_mut(core).try_spawn(bundle).map(drop));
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
            self.push(move |core: &mut Core| {
                edit(Context::of_mut(core));
                Ok(())
            });
        }
    };
}
pub(super) use edit_methods;
