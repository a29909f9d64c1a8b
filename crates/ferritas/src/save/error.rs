//! Why a save, a load or a checksum failed.

use core::fmt::{self, Display};

use crate::encoding::Failure;
use crate::schema::RawEntity;
use crate::util::prelude::*;

/// Text from a file is quoted up to this many characters.
const QUOTED: usize = 400;

/// Why a save, a load or a checksum failed. Its text says where: the file, line, entity and component.
///
/// A failed load has changed nothing, and a failed save has left the file as it was.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    attempt: String,
    /// In the file, as in `line 3, column 7`.
    position: Option<String>,
    /// In the state, outermost first.
    places: Vec<String>,
    reason: String,
    component: Option<String>,
    #[cfg(feature = "serde")]
    cause: Option<std::io::Error>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed; the [source](core::error::Error::source) is the `std::io::Error`.
    Io,
    /// The data is not a save.
    NotASave,
    /// The save ends too early.
    Truncated,
    /// The save is damaged, or breaks the rules of the format.
    Malformed,
    /// The save has a later version of the format.
    NewerVersion,
    /// The save is larger, or nested deeper, than the limits allow.
    TooLarge,
    /// The save has other contexts or state fields.
    WrongContexts,
    /// The save has a component that the context lacks.
    UnknownComponent,
    /// The save has pending reactions for a collector that the context lacks.
    UnknownCollector,
    /// A value in the save does not fit the type of its component or state field.
    InvalidValue,
    /// Two entities in the save have one unique component.
    DuplicateUnique,
    /// Two entities in the save have the same key in a primary index.
    DuplicateKey,
    /// A value fails to serialize, or would not load.
    Unsavable,
    /// The context is in the middle of a change, or an edit that a handler had queued was refused.
    Unsettled,
    /// The timeline does not hold the frame.
    UnknownFrame,
    /// The save has a later [version](super::Options::version) of the game.
    NewerGame,
}

impl Error {
    #[cold]
    pub(super) fn new(kind: ErrorKind, reason: impl Display) -> Self {
        let (attempt, position, places, component) = Default::default();
        Self(Box::new(Details {
            kind,
            attempt,
            position,
            places,
            reason: reason.to_string(),
            component,
            #[cfg(feature = "serde")]
            cause: None,
        }))
    }

    pub(super) fn unsavable(failure: Failure) -> Self {
        Self::new(if failure.is_too_deep() { ErrorKind::TooLarge } else { ErrorKind::Unsavable }, failure)
    }

    /// An error of the kind [`InvalidValue`](ErrorKind::InvalidValue), for a migration that refuses a save.
    pub fn custom(reason: impl Display) -> Self {
        Self::new(ErrorKind::InvalidValue, reason).attempting("load")
    }

    #[cfg(feature = "serde")]
    pub(super) fn io(cause: std::io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, &cause);
        error.0.cause = Some(cause);
        error
    }

    pub(crate) fn from_restore(error: &crate::Error) -> Self {
        let kind = match error.kind() {
            crate::ErrorKind::DuplicateKey => ErrorKind::DuplicateKey,
            crate::ErrorKind::UnknownCollector => ErrorKind::UnknownCollector,
            crate::ErrorKind::UnknownFrame => ErrorKind::UnknownFrame,
            _ => ErrorKind::Unsettled,
        };
        let text = error.to_string();
        let mut own = Self::new(kind, text.strip_prefix("cannot restore ").unwrap_or(&text));
        own.0.component = error.component().map(str::to_owned);
        own
    }

    pub(crate) fn attempting(mut self, attempt: impl Display) -> Self {
        self.0.attempt = attempt.to_string();
        self
    }

    pub(super) fn at(mut self, position: String) -> Self {
        self.0.position = Some(position);
        self
    }

    /// Adds the place around those named so far.
    pub(super) fn within(mut self, place: impl Display) -> Self {
        self.0.places.insert(0, place.to_string());
        self
    }

    /// Names the place, unless one is named already.
    pub(super) fn or_within(self, place: impl Display) -> Self {
        if self.0.places.len() > usize::from(self.0.component.is_some()) { self } else { self.within(place) }
    }

    pub(super) fn of_entity(self, context: &str, entity: RawEntity) -> Self {
        self.within(format_args!("{context} entity {}", entity.typed::<()>()))
    }

    pub(super) fn about(mut self, component: &str) -> Self {
        self.0.component = Some(component.to_owned());
        self.within(component)
    }

    pub(super) fn reason(&self) -> &str {
        &self.0.reason
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the component concerned, if one is.
    pub fn component(&self) -> Option<&str> {
        self.0.component.as_deref()
    }
}

/// Shows the start and the end of a long text, and keeps control characters from reaching a terminal.
pub(crate) struct Excerpt<'a>(pub(crate) &'a str);

impl Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.0.chars().count();
        let left_out = QUOTED / 2..count.saturating_sub(QUOTED / 2);
        for (position, character) in self.0.chars().enumerate() {
            match character {
                _ if left_out.contains(&position) => {
                    f.write_str(if position == left_out.start { "…" } else { "" })?
                }
                _ if character.is_control() => character.escape_default().fmt(f)?,
                _ => character.fmt(f)?,
            }
        }
        Ok(())
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { attempt, position, places, reason, .. } = &*self.0;
        write!(f, "cannot {attempt}")?;
        for (number, place) in position.iter().chain(places).enumerate() {
            write!(f, "{} {}", if number == 0 { ':' } else { ',' }, Excerpt(place))?;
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
    #[cfg(feature = "serde")]
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.0.cause.as_ref().map(|cause| cause as _)
    }
}
