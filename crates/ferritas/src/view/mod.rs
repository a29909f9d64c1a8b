//! Showing a world that rolls back: [`ViewEvents`] for what happens, and [`EntityViews`] for what exists.
//!
//! Both follow a [`Timeline`], and are updated once for each frame that is drawn, however many were simulated.
//! Neither is part of the simulated state.

mod components;
mod entities;
mod events;
mod pairing;
mod presenter;
mod replayed;

use core::hash::{BuildHasher, Hash};

pub use components::ViewComponents;
pub use entities::EntityViews;
pub use events::{EventId, Status, ViewEvent, ViewEvents};
pub use presenter::{Change, Presenter};

use crate::context::Contexts;
use crate::timeline::Timeline;
use crate::util::InstanceId;

/// Views hear the commits of one timeline only, so with another they would miss everything.
#[track_caller]
fn expect_timeline<W: Contexts>(own: InstanceId, given: &Timeline<W>, views: &str) {
    assert!(
        own == given.id(),
        "cannot update `{views}` from another timeline than it was built with. Build it anew with each timeline."
    );
}

/// Stands in for a key of any type. Two keys are taken to be equal if these are, as two states are by their checksums.
fn fingerprint(key: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(key)
}
