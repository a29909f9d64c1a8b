//! Copies of the simulated state, and going back to them.

pub(crate) mod parts;

use core::any::Any;
use core::fmt;
use core::marker::PhantomData;

use parts::{Part, Step, each_part, rewind, state_of};

use crate::context::{ContextState, Contexts};
use crate::schema::{Error, ErrorKind, OrPanic};
use crate::util::prelude::*;

/// The simulated state of a context or a [`Contexts`](trait@Contexts) struct at one moment; see [`Rewind`].
pub struct Snapshot<W> {
    /// One for each context and state field, in the order of the fields.
    parts: Vec<Box<dyn Any + Send + Sync>>,
    /// False until it is taken, while it is being taken, and after a panic in that.
    complete: bool,
    world: PhantomData<fn() -> W>,
}

impl<W> Snapshot<W> {
    /// `parts` has a `ContextState` for each context of `W` and a value for each state field, in their order.
    pub(crate) fn from_parts(parts: Vec<Box<dyn Any + Send + Sync>>) -> Self {
        Self { parts, complete: true, world: PhantomData }
    }

    #[cfg(feature = "persist")]
    pub(crate) fn parts(&self) -> &[Box<dyn Any + Send + Sync>] {
        &self.parts
    }
}

/// A snapshot of nothing, for [`Rewind::snapshot_into`] to fill. It cannot be restored before that.
impl<W> Default for Snapshot<W> {
    fn default() -> Self {
        Self { parts: Vec::new(), complete: false, world: PhantomData }
    }
}

impl<W: Contexts> Clone for Snapshot<W> {
    fn clone(&self) -> Self {
        let mut parts = Vec::new();
        each_part::<W>(&mut |position, part| {
            parts.extend(self.parts.get(position).map(|value| match part {
                Part::Context(_) => Box::new(state_of(&**value).clone()),
                Part::Field(field) => field.clone_of(&**value),
            }));
        });
        Self { parts, ..*self }
    }
}

impl<W> fmt::Debug for Snapshot<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("complete", &self.complete).finish_non_exhaustive()
    }
}

/// Snapshots and exact rollback, for a [`Context`](crate::Context) and every [`Contexts`](trait@Contexts) struct.
///
/// A snapshot has components, handles, free slots, creation indices, names, fields marked
/// `#[contexts(state)]`, what collectors have pending, and what systems have retained or queued in the inbox. It has
/// no transient components or collectors, subscriptions, or fields of systems.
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
    /// panics, nothing has changed.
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
        each_part::<W>(&mut |position, part| match (part, snapshot.parts.get_mut(position)) {
            (Part::Field(field), Some(copy)) => _ = field.copy(field.get(self), &mut **copy),
            (Part::Field(field), None) => snapshot.parts.push(field.clone_of(field.get(self))),
            (Part::Context(context), copy) => match copy.and_then(|copy| copy.downcast_mut::<ContextState>()) {
                Some(state) => state.capture((context.core)(self)),
                None => {
                    let mut state = Box::new((context.new_state)());
                    state.capture((context.core)(self));
                    snapshot.parts.push(state);
                }
            },
        });
        snapshot.complete = true;
    }

    fn try_restore(&mut self, snapshot: &Snapshot<W>) -> Result<(), Error> {
        if !snapshot.complete {
            let message =
                "cannot restore a snapshot that was never taken, or that a panic left half taken. Take it anew.";
            return Err(Error::new(ErrorKind::IncompleteSnapshot, message.to_owned()));
        }
        rewind(self, &|position| &*snapshot.parts[position], &mut |step, position, core| {
            let state = state_of(&*snapshot.parts[position]);
            match step {
                Step::Prepare => return core.prepare_restore(state),
                Step::Commit => core.commit_restore(state),
                Step::End => core.end_restore(),
            }
            Ok(())
        })
    }
}
