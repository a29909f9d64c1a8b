//! What a restore means for transient components, transient collectors and listeners.

use crate::context::untyped::Core;
use crate::matching::Pattern;
use crate::observe::{ENTERED, LEFT, UPDATED};
use crate::schema::ComponentRef;
use crate::storage::{Slot, Storage, StorageCopy};
use crate::util::bits::BitSet;

/// The value that `slot` will have in `column` once `storage` is restored to `copy`.
pub(super) fn value_after<'a>(
    storage: &'a Storage,
    copy: &'a StorageCopy,
    survivors: &BitSet,
    column: usize,
    slot: Slot,
) -> Option<ComponentRef<'a>> {
    match storage.column(column) {
        own if own.info().is_transient() => own.value(slot).filter(|_| survivors.contains(slot.index())),
        _ => copy.column(column).value(slot),
    }
}

/// The members that `pattern` will have in `block` once `storage` is restored to `copy`.
fn members_after(pattern: &Pattern, storage: &Storage, copy: &StorageCopy, survivors: u64, block: usize) -> u64 {
    pattern.select(copy.slots.live(block), |term| {
        term.met_by(match storage.column(term.column()) {
            own if own.info().is_transient() => own.mask(block) & survivors,
            _ => copy.column(term.column()).mask(block),
        })
    })
}

impl Core {
    /// Before the storage changes, while the entities that vanish still have their handles.
    pub(super) fn drop_transients_of_removed(&mut self, copy: &StorageCopy) {
        let survivors = core::mem::take(&mut self.scratch.restore.survivors);
        let blocks = self.storage.slots.blocks();
        for id in 0..self.collectors().id_limit() {
            if self.collectors().get(id).is_some_and(|entry| entry.transient) {
                self.collect_net_change(id, copy, &survivors);
                self.observers.collectors.rewind(id, (0..blocks).map(|block| (block, !survivors.word(block))));
            }
        }
        for column in self.schema().components.iter().filter(|info| info.is_transient()).map(|info| info.index()) {
            self.observers.mark_trackers(column, self.storage.column(column).blocks());
            for block in 0..blocks {
                for slot in Slot::each(block, self.storage.column(column).mask(block) & !survivors.word(block)) {
                    self.unstage(column);
                    self.storage.move_to_staging(column, slot);
                    self.dispose(self.storage.slots.entity(slot), column);
                }
            }
        }
        for block in 0..blocks {
            for slot in Slot::each(block, self.attached.word(block) & !survivors.word(block)) {
                self.detach(self.storage.slots.entity(slot), slot);
            }
        }
        self.listeners.net_only = true;
        self.scratch.restore.survivors = survivors;
    }

    /// Notes who leaves, and lists as arrivals who enters or may have changed.
    fn collect_net_change(&mut self, id: u32, copy: &StorageCopy, survivors: &BitSet) {
        let entry = self.collectors().entry(id);
        let triggers = if entry.active { entry.triggers.len() } else { 0 };
        for block in 0..self.storage.slots.blocks().max(copy.slots.blocks()) {
            let (mut gone, mut come) = (0, 0);
            for &(group, changes) in &self.collectors().entry(id).triggers[..triggers] {
                let pattern = self.groups.pattern(group);
                let before = pattern.members(&self.storage, block);
                let after = members_after(pattern, &self.storage, copy, survivors.word(block), block);
                let stay = before & after & survivors.word(block);
                let on = |change: u8, mask: u64| if changes & change != 0 { mask } else { 0 };
                gone |= on(LEFT, before & !stay);
                come |= on(ENTERED, after & !stay) | on(UPDATED, stay);
            }
            if gone != 0 {
                self.observers.collectors.note_blocks(id, [(block, gone)], &self.storage.slots);
            }
            self.scratch.restore.arrivals.extend((come != 0).then_some((id, block, come)));
        }
    }

    /// After the storage has changed.
    pub(super) fn collect_arrivals(&mut self) {
        for (id, block, mask) in self.scratch.restore.arrivals.drain(..) {
            // Ending an entity's last listener ends the collector that served it.
            if self.observers.collectors.get(id).is_some() {
                self.observers.collectors.note_blocks(id, [(block, mask)], &self.storage.slots);
            }
        }
    }
}
