//! Recording changes for those who look at them later: collectors, trackers and caches.
//!
//! `routes` says who must hear of each kind of change to each column, and `observers` tells them.

mod cache;
mod collectors;
mod drained;
mod kept;
mod log;
mod observers;
mod routes;
mod subscription;
mod tracker;

pub(crate) use cache::{Cache, Erased};
pub(crate) use collectors::{CollectorEntry, CollectorSpec, Collectors};
pub(crate) use drained::Drained;
pub(crate) use kept::{Kept, Record};
pub(crate) use observers::{Observers, Write};
pub(crate) use routes::{ENTERED, Effect, LEFT, UPDATED};
pub use subscription::Subscription;
pub(crate) use subscription::{DropQueue, Ended, Topic};
pub(crate) use tracker::Tracker;
