//! What keeps a recording going, and how it ends.

use ferritas::Subscription;

/// Unsubscribes when dropped.
#[derive(Default)]
pub struct Subscriptions(pub Vec<Subscription>);

impl Drop for Subscriptions {
    fn drop(&mut self) {
        self.0.iter().for_each(Subscription::unsubscribe);
    }
}

/// When and why a recording ended. It stays readable.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Ending {
    pub frame: u64,
    pub reason: &'static str,
}

pub const SWITCHED_OFF: &str = "it was switched off";
