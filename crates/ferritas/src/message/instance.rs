//! What lets a view notice that a seek, a restore or a load has replaced a queue.

use core::fmt;

use crate::util::InstanceId;

/// It is no state: each copy of a queue has a new one, and all are equal.
pub(super) struct Instance {
    pub(super) id: InstanceId,
    /// How many messages were sent to this copy itself.
    pub(super) sent: u64,
}

impl Default for Instance {
    fn default() -> Self {
        Self { id: InstanceId::fresh(), sent: 0 }
    }
}

impl PartialEq for Instance {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Instance {}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
