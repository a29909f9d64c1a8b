//! The error of every refused call.

use core::fmt;

use crate::util::prelude::*;

/// Why a call was refused. Its text names the context, entity and component, and suggests a fix.
///
/// A refused call changes nothing. The exceptions are [`ErrorKind::QueuedEdit`] and
/// [`ErrorKind::RunawayChain`]: there the call itself and the edits before the failure stand.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    component: Option<&'static str>,
    cause: Option<Error>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The entity has been destroyed, or never lived in this context.
    DeadEntity,
    /// The entity already has the component.
    AlreadyPresent,
    /// The entity lacks the component.
    Absent,
    /// Another entity has the unique component.
    DuplicateUnique,
    /// Another entity has the same key in a primary index.
    DuplicateKey,
    /// One entity was asked for twice in a mutable borrow.
    RepeatedEntity,
    /// One entity was expected, and there are more.
    SeveralEntities,
    /// The owner already retains the entity.
    AlreadyRetained,
    /// The owner does not retain the entity.
    NotRetained,
    /// The context has no component at that lookup index.
    UnknownComponent,
    /// The value is not of the component's type.
    WrongType,
    /// The component is not `Clone`.
    NotCloneable,
    /// The matchers, or the triggers, cannot be combined in that way.
    InvalidMatcher,
    /// Another collector already takes over the component's values.
    AlreadyTakenOver,
    /// An edit queued by a handler was refused; the [source](core::error::Error::source) says why.
    QueuedEdit,
    /// Handlers kept queueing edits past the limit.
    RunawayChain,
    /// No system, or more than one, has that name.
    UnknownSystem,
    /// A shared instance was used from within its own use.
    Reentered,
    /// The snapshot was never taken, or a panic interrupted that.
    IncompleteSnapshot,
    /// The state has pending reactions for a collector that the context does not have.
    UnknownCollector,
    /// The state lacks a closure that a system had queued in the inbox.
    QueuedClosure,
    /// The timeline does not hold the frame, or can no longer go back to it.
    UnknownFrame,
    /// The timeline follows another instance of the context.
    WrongWorld,
    /// No prefab has that name.
    UnknownPrefab,
    /// The prefab has no part at that path.
    UnknownPart,
    /// A copy would have more entities than an instance of a prefab may.
    TooManyEntities,
    /// A relation would point to an entity that has been destroyed.
    DeadTarget,
    /// The link would close a cycle in an acyclic relation.
    Cycle,
    /// The entity does not point to that target.
    NotLinked,
    /// A stage cannot give a function what its parameters ask for.
    InvalidMember,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, component: None, cause: None }))
    }

    pub(crate) fn about(mut self, component: &'static str) -> Self {
        self.0.component = Some(component);
        self
    }

    pub(crate) fn caused_by(mut self, cause: Self) -> Self {
        self.0.component = cause.component();
        self.0.cause = Some(cause);
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the component concerned, if one is.
    pub fn component(&self) -> Option<&'static str> {
        self.0.component
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.0.cause.as_ref().map(|cause| cause as _)
    }
}

/// Turns the `try_` form of a call into the plain one.
pub(crate) trait OrPanic<T> {
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T, Error> {
    #[inline(always)]
    #[track_caller]
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => fail(error),
        }
    }
}

#[cold]
#[track_caller]
pub(crate) fn fail(error: Error) -> ! {
    panic!("{error}")
}
