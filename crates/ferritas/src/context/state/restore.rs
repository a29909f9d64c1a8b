//! Giving one context an earlier or later state.
//!
//! All that can fail or panic is in `prepare_restore`, which changes nothing that can be seen. `commit_restore` may
//! follow it, and `end_restore` must.

use super::capture::ContextState;
use super::pending::PreparedPending;
use super::views::value_after;
use crate::context::untyped::Core;
use crate::index::Holder;
use crate::schema::{Error, ErrorKind};
use crate::storage::{RestoreBuffers, Slots};
use crate::util::bits::{BLOCK, BitSet};
use crate::util::prelude::*;

/// What a restore prepares. It is kept, so that the next allocates nothing.
#[derive(Default)]
pub(in crate::context) struct RestoreScratch {
    columns: RestoreBuffers,
    pub(super) pending: PreparedPending,
    /// The slots that hold the same entity before and after.
    pub(super) survivors: BitSet,
    /// What transient collectors are told afterwards: a collector, a block and a mask.
    pub(super) arrivals: Vec<(u32, usize, u64)>,
}

impl Core {
    pub(crate) fn prepare_restore(&mut self, state: &ContextState) -> Result<(), Error> {
        self.catch_up()?;
        let related = state.is_of(self);
        self.prepare_pending(&state.pending, related)?;
        self.find_survivors(state);
        self.scratch.restore.columns.prepare(&state.storage);
        let (storage, survivors, slots) = (&self.storage, &self.scratch.restore.survivors, &state.storage.slots);
        self.indices.prepare_restore(
            related.then_some(&state.revisions),
            slots.blocks() * BLOCK,
            &|number, prepare| match slots.entity_numbered(number).map(|entity| slots.slot_of(entity)) {
                Some(slot) => prepare(Some(&|column| value_after(storage, &state.storage, survivors, column, slot))),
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
        self.drop_transients_of_removed(&state.storage);
        self.mark_everything();
        let RestoreScratch { columns, survivors, .. } = &mut self.scratch.restore;
        self.storage.restore(&state.storage, columns, survivors, related);
        self.mark_everything();
        self.collect_arrivals();
        self.indices.commit_restore(&self.storage.slots, related.then_some(&state.revisions));
        self.names.clone_from(&state.names);
        self.names.keys().for_each(|&entity| self.attached.insert(self.storage.slots.slot_of(entity).index()));
        self.commit_pending(&state.pending);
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

    /// Finds the entities that are the same before and after, where a view may care.
    fn find_survivors(&mut self, state: &ContextState) {
        let related = state.is_of(self);
        let has_values = |column: usize| self.storage.column(column).blocks().next().is_some();
        let has_views = !related
            || self.collectors().iter().any(|(_, entry)| entry.transient)
            || !self.attached.is_empty()
            || self.schema().components.iter().any(|info| info.is_transient() && has_values(info.index()));
        let (slots, survivors) = (&self.storage.slots, &mut self.scratch.restore.survivors);
        survivors.clear();
        for block in (0..slots.blocks().min(state.storage.slots.blocks())).filter(|_| has_views) {
            *survivors.word_mut(block) = slots.shared_with(&state.storage.slots, block, related);
        }
    }
}
