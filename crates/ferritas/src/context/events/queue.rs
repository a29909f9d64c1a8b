//! Closures waiting to edit a context, stored so that queueing allocates nothing in the steady state.

use core::any::{Any, TypeId};

use crate::context::Context;
use crate::context::bundle::Bundle;
use crate::context::untyped::Core;
use crate::schema::{Entity, Error, Schema};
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

pub(super) fn spawn<C: Schema>(bundle: impl Bundle<C> + Send) -> impl Edit {
    move |core: &mut Core| Context::<C>::of_mut(core).try_spawn(bundle).map(drop)
}

/// An edit that is skipped if `entity` has died.
pub(super) fn on<C: Schema>(
    entity: Entity<C>,
    edit: impl FnOnce(&mut Context<C>) -> Result<(), Error> + Send + 'static,
) -> impl Edit {
    move |core: &mut Core| if core.storage.slots.contains(entity.raw) { edit(Context::of_mut(core)) } else { Ok(()) }
}

pub(super) fn run<C: Schema>(edit: impl FnOnce(&mut Context<C>) + Send + 'static) -> impl Edit {
    move |core: &mut Core| {
        edit(Context::of_mut(core));
        Ok(())
    }
}
