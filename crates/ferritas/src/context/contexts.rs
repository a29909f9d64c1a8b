//! Several contexts as the fields of one struct.

use core::any::{Any, TypeId, type_name};
use core::fmt;

use super::Context;
use super::events::ListenerRound;
use super::fields::{FieldList, FieldType};
use super::untyped::Core;
use crate::schema::{ComponentInfo, Error, OrPanic, Schema, SerdeOps};
use crate::util::prelude::*;

/// Says that a `T` can be borrowed from `Self`: every type includes itself, and a
/// [`Contexts`](trait@Contexts) struct each of its contexts.
///
/// That is how a system written for one context runs in a feature over the struct. Implement it
/// yourself to let systems take a service alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not include a `{T}`",
    label = "this needs a `{T}`",
    note = "a system takes either what its feature runs on, or one context of that `#[derive(Contexts)]` struct",
    note = "to run it here, give that struct a field of type `{T}`"
)]
pub trait Includes<T> {
    /// Borrows it.
    fn part(&self) -> &T;

    /// Borrows it mutably.
    fn part_mut(&mut self) -> &mut T;
}

impl<T> Includes<T> for T {
    #[inline(always)]
    fn part(&self) -> &T {
        self
    }

    #[inline(always)]
    fn part_mut(&mut self) -> &mut T {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a context",
    note = "mark the field `#[contexts(state)]` if snapshots and saves should have it, or `#[contexts(skip)]`"
)]
#[doc(hidden)]
pub trait IsContext {
    type Schema: Schema;
}

impl<C: Schema> IsContext for Context<C> {
    type Schema = C;
}

/// Is shown the contexts of `W` with their types, for tools; see [`Contexts::visit`].
pub trait Visitor<W> {
    /// Called for each context, in the order of the fields. Borrow it with [`Includes::part`].
    fn context<C: Schema>(&mut self, field: &'static str)
    where
        W: Includes<Context<C>>;

    #[doc(hidden)]
    fn state<T: Clone + Send + Sync + 'static>(&mut self, _: StateField<W, T>) {}
}

/// A field marked `#[contexts(state)]`.
#[doc(hidden)]
pub struct StateField<W, T> {
    pub name: &'static str,
    pub get: fn(&W) -> &T,
    pub get_mut: fn(&mut W) -> &mut T,
    pub serde: Option<SerdeOps>,
    /// What the end of a tick does to it, if it is a queue of messages.
    pub end_tick: Option<fn(&mut T)>,
    /// What it is after loading a save that lacks it.
    pub default: Option<fn() -> T>,
    /// Stands for the value in checksums.
    pub checksum: Option<fn(&T) -> u64>,
}

/// A context of any kind; see [`Contexts::contexts`].
pub trait AnyContext: fmt::Debug + sealed::Sealed {
    /// The name of its kind.
    fn schema_name(&self) -> &'static str;

    /// As [`Schema::components`].
    fn schema_components(&self) -> &'static [ComponentInfo];

    /// As [`Context::len`].
    fn entity_count(&self) -> usize;
}

mod sealed {
    pub trait Sealed {}
}

impl<C: Schema> sealed::Sealed for Context<C> {}

impl<C: Schema> AnyContext for Context<C> {
    fn schema_name(&self) -> &'static str {
        C::NAME
    }

    fn schema_components(&self) -> &'static [ComponentInfo] {
        C::components()
    }

    fn entity_count(&self) -> usize {
        self.len()
    }
}

/// What a frame runs on: one [`Context`], or a struct of several with [`#[derive(Contexts)]`](derive@crate::Contexts).
///
/// [`Feature::tick`](crate::Feature::tick) calls `apply_inbox`, `notify_listeners` and `run_cleanups`. A host
/// that drives the phases by hand places them as ordinary systems: `.with(World::notify_listeners)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a context nor a struct of contexts",
    note = "add `#[derive(Contexts)]` to it"
)]
pub trait Contexts: Sized + 'static {
    /// The state fields, each with whether it is serializable. Without a default, only the derive implements the trait.
    #[doc(hidden)]
    const STATE: &'static [(&'static str, bool)];

    /// Fields, each with an earlier name: its own if it is state, else that of its kind of context.
    #[doc(hidden)]
    const ALIASES: &'static [(&'static str, &'static str)] = &[];

    /// Every field, for stages.
    #[doc(hidden)]
    const FIELDS: FieldList<Self> = FieldList { types: &[], lend: |_, _| () };

    /// Shows `visitor` each context.
    fn visit(visitor: &mut impl Visitor<Self>);

    /// All contexts, in the order of their fields.
    fn contexts(&self) -> Vec<&dyn AnyContext> {
        let mut list = List { world: self, contexts: Vec::new() };
        Self::visit(&mut list);
        list.contexts
    }

    /// [Resets](Context::reset) every context. Other fields stay as they are.
    #[track_caller]
    fn reset(&mut self) {
        self.try_reset().or_panic();
    }

    /// Like [`reset`](Self::reset), but returns the error if an edit that a handler queues is refused.
    fn try_reset(&mut self) -> Result<(), Error> {
        each_core(self, &mut Core::reset)
    }

    /// Runs the edits that wait in each context's [`Inbox`](crate::Inbox).
    ///
    /// # Panics
    ///
    /// If one is refused.
    #[track_caller]
    fn apply_inbox(&mut self) {
        self.try_apply_inbox().or_panic();
    }

    /// Like [`apply_inbox`](Self::apply_inbox), but returns the error.
    fn try_apply_inbox(&mut self) -> Result<(), Error> {
        each_core(self, &mut Core::run_inbox)
    }

    /// Tells the listeners of all contexts what has changed since they last ran, lowest priority first.
    fn notify_listeners(&mut self) {
        notify_listeners(self);
    }

    /// While listeners are withheld, changes pile up. Afterwards they hear the net change: nothing of
    /// what came and went meanwhile. Withhold them during the frames that a rollback plays again.
    fn withhold_listeners(&mut self, withhold: bool) {
        Self::visit(&mut EachField(&mut |field| (field.core_mut)(self).listeners.withhold(withhold)));
    }

    /// Does what the `cleanup` attributes of the components ask for, and drops old [`Messages`](crate::Messages).
    #[track_caller]
    fn run_cleanups(&mut self) {
        self.try_run_cleanups().or_panic();
    }

    /// Like [`run_cleanups`](Self::run_cleanups), but returns the error if an edit that a handler queues is refused.
    fn try_run_cleanups(&mut self) -> Result<(), Error> {
        each_core(self, &mut Core::clean_up)?;
        Self::visit(&mut EndTick(self));
        Ok(())
    }
}

