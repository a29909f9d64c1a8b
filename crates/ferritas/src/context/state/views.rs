//! What a restore or a seek means for transient components, transient collectors and listeners.

use crate::context::untyped::Core;
use crate::observe::{ENTERED, LEFT, UPDATED};
use crate::schema::ComponentRef;
use crate::storage::{Changed, Slot, Slots, Storage, StorageCopy};
use crate::util::Marks;
use crate::util::prelude::*;

#[derive(Default)]
pub(super) struct ViewScratch {
    /// The blocks in which anything may differ.
    pub(super) blocks: Marks,
    /// The slots that lose their entity, or get another.
    pub(super) replaced: Marks,
    /// For each transient collector, block and trigger in turn: the members that are not replaced.
    members: Vec<u64>,
    /// Those collectors, each with its start in `members`.
    collectors: Vec<(u32, usize)>,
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
            own if own.info().is_transient() => {
                own.value(slot).filter(|_| self.replaced.mask(slot.block()) & slot.bit() == 0)
            }
            _ => copy.column(column).value(slot),
        }
    }
}

impl Core {
    /// Finds the slots that hold another entity in `target`, where a view may care. Without `changed`, any may.
    pub(super) fn find_replaced(&mut self, target: &Slots, changed: Option<&Changed>, related: bool) {
        let has_values = |column: usize| self.storage.column(column).blocks().next().is_some();
        let matters = !related
            || changed.is_some()
            || self.collectors().iter().any(|(_, entry)| entry.transient)
            || !self.attached.is_empty()
            || self.schema().components.iter().any(|info| info.is_transient() && has_values(info.index()));
        let (slots, ViewScratch { blocks, replaced, .. }) = (&self.storage.slots, &mut self.scratch.restore.views);
        blocks.clear();
        replaced.clear();
        match changed {
            Some(changed) => blocks.extend(changed.slots.iter()),
            None if matters => blocks.extend((0..slots.blocks().max(target.blocks())).map(|block| (block, u64::MAX))),
            None => {}
        }
        for (block, among) in blocks.iter() {
            let occupied = among & (slots.live(block) | target.live(block));
            replaced.mark(block, occupied & !slots.shared_with(target, block, among, related));
        }
        if self.observers.collectors.iter().any(|(_, entry)| entry.transient) {
            changed.iter().flat_map(|changed| &changed.values).for_each(|values| blocks.extend(values.iter()));
        }
    }

    /// Before the storage changes, while the entities that vanish still have their handles.
    pub(super) fn drop_transients_of_removed(&mut self) {
        let mut views = core::mem::take(&mut self.scratch.restore.views);
        self.collect_removed(&mut views);
        for column in self.schema().components.iter().filter(|info| info.is_transient()).map(|info| info.index()) {
            self.observers.mark_trackers(column, views.replaced.iter());
            for (block, mask) in views.replaced.iter() {
                for slot in Slot::each(block, mask & self.storage.column(column).mask(block)) {
                    self.unstage(column);
                    self.storage.move_to_staging(column, slot);
                    self.dispose_of_removed(slot, column);
                }
            }
        }
        for (block, mask) in views.replaced.iter() {
            Slot::each(block, mask & self.attached.word(block))
                .for_each(|slot| self.detach(self.storage.slots.entity(slot), slot));
        }
        self.listeners.net_only = true;
        self.scratch.restore.views = views;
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
                let (replaced, mut gone) = (views.replaced.mask(block), 0);
                for &(group, changes) in &collectors.entry(id).triggers {
                    let members = self.groups.pattern(group).members(&self.storage, block);
                    gone |= if changes & LEFT != 0 { members & replaced } else { 0 };
                    views.members.push(members & !replaced);
                }
                collectors.note_blocks(id, (gone != 0).then_some((block, gone)), &self.storage.slots);
            }
            collectors.rewind(id, views.replaced.iter());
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
