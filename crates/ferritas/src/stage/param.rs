//! The parameters of members, and how each is lent.
#![allow(unsafe_code)]

use core::any::{Any, TypeId};
use core::slice::{Iter, IterMut};

use super::commands::Commands;
use super::declaration::{Buffers, ContextAt, Declaration, Outbox};
use super::monitor::{self, Monitor};
use super::query::Query;
use super::sender::{Sender, Sent};
use super::usage::{Extent, Mode, Usage};
use crate::context::{Batch, Collector, Context, EditLog, Edits, Fields, Includes, WriteLog};
use crate::fetch::{Claim, QueryData};
use crate::message::Messages;
use crate::schema::terms::{Access, Terms};
use crate::schema::{ComponentInfo, Error, Schema};
use crate::util::prelude::*;

/// A parameter of a member of a stage on the world `W`.
///
/// | type | gives |
/// |---|---|
/// | [`Query<C, Q>`](Query) | the components of `Q`, by iterating or by handle, and the indices of the context `C` |
/// | `&T`, `&mut T` | the world's one field of type `T`, be it `state` or `skip` |
/// | `&Context<C>` | all of a context, to read |
/// | [`Commands<C>`](Commands) | a queue of spawns and edits, which run at the end of the stage |
/// | [`Sender<T>`](Sender) | a way to add to the world's `Messages<T>` alongside other senders |
/// | [`Batch<C>`](Batch) | what the trigger given to [`Stage::on`](super::Stage::on) has collected |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a member of a stage on `{W}`",
    note = "use `Query`, `Commands` or `Sender` from `ferritas::stage`, a `Batch`, or a reference to a field of the world"
)]
pub trait Param<W>: Argument {}

/// The components that one parameter borrows, and the name of their context.
pub struct Borrows {
    pub(super) context: &'static str,
    pub(super) components: &'static [ComponentInfo],
    pub(super) terms: &'static Terms,
}

/// # Safety
///
/// `declare` adds a usage for all that the item borrows of the world. It pushes to the buffers what `lend` takes from
/// them. What the item reaches may be used on another thread.
pub unsafe trait Argument {
    type Item<'a>;

    const BORROWS: Borrows = Borrows { context: "", components: &[], terms: &Terms::NONE };

    fn declare(declaration: &mut Declaration<'_>) -> Result<(), Error>;

    /// # Safety
    ///
    /// `arguments` are of the member that declared it, and the parameters before it have been lent. During `'a`,
    /// nothing uses the world in a way that aliases its usages. The marks of its tracked terms are covered.
    unsafe fn lend<'a>(arguments: &mut Arguments<'a>) -> Self::Item<'a>;
}

/// Hands out a member's [`Buffers`], one parameter after the other.
pub struct Arguments<'a> {
    world: &'a Fields<'a>,
    fields: Iter<'a, usize>,
    queries: IterMut<'a, (ContextAt, WriteLog)>,
    commands: IterMut<'a, (ContextAt, EditLog)>,
    outboxes: IterMut<'a, Box<dyn Outbox>>,
    monitor: Option<&'a mut dyn Monitor>,
}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub(super) fn new(world: &'a Fields<'a>, buffers: &'a mut Buffers) -> Self {
        Self {
            world,
            fields: buffers.fields.iter(),
            queries: buffers.queries.iter_mut(),
            commands: buffers.commands.iter_mut(),
            outboxes: buffers.outboxes.iter_mut(),
            monitor: buffers.monitor.as_deref_mut(),
        }
    }
}

const DECLARED: &str = "each parameter has declared its buffer";

fn declare_field(declaration: &mut Declaration<'_>, field: usize, mode: Mode) -> Result<(), Error> {
    declaration.buffers.fields.push(field);
    declaration.add(declaration.whole(field, mode))
}

impl<W, T: Sync + 'static> Param<W> for &T {}

// SAFETY: it reads the field that it declares, which is `Sync`.
unsafe impl<T: Sync + 'static> Argument for &T {
    type Item<'a> = &'a T;

    fn declare(declaration: &mut Declaration<'_>) -> Result<(), Error> {
        declare_field(declaration, declaration.field::<T>()?, Mode::Read)
    }

    #[inline(always)]
    unsafe fn lend<'a>(arguments: &mut Arguments<'a>) -> &'a T {
        // SAFETY: the caller promises that nothing writes the field.
        unsafe { arguments.world.pointer(*arguments.fields.next().expect(DECLARED)).as_ref() }
    }
}

impl<W, T: Send + 'static> Param<W> for &mut T {}

