//! The simulated state of one context as a whole: copying it, and going back to a copy.

mod capture;
mod pairing;
mod pending;
mod restore;
mod views;

pub(crate) use capture::ContextState;
#[cfg(feature = "serde")]
pub(crate) use pairing::{Label, pair};
#[cfg(feature = "serde")]
pub(crate) use pending::CollectorState;
pub(super) use restore::RestoreScratch;
