//! Telling values apart that may move, or be equal.

use core::sync::atomic::{AtomicUsize, Ordering};

/// Differs from run to run, so nothing simulated may depend on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct InstanceId(usize);

impl InstanceId {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
