//! Why prefabs could not be loaded or written.

use core::fmt::{self, Display};

use crate::save::error::Excerpt;
use crate::util::prelude::*;

/// Why prefabs could not be loaded or written. Its text names the file, the line, the prefab and the component.
///
/// A failed load has changed nothing.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    reason: String,
    attempt: &'static str,
    file: Option<String>,
    position: Position,
    /// The prefab's name, and the path to its part.
    prefab: Option<String>,
    component: Option<&'static str>,
    cause: Option<Box<dyn core::error::Error + Send + Sync>>,
}

/// Counted from 1. The default stands for data that did not come from JSON5.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    pub(super) line: u32,
    pub(super) column: u32,
}

impl Position {
    pub(super) fn is_known(self) -> bool {
        self.line != 0
    }
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading failed; the [source](core::error::Error::source) is the `io::Error`.
    Io,
    /// The file is not JSON5, or repeats a key.
    Syntax,
    /// The data is not laid out as prefabs are.
    Malformed,
    /// The data is past one of the [limits](super#limits).
    TooLarge,
    /// The context has no component of that name, or the prefab none to remove or modify.
    UnknownComponent,
    /// The component has no field of that name.
    UnknownField,
    /// `extends` names a prefab that is not there.
    UnknownPrefab,
    /// The prefab has no part of that name.
    UnknownPart,
    /// A value does not fit the type of its component.
    InvalidValue,
    /// Two prefabs have one name.
    DuplicatePrefab,
    /// A prefab extends or contains itself, or its parts form a cycle in an acyclic relation.
    Cycle,
    /// A prefab has `children` or `entities`, but no relation was named for them.
    NoRelation,
    /// The component is not `Clone` or not serializable, and has to be for this use.
    Unsupported,
    /// The entity to be written is dead.
    DeadEntity,
}

impl Error {
    #[cold]
    pub(super) fn new(kind: ErrorKind, reason: impl Display) -> Self {
        let (file, position, prefab, component, cause) = Default::default();
        let reason = reason.to_string();
        Self(Box::new(Details { kind, reason, attempt: "load", file, position, prefab, component, cause }))
    }

    #[cfg(feature = "std")]
    pub(super) fn io(cause: std::io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, &cause);
        error.0.cause = Some(Box::new(cause));
        error
    }

    /// The first position given is the closest, and stays. So it is with the file and the prefab.
    pub(super) fn at(mut self, position: Position) -> Self {
        if !self.0.position.is_known() {
            self.0.position = position;
        }
        self
    }

    pub(super) fn in_file(mut self, file: Option<&str>) -> Self {
        self.0.file = self.0.file.take().or_else(|| file.map(String::from));
        self
    }

    pub(super) fn in_prefab(mut self, prefab: impl Display) -> Self {
        self.0.prefab.get_or_insert_with(|| prefab.to_string());
        self
    }

    pub(super) fn about(mut self, component: &'static str) -> Self {
        self.0.component = Some(component);
        self
    }

    pub(super) fn while_writing(mut self) -> Self {
        self.0.attempt = "write";
        self
    }

    pub(super) fn reason(&self) -> &str {
        &self.0.reason
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file with the fault. It need not be the one being loaded, if it extends that one's prefabs.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line of the fault, counted from 1, if it is in JSON5.
    pub fn line(&self) -> Option<usize> {
        self.0.position.is_known().then_some(self.0.position.line as usize)
    }

    /// The name of the component concerned, if one is.
    pub fn component(&self) -> Option<&'static str> {
        self.0.component
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { reason, attempt, file, position, prefab, component, .. } = &*self.0;
        write!(f, "cannot {attempt} {}", Excerpt(file.as_deref().unwrap_or("a prefab")))?;
        let mut separator = ':';
        let mut place = |place: fmt::Arguments<'_>| write!(f, "{} {place}", core::mem::replace(&mut separator, ','));
        if position.is_known() {
            place(format_args!("line {}, column {}", position.line, position.column))?;
        }
        if let Some(prefab) = prefab {
            place(format_args!("`{}`", Excerpt(prefab)))?;
        }
        if let Some(component) = component {
            place(format_args!("{component}"))?;
        }
        write!(f, ": {}", Excerpt(reason))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}
