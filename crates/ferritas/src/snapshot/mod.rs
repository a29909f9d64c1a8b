//! Copies of the simulated state, and going back to them.

use core::any::Any;
use core::fmt;
use core::marker::PhantomData;

use crate::context::{Context, ContextState, Contexts, Includes, StateField, Visitor};
use crate::schema::{Error, ErrorKind, OrPanic, Schema};
use crate::util::DeferredPanic;
use crate::util::prelude::*;

/// The simulated state of a context or a [`Contexts`](trait@Contexts) struct at one moment; see [`Rewind`].
pub struct Snapshot<W> {
    /// One for each context and state field, in the order of the fields.
    parts: Vec<Box<dyn Any + Send + Sync>>,
    /// False until it is taken, while it is being taken, and after a panic in that.
    complete: bool,
    world: PhantomData<fn() -> W>,
}

#[cfg(feature = "persist")]
impl<W> Snapshot<W> {
    /// `parts` has a `ContextState` for each context of `W` and a value for each state field, in their order.
    pub(crate) fn from_parts(parts: Vec<Box<dyn Any + Send + Sync>>) -> Self {
        Self { parts, complete: true, world: PhantomData }
    }
}

/// A snapshot of nothing, for [`Rewind::snapshot_into`] to fill. It cannot be restored before that.
impl<W> Default for Snapshot<W> {
    fn default() -> Self {
        Self { parts: Vec::new(), complete: false, world: PhantomData }
    }
}

impl<W> fmt::Debug for Snapshot<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("complete", &self.complete).finish_non_exhaustive()
    }
}

/// Snapshots and exact rollback, for a [`Context`] and every [`Contexts`](trait@Contexts) struct.
///
/// A snapshot has components, handles, free slots, creation indices, names, fields marked
/// `#[contexts(state)]`, and what collectors have pending. It has no transient components or collectors,
/// retains, subscriptions, inbox, or the fields of systems.
///
/// Taking one fails to build if a component that is not transient is not `Clone`.
///
/// ```
/// # use ferritas::prelude::*;
/// #[derive(Component, Clone)]
/// struct Health(i32);
/// context!(Game: Health);
///
/// let mut game = Context::<Game>::new();
/// let hero = game.spawn(Health(10));
/// let before = game.snapshot();
///
/// game.destroy(hero);
/// let orc = game.spawn(Health(3));
///
/// game.restore(&before);
/// assert_eq!(game.get::<Health>(hero).unwrap().0, 10);
/// assert!(!game.contains(orc));
/// ```
pub trait Rewind: Contexts {
    /// Takes a snapshot.
    fn snapshot(&self) -> Snapshot<Self>;

    /// Takes a snapshot in the memory of an earlier one.
    fn snapshot_into(&self, snapshot: &mut Snapshot<Self>);

    /// Goes back, or forward, to `snapshot`. The same calls then give the same handles and the same order as before.
    ///
    /// No handler fires. Collectors newer than the snapshot are emptied. Transient components, handlers
    /// and listeners stay on the entities that are alive at both moments. Listeners and transient
    /// collectors hear the net change.
    ///
    /// The snapshot may come from another instance; collectors are then matched by name, and those with the same
    /// name by their triggers. Build that instance's systems and [initialize](crate::System::initialize) them first, or
    /// its first tick would do so on top of the restored state.
    ///
    /// # Panics
    ///
    /// If such a snapshot has pending reactions that no collector here takes. Then, and if a `clone`
    /// panics, nothing has changed; but if it is that of a state field, the earlier fields are restored.
    #[track_caller]
    fn restore(&mut self, snapshot: &Snapshot<Self>) {
        self.try_restore(snapshot).or_panic();
    }

    /// Like [`restore`](Self::restore), but returns the error.
    fn try_restore(&mut self, snapshot: &Snapshot<Self>) -> Result<(), Error>;
}

impl<W: Contexts> Rewind for W {
    fn snapshot(&self) -> Snapshot<W> {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    fn snapshot_into(&self, snapshot: &mut Snapshot<W>) {
        snapshot.complete = false;
        W::visit(&mut Capture { world: self, parts: &mut snapshot.parts, position: 0 });
        snapshot.complete = true;
    }

    fn try_restore(&mut self, snapshot: &Snapshot<W>) -> Result<(), Error> {
        if !snapshot.complete {
            let message =
                "cannot restore a snapshot that was never taken, or that a panic left half taken. Take it anew.";
            return Err(Error::new(ErrorKind::IncompleteSnapshot, message.to_owned()));
        }
        let mut restore = Restore {
            world: self,
            parts: &snapshot.parts,
            position: 0,
            step: Step::Prepare,
            outcome: Ok(()),
            panic: DeferredPanic::default(),
        };
        restore.each_part(Step::Prepare);
        if restore.may_go_on() {
            restore.each_part(Step::StateFields);
        }
        let step = if restore.may_go_on() { Step::Commit } else { Step::Abandon };
        restore.each_part(step);
        restore.panic.resume();
        restore.outcome
    }
}

const IN_ORDER: &str = "a snapshot has the parts of its type, in order";

struct Capture<'a, W> {
    world: &'a W,
    parts: &'a mut Vec<Box<dyn Any + Send + Sync>>,
    position: usize,
}

impl<W> Capture<'_, W> {
    fn next_part<T: Any + Send + Sync>(&mut self, make: impl FnOnce() -> T) -> &mut T {
        if self.position == self.parts.len() {
            self.parts.push(Box::new(make()));
        }
        self.position += 1;
        self.parts[self.position - 1].downcast_mut().expect(IN_ORDER)
    }
}

impl<W> Visitor<W> for Capture<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        let context = self.world.part();
        self.next_part(ContextState::new::<C>).capture(context.core());
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        let value = (field.get)(self.world);
        self.next_part(|| value.clone()).clone_from(value);
    }
}

/// Everything that can fail comes before the first change to a context.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Prepare,
    StateFields,
    Commit,
    Abandon,
}

struct Restore<'a, W> {
    world: &'a mut W,
    parts: &'a [Box<dyn Any + Send + Sync>],
    position: usize,
    step: Step,
    outcome: Result<(), Error>,
    panic: DeferredPanic,
}

impl<'a, W: Contexts> Restore<'a, W> {
    fn each_part(&mut self, step: Step) {
        (self.step, self.position) = (step, 0);
        W::visit(self);
    }

    fn may_go_on(&mut self) -> bool {
        self.outcome.is_ok() && !self.panic.is_held()
    }

    fn next_part<T: Any>(&mut self) -> &'a T {
        self.position += 1;
        self.parts[self.position - 1].downcast_ref().expect(IN_ORDER)
    }
}

impl<W: Contexts> Visitor<W> for Restore<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        let (state, may_go_on) = (self.next_part::<ContextState>(), self.may_go_on());
        let context = self.world.part_mut().core_mut();
        self.panic.catch(|| match self.step {
            Step::Prepare if may_go_on => self.outcome = context.prepare_restore(state),
            Step::Prepare | Step::StateFields => {}
            Step::Commit => {
                context.commit_restore(state);
                context.end_restore();
            }
            Step::Abandon => context.end_restore(),
        });
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        let value = self.next_part::<T>();
        if self.step == Step::StateFields {
            self.panic.catch(|| (field.get_mut)(self.world).clone_from(value));
        }
    }
}