// SAFETY: it writes the field that it declares, which is `Send`. Queries count on the contexts that they share staying
// as they are, and `Declaration::add` refuses those.
unsafe impl<T: Send + 'static> Argument for &mut T {
    type Item<'a> = &'a mut T;

    fn declare(declaration: &mut Declaration<'_>) -> Result<(), Error> {
        declare_field(declaration, declaration.field::<T>()?, Mode::Write)
    }

    #[inline(always)]
    unsafe fn lend<'a>(arguments: &mut Arguments<'a>) -> &'a mut T {
        // SAFETY: the caller promises that nothing else uses the field.
        unsafe { arguments.world.pointer(*arguments.fields.next().expect(DECLARED)).as_mut() }
    }
}

fn declare_columns(
    declaration: &mut Declaration<'_>,
    field: usize,
    components: &'static [ComponentInfo],
    terms: &Terms,
) -> Result<(), Error> {
    (0..terms.len()).map(|position| terms.nth(position)).try_for_each(|(column, access)| {
        let mode = if access == Access::Read { Mode::Read } else { Mode::Write };
        declaration.add(Usage { field, extent: Extent::Column(column), name: components[column].name(), mode })
    })
}

impl<W: Includes<Context<C>>, C: Schema, Q: QueryData<C>> Param<W> for Query<'_, C, Q> where Context<C>: Sync {}

// SAFETY: it declares the columns of `Q`. Of the rest of the context it reads only what no member can change: masks,
// slots and indices. The components of a context that is `Sync` are `Send + Sync`.
unsafe impl<C: Schema, Q: QueryData<C>> Argument for Query<'_, C, Q>
where
    Context<C>: Sync,
{
    type Item<'a> = Query<'a, C, Q>;

    const BORROWS: Borrows = Borrows { context: C::NAME, components: C::COMPONENTS, terms: &Q::TERMS };

    fn declare(declaration: &mut Declaration<'_>) -> Result<(), Error> {
        let context = declaration.context::<C>()?;
        declaration.buffers.queries.push((context, WriteLog::of::<C, Q>()));
        declare_columns(declaration, context.field, C::components(), const { &Q::TERMS })
    }

    #[inline(always)]
    unsafe fn lend<'a>(arguments: &mut Arguments<'a>) -> Query<'a, C, Q> {
        let (at, log) = arguments.queries.next().expect(DECLARED);
        // SAFETY: no member borrows a context mutably, and the caller promises what the claim needs. `Query` reads
        // values only through the claim.
        unsafe {
            let context = arguments.world.pointer::<Context<C>>(at.field).as_ref();
            Query::new(Claim::new(context.typed_storage()), context, log)
        }
    }
}

impl<W: Includes<Context<C>>, C: Schema> Param<W> for Commands<'_, C> where Edits<C>: Send {}

// SAFETY: it borrows nothing of the world, and its edits are `Send`.
unsafe impl<C: Schema> Argument for Commands<'_, C>
where
    Edits<C>: Send,
{
    type Item<'a> = Commands<'a, C>;

    fn declare(declaration: &mut Declaration<'_>) -> Result<(), Error> {
        let context = declaration.context::<C>()?;
        declaration.buffers.commands.push((context, EditLog::default()));
        Ok(())
    }

    #[inline(always)]
    unsafe fn lend<'a>(arguments: &mut Arguments<'a>) -> Commands<'a, C> {
        Commands::new(&mut arguments.commands.next().expect(DECLARED).1)
    }
}

impl<W, T: Send + 'static> Param<W> for Sender<'_, T> {}

// SAFETY: it borrows nothing of the world, and its messages are `Send`.
unsafe impl<T: Send + 'static> Argument for Sender<'_, T> {
    type Item<'a> = Sender<'a, T>;

    fn declare(declaration: &mut Declaration<'_>) -> Result<(), Error> {
        let field = declaration.field::<Messages<T>>()?;
        declaration.buffers.outboxes.push(Box::new(Sent::<T>::to(field)));
        declaration.add(declaration.whole(field, Mode::Send))
    }

    #[inline(always)]
    unsafe fn lend<'a>(arguments: &mut Arguments<'a>) -> Sender<'a, T> {
        let outbox: &mut dyn Any = &mut **arguments.outboxes.next().expect(DECLARED);
        outbox.downcast_mut::<Sent<T>>().expect(DECLARED).sender()
    }
}

impl<W: Includes<Context<C>>, C: Schema> Param<W> for Batch<'_, C> where Collector<C>: Send {}

// SAFETY: a batch is apart from its context, and its collector is `Send`.
unsafe impl<C: Schema> Argument for Batch<'_, C>
where
    Collector<C>: Send,
{
    type Item<'a> = Batch<'a, C>;

    fn declare(declaration: &mut Declaration<'_>) -> Result<(), Error> {
        declaration.batches.push(TypeId::of::<C>());
        Ok(())
    }

    #[inline(always)]
    unsafe fn lend<'a>(arguments: &mut Arguments<'a>) -> Batch<'a, C> {
        arguments.monitor.take().and_then(monitor::last_batch).expect(DECLARED)
    }
}
