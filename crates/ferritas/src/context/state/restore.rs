//! Giving one context an earlier or later state.
//!
//! All that can fail or panic is in `prepare_restore`, which changes nothing that can be seen. `commit_restore` may
//! follow it, and `end_restore` must.

use core::any::Any;

use super::capture::ContextState;
use super::pending::PreparedPending;
use super::views::ViewScratch;
use crate::context::untyped::Core;
use crate::index::Holder;
use crate::schema::{Error, ErrorKind};
use crate::storage::{RestoreBuffers, Slots};
use crate::util::bits::BLOCK;
use crate::util::prelude::*;

/// What a restore prepares. It is kept, so that the next allocates nothing.
#[derive(Default)]
pub(in crate::context) struct RestoreScratch {
    columns: RestoreBuffers,
    pub(super) pending: PreparedPending,
    pub(super) views: ViewScratch,
    /// Clones of the state fields of the world that this is the first context of.
    fields: Vec<Option<Box<dyn Any + Send + Sync>>>,
}

impl Core {
    pub(crate) fn prepare_restore(&mut self, state: &ContextState) -> Result<(), Error> {
        self.catch_up()?;
        let related = state.is_of(self);
        self.prepare_pending(&state.pending, related)?;
        self.find_survivors(&state.storage, None, related);
        self.scratch.restore.columns.prepare(&state.storage);
        let (storage, views, slots) = (&self.storage, &self.scratch.restore.views, &state.storage.slots);
        self.indices.prepare_restore(
            related.then_some(&state.revisions),
            slots.blocks() * BLOCK,
            &|number, prepare| match slots.entity_numbered(number).map(|entity| slots.slot_of(entity)) {
                Some(slot) => prepare(Some(&|column| views.value_after(storage, &state.storage, column, slot))),
                None => prepare(None),
            },
        );
        self.refuse_repeated_keys(slots)
    }

    /// `slots` has the entities that the indices were prepared for.
    pub(super) fn refuse_repeated_keys(&mut self, slots: &Slots) -> Result<(), Error> {
        let schema = *self.schema();
        let Some(conflict) = self.indices.conflict() else { return Ok(()) };
        let handle = |holder| conflict.entity(holder, slots).expect("a restore spawns nothing");
        let message = format!(
            "cannot restore {}: the entities {} and {} have the same key in the primary index {}. Give one of them another key.",
            schema.name,
            handle(conflict.holder),
            handle(Holder::Pending(conflict.second)),
            conflict.index.name
        );
        Err(Error::new(ErrorKind::DuplicateKey, message).about(schema.components[conflict.index.column()].name()))
    }

    pub(crate) fn commit_restore(&mut self, state: &ContextState) {
        let related = state.is_of(self);
        self.drop_transients_of_removed();
        self.mark_everything();
        let RestoreScratch { columns, views, .. } = &mut self.scratch.restore;
        let origin = |slot| views.survivors.origin(slot);
        self.storage.restore(&state.storage, columns, if related { None } else { Some(&origin) });
        self.mark_everything();
        self.collect_net_change(None);
        self.indices.commit_restore(&self.storage.slots, related.then_some(&state.revisions));
        self.names.clone_from(&state.names);
        self.names.keys().for_each(|&entity| self.attached.insert(self.storage.slots.slot_of(entity).index()));
        self.commit_pending(&state.pending, related);
    }

    /// Memory for the clones of state fields, which a restore makes before it changes anything.
    pub(crate) fn spare_fields(&mut self) -> &mut Vec<Option<Box<dyn Any + Send + Sync>>> {
        &mut self.scratch.restore.fields
    }

    /// Tells trackers that every value and every slot may have changed.
    fn mark_everything(&mut self) {
        let (existence, storage) = (self.observers.existence(), &self.storage);
        (0..existence).for_each(|column| self.observers.mark_trackers(column, storage.column(column).blocks()));
        self.observers.mark_trackers(existence, (0..storage.slots.blocks()).map(|block| (block, u64::MAX)));
    }

    /// Drops the values that a restore has displaced, or those it has prepared in vain.
    pub(crate) fn end_restore(&mut self) {
        self.indices.tidy(&self.panic);
        self.scratch.restore.columns.clear(&self.panic);
        self.scratch.restore.pending.clear(&self.panic);
        self.inbox.end_restore(&self.panic);
        self.panic.resume();
    }
}
