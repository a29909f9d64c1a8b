//! The simulated state of one context as a whole: copying it, and going back to a copy.

mod capture;
mod graveyard;
mod history;
mod pairing;
mod pending;
mod restore;
mod retains;
mod survivors;
mod views;

pub(crate) use capture::ContextState;
pub(super) use graveyard::Graveyard;
pub(crate) use history::{FrameRecord, History};
#[cfg(feature = "persist")]
pub(crate) use pairing::{Label, pair};
#[cfg(feature = "persist")]
pub(crate) use pending::{CollectorState, Pending};
pub(super) use restore::RestoreScratch;
pub(crate) use retains::Owner;
pub(super) use retains::Retains;
