//! What a restore or a seek means for transient components, transient collectors and listeners.

use super::survivors::Survivors;
use crate::context::untyped::Core;
use crate::observe::{ENTERED, LEFT, UPDATED};
use crate::schema::ComponentRef;
use crate::storage::{Changed, Slot, Storage, StorageCopy};
use crate::util::Marks;
use crate::util::prelude::*;

#[derive(Default)]
pub(super) struct ViewScratch {
    /// The blocks in which anything may differ.
    blocks: Marks,
    pub(super) survivors: Survivors,
    /// For each transient collector, block and trigger in turn: the members that survive.
    members: Vec<u64>,
    /// Those collectors, each with its start in `members`.
    collectors: Vec<(u32, usize)>,
    /// The position of each of `blocks`, if any entity moves.
    positions: HashMap<usize, usize>,
}

impl ViewScratch {
    /// The value that `slot` will have in `column` once `storage` has taken on the state of `copy`.
    pub(super) fn value_after<'a>(
        &self,
        storage: &'a Storage,
        copy: &'a StorageCopy,
        column: usize,
        slot: Slot,
    ) -> Option<ComponentRef<'a>> {
        match storage.column(column) {
            own if own.info().is_transient() => own.value(self.survivors.origin(slot)?),
            _ => copy.column(column).value(slot),
        }
    }
}

impl Core {
    /// Finds the entities that `target` has too, where a view may care. Without `changed`, any slot may differ.
    pub(super) fn find_survivors(&mut self, target: &StorageCopy, changed: Option<&Changed>, related: bool) {
        let has_values = |column: usize| self.storage.column(column).blocks().next().is_some();
        let matters = !related
            || changed.is_some()
            || self.collectors().iter().any(|(_, entry)| entry.transient)
            || !self.attached.is_empty()
            || self.schema().components.iter().any(|info| info.is_transient() && has_values(info.index()));
        let ViewScratch { blocks, survivors, .. } = &mut self.scratch.restore.views;
        blocks.clear();
        match changed {
            Some(changed) => blocks.extend(changed.slots.iter()),
            None if matters => blocks.extend(self.storage.slots.live_blocks().chain(target.slots.live_blocks())),
            None => {}
        }
        survivors.find(&self.storage, target, blocks, related);
        if self.observers.collectors.iter().any(|(_, entry)| entry.transient) {
            changed.iter().flat_map(|changed| &changed.values).for_each(|values| blocks.extend(values.iter()));
        }
    }

    /// Before the storage changes, while the entities that vanish still have their handles. The views of the others go
    /// ahead to the slots that those will have.
    pub(super) fn drop_transients_of_removed(&mut self) {
        let mut views = core::mem::take(&mut self.scratch.restore.views);
        self.collect_removed(&mut views);
        for column in self.schema().components.iter().filter(|info| info.is_transient()).map(|info| info.index()) {
            self.observers.mark_trackers(column, views.survivors.removed.iter());
            for (block, mask) in views.survivors.removed.iter() {
                for slot in Slot::each(block, mask & self.storage.column(column).mask(block)) {
                    self.unstage(column);
                    self.storage.move_to_staging(column, slot);
                    self.dispose_of_removed(slot, column);
                }
            }
        }
        for (block, mask) in views.survivors.removed.iter() {
            Slot::each(block, mask & self.attached.word(block))
                .for_each(|slot| self.detach(self.storage.slots.entity(slot), slot));
        }
        self.move_views(&mut views);
        self.listeners.net_only = true;
        self.scratch.restore.views = views;
    }

    fn move_views(&mut self, ViewScratch { blocks, survivors, members, collectors, positions }: &mut ViewScratch) {
        positions.clear();
        if !survivors.swaps.is_empty() {
            positions.extend(blocks.iter().zip(0..).map(|((block, _), position)| (block, position)));
        }
        for &slots in &survivors.swaps {
            self.swap_views(slots);
            for &(id, start) in &*collectors {
                let triggers = self.collectors().get(id).map_or(0, |entry| entry.triggers.len());
                for trigger in 0..triggers {
                    let words = slots.map(|slot| (start + positions[&slot.block()] * triggers + trigger, slot.bit()));
                    if let [true, false] | [false, true] = words.map(|(word, bit)| members[word] & bit != 0) {
                        words.into_iter().for_each(|(word, bit)| members[word] ^= bit);
                    }
                }
            }
        }
    }

    /// Has transient collectors take the members that vanish, and notes the others for `collect_net_change`.
    fn collect_removed(&mut self, views: &mut ViewScratch) {
        let collectors = &mut self.observers.collectors;
        views.members.clear();
        views.collectors.clear();
        views
            .collectors
            .extend(collectors.iter().filter(|(_, entry)| entry.transient && entry.active).map(|(id, _)| (id, 0)));
        for &mut (id, ref mut start) in &mut views.collectors {
            *start = views.members.len();
            for (block, _) in views.blocks.iter() {
                let (removed, mut gone) = (views.survivors.removed.mask(block), 0);
                for &(group, changes) in &collectors.entry(id).triggers {
                    let members = self.groups.pattern(group).members(&self.storage, block);
                    gone |= if changes & LEFT != 0 { members & removed } else { 0 };
                    views.members.push(members & !removed);
                }
                collectors.note_blocks(id, (gone != 0).then_some((block, gone)), &self.storage.slots);
            }
            collectors.rewind(id, views.survivors.removed.iter());
        }
    }

    /// After the storage has changed. Without `changed`, any value may have.
    pub(super) fn collect_net_change(&mut self, changed: Option<&Changed>) {
        let (views, collectors) = (&self.scratch.restore.views, &mut self.observers.collectors);
        for &(id, start) in &views.collectors {
            let mut earlier = views.members[start..].iter();
            for (block, _) in views.blocks.iter() {
                // Ending an entity's last listener ends the collector that served it.
                let Some(entry) = collectors.get(id) else { break };
                let mut collected = 0;
                for (&(group, changes), &before) in entry.triggers.iter().zip(&mut earlier) {
                    let pattern = self.groups.pattern(group);
                    let after = pattern.members(&self.storage, block);
                    let written = |changed: &Changed| {
                        pattern.columns().fold(0, |mask, column| mask | changed.values[column].mask(block))
                    };
                    let on = |change: u8, mask: u64| if changes & change != 0 { mask } else { 0 };
                    collected |= on(LEFT, before & !after) | on(ENTERED, after & !before);
                    collected |= on(UPDATED, before & after & changed.map_or(u64::MAX, written));
                }
                collectors.note_blocks(id, (collected != 0).then_some((block, collected)), &self.storage.slots);
            }
        }
    }
}
