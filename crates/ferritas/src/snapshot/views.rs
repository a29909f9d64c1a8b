//! What a restore means for transient components, transient collectors and listeners.

use super::capture::ContextState;
use crate::bits::{BitSet, ones};
use crate::collector::{ENTERED, LEFT, UPDATED};
use crate::context::Context;
use crate::pattern::Pattern;
use crate::storage::{Frozen, Schema, Storage};

/// The members that `pattern` will have in `block` once `storage` is restored to `frozen`.
pub(super) fn members_after<C: Schema>(
    pattern: &Pattern,
    storage: &Storage<C>,
    frozen: &Frozen<C>,
    survivors: &BitSet,
    block: usize,
) -> u64 {
    pattern.select(frozen.slots.live(block), |index| match storage.column(index) {
        own if own.info().is_transient() => own.mask(block) & survivors.word(block),
        _ => frozen.column(index).mask(block),
    })
}

impl<C: Schema> Context<C> {
    /// Before the storage changes, while the entities that vanish still have their handles.
    pub(super) fn part_views_from_the_vanishing(&mut self, state: &ContextState<C>) {
        let survivors = std::mem::take(&mut self.scratch.survivors);
        for id in 0..self.collectors.id_limit() {
            if self.collectors.get(id).is_some_and(|entry| entry.transient) {
                self.collect_net_change(id, &state.frozen, &survivors);
                self.collectors.rewind(id, &survivors);
            }
        }
        for index in C::components().iter().filter(|info| info.is_transient()).map(|info| info.index()) {
            for block in 0..self.storage.slots.blocks() {
                for slot in ones(block, self.storage.column(index).mask(block) & !survivors.word(block)) {
                    self.fault.catch(|| self.storage.drop_held(index));
                    self.storage.lift(index, slot);
                    self.dispose(self.storage.slots.entity(slot).typed(), index);
                }
            }
        }
        for block in 0..self.attached.words().len() {
            ones(block, self.attached.word(block) & !survivors.word(block)).for_each(|slot| self.detach(slot));
        }
        self.listeners.net_only = true;
        self.scratch.survivors = survivors;
    }

    /// Notes who leaves, and lists in `scratch.blocks` who enters or may have changed.
    fn collect_net_change(&mut self, id: u32, frozen: &Frozen<C>, survivors: &BitSet) {
        let entry = self.collectors.entry(id);
        let triggers = if entry.active { entry.triggers.len() } else { 0 };
        for block in 0..self.storage.slots.blocks().max(frozen.slots.blocks()) {
            let (mut gone, mut come) = (0, 0);
            for &(group, changes) in &self.collectors.entry(id).triggers[..triggers] {
                let pattern = self.groups.pattern(group);
                let before = pattern.members(&self.storage, block);
                let after = members_after(pattern, &self.storage, frozen, survivors, block);
                let stay = before & after & survivors.word(block);
                let on = |change: u8, mask: u64| if changes & change != 0 { mask } else { 0 };
                gone |= on(LEFT, before & !stay);
                come |= on(ENTERED, after & !stay) | on(UPDATED, stay);
            }
            if gone != 0 {
                self.collectors.note_blocks(id, [(block, gone)], &self.storage.slots);
            }
            self.scratch.blocks.extend((come != 0).then_some((id as usize, block, come)));
        }
    }

    /// After the storage has changed.
    pub(super) fn show_views_the_rest(&mut self) {
        for (id, block, mask) in self.scratch.blocks.drain(..) {
            self.collectors.note_blocks(id as u32, [(block, mask)], &self.storage.slots);
        }
    }
}
