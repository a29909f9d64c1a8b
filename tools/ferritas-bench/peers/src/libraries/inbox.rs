//! The lists in which hooks and observers leave entities for reactive systems.
//!
//! A thread-local is the cheapest place that every peer's callbacks can reach: cheaper than a bevy
//! resource, or the mutex that shipyard's `Send + Sync` bound would call for. All worlds share the
//! lists, so each step must leave them empty.

use std::cell::RefCell;

use crate::Frame;

thread_local! {
    static LISTS: RefCell<[Vec<u64>; Frame::SYSTEMS]> = const { RefCell::new([const { Vec::new() }; Frame::SYSTEMS]) };
}

#[inline]
pub fn push(system: usize, entity: u64) {
    LISTS.with_borrow_mut(|lists| lists[system].push(entity));
}

/// Empties a system's list, and sums `read` over it.
#[inline]
pub fn drain(system: usize, read: impl FnMut(u64) -> u64) -> u64 {
    LISTS.with_borrow_mut(|lists| lists[system].drain(..).map(read).sum())
}

/// Forgets what a world's history or teardown left. A way that uses the lists starts with this.
pub fn clear() {
    LISTS.with_borrow_mut(|lists| *lists = Default::default());
}
