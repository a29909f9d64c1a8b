//! A copy of the simulated state of one context.

use alloc::sync::{Arc, Weak};

use super::pending::Pending;
use crate::context::names::Names;
use crate::context::untyped::Core;
use crate::index::Revisions;
use crate::observe::DropQueue;
use crate::schema::Schema;
use crate::storage::StorageCopy;

#[derive(Clone)]
pub(crate) struct ContextState {
    /// The context that it was taken from, if any.
    origin: Weak<DropQueue>,
    pub(crate) storage: StorageCopy,
    pub(crate) names: Names,
    pub(crate) pending: Pending,
    pub(super) revisions: Revisions,
}

impl ContextState {
    /// That of no entities. It fails to build if `C` has a simulated component that cannot be copied.
    pub(crate) fn new<C: Schema>() -> Self {
        Self::with_storage(StorageCopy::new::<C>())
    }

    fn with_storage(storage: StorageCopy) -> Self {
        let (origin, names, pending, revisions) = Default::default();
        Self { origin, storage, names, pending, revisions }
    }

    pub(crate) fn capture(&mut self, core: &Core) {
        assert!(
            !core.destroying,
            "cannot snapshot {} from a handler while an entity is half destroyed. Queue it with `edits.run`.",
            core.schema().name
        );
        if !self.is_of(core) {
            self.origin = Arc::downgrade(&core.drop_queue);
            self.pending = Pending::default();
        }
        self.storage.capture(&core.storage);
        self.names.clone_from(&core.names);
        self.pending.capture(core);
        core.indices.copy_revisions(&mut self.revisions);
    }

    pub(super) fn is_of(&self, core: &Core) -> bool {
        core::ptr::eq(self.origin.as_ptr(), Arc::as_ptr(&core.drop_queue))
    }
}
