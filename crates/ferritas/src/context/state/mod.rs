//! The simulated state of one context as a whole: copying it, and going back to a copy.

mod capture;
mod pairing;
mod pending;
mod restore;
mod views;

pub(crate) use capture::ContextState;
#[cfg(feature = "persist")]
pub(crate) use pairing::{Label, pair};
#[cfg(feature = "persist")]
pub(crate) use pending::{CollectorState, Pending};
pub(super) use restore::RestoreScratch;