impl<C: Schema> Contexts for Context<C> {
    const STATE: &'static [(&'static str, bool)] = &[];
    const FIELDS: FieldList<Self> = FieldList {
        types: &[FieldType { name: C::NAME, id: TypeId::of::<Self>, is_context: true }],
        lend: |context, fields| fields.push(context),
    };

    fn visit(visitor: &mut impl Visitor<Self>) {
        visitor.context::<C>(C::NAME);
    }
}

struct List<'a, W> {
    world: &'a W,
    contexts: Vec<&'a dyn AnyContext>,
}

impl<W> Visitor<W> for List<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        self.contexts.push(self.world.part());
    }
}

struct EndTick<'a, W>(&'a mut W);

impl<W> Visitor<W> for EndTick<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str) {}

    #[inline]
    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        if let Some(end_tick) = field.end_tick {
            end_tick((field.get_mut)(self.0));
        }
    }
}

/// Borrows one context of a `W`, without its kind as a type.
struct ContextField<W> {
    core_mut: fn(&mut W) -> &mut Core,
    context_mut: fn(&mut W) -> &mut dyn Any,
}

struct EachField<'a, W>(&'a mut dyn FnMut(ContextField<W>));

impl<W> Visitor<W> for EachField<'_, W> {
    #[inline]
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        self.0(ContextField { core_mut: |world| &mut world.part_mut().core, context_mut: |world| world.part_mut() });
    }
}

/// Stops at the first error.
#[inline]
fn each_core<W: Contexts>(world: &mut W, action: &mut dyn FnMut(&mut Core) -> Result<(), Error>) -> Result<(), Error> {
    let mut outcome = Ok(());
    W::visit(&mut EachField(&mut |field| {
        if outcome.is_ok() {
            outcome = action((field.core_mut)(world));
        }
    }));
    outcome
}

/// Has every context deal with what happened behind its back.
#[inline]
pub(crate) fn catch_up_all<W: Contexts>(world: &mut W) -> Result<(), Error> {
    each_core(world, &mut Core::catch_up)
}

/// Marks a world's contexts as being in a tick on this thread, until it is dropped.
pub(crate) struct TickScope<'a, W: Contexts>(pub(crate) &'a mut W);

impl<'a, W: Contexts> TickScope<'a, W> {
    #[inline]
    pub(crate) fn enter(world: &'a mut W) -> Self {
        W::visit(&mut EachField(&mut |field| (field.core_mut)(world).inbox.set_ticking(true)));
        Self(world)
    }
}

impl<W: Contexts> Drop for TickScope<'_, W> {
    #[inline]
    fn drop(&mut self) {
        W::visit(&mut EachField(&mut |field| (field.core_mut)(self.0).inbox.set_ticking(false)));
    }
}

/// Runs `play` with listeners withheld, and then tells them the net change. A panic does not leave them withheld.
#[cfg(feature = "persist")]
pub(crate) fn replaying<W: Contexts, R>(world: &mut W, play: impl FnOnce(&mut W) -> R) -> R {
    world.withhold_listeners(true);
    let outcome = crate::util::platform::catch_unwind(|| play(world));
    world.withhold_listeners(false);
    let outcome = outcome.unwrap_or_else(|panic| crate::util::platform::resume_unwind(panic));
    world.notify_listeners();
    outcome
}

/// Runs the listeners of all contexts in one order of priority.
fn notify_listeners<W: Contexts>(world: &mut W) {
    let mut idle = true;
    W::visit(&mut EachField(&mut |field| idle &= (field.core_mut)(world).listeners.is_idle()));
    if idle {
        return;
    }
    let mut round = ListenerRound::default();
    while round.next_step() {
        W::visit(&mut EachField(&mut |field| {
            while let Some(delivery) = round.step((field.core_mut)(world)) {
                let takes_world = delivery.takes(TypeId::of::<W>());
                round.deliver(
                    delivery,
                    if takes_world { &mut *world } else { (field.context_mut)(world) },
                    type_name::<W>(),
                );
            }
        }));
    }
}
