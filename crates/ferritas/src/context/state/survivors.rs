//! Which entities a context has both before and after a restore or a seek, and in which slots.

use crate::storage::{Slot, Storage, StorageCopy};
use crate::util::Marks;
use crate::util::prelude::*;

#[derive(Default)]
pub(super) struct Survivors {
    /// The slots whose entities vanish.
    pub(super) removed: Marks,
    /// The slots that will hold an entity which they do not hold now.
    arrivals: Marks,
    /// By each of those whose entity is in another slot now, that slot.
    origins: HashMap<Slot, Slot>,
    /// The same the other way round, until `swaps` has been worked out.
    destinations: HashMap<Slot, Slot>,
    /// Trades that bring every survivor to the slot that it will have.
    pub(super) swaps: Vec<[Slot; 2]>,
}

impl Survivors {
    /// `storage` and `target` have the same entities but in the slots of `among`. `related` says that they are states
    /// of one context.
    pub(super) fn find(&mut self, storage: &Storage, target: &StorageCopy, among: &Marks, related: bool) {
        self.removed.clear();
        self.arrivals.clear();
        self.origins.clear();
        self.swaps.clear();
        for (block, mask) in among.iter() {
            let (mut removed, mut staying) = (0, 0);
            for from in Slot::each(block, mask & storage.slots.live(block)) {
                let found = target.slots.find(storage.slots.entity(from));
                match found.filter(|&to| is_same((storage, from), (target, to), related)) {
                    None => removed |= from.bit(),
                    Some(to) if to == from => staying |= from.bit(),
                    Some(to) => {
                        self.origins.insert(to, from);
                        self.destinations.insert(from, to);
                    }
                }
            }
            self.removed.mark(block, removed);
            self.arrivals.mark(block, mask & target.slots.live(block) & !staying);
        }
        // After a trade, `from` has what `to` had, which may have further to go.
        for &from in self.origins.values() {
            let mut holder = from;
            while let Some(to) = self.destinations.remove(&holder).filter(|&to| to != from) {
                self.swaps.push([from, to]);
                holder = to;
            }
        }
    }

    /// The slot that the entity which will be in `slot` has now, if it is a survivor.
    pub(super) fn origin(&self, slot: Slot) -> Option<Slot> {
        match self.arrivals.mask(slot.block()) & slot.bit() {
            0 => Some(slot),
            _ => self.origins.get(&slot).copied(),
        }
    }
}

/// Whether two entities with one handle are the same. Across contexts births say nothing, so what they were spawned with
/// must do, or, since a pack forgets that, what they have.
#[inline]
fn is_same((storage, own): (&Storage, Slot), (target, theirs): (&StorageCopy, Slot), related: bool) -> bool {
    let identities = (storage.slots.identity(own), target.slots.identity(theirs));
    if related || identities.0.0 != identities.1.0 {
        return identities.0 == identities.1;
    }
    let mut simulated = storage.schema().declared().iter().filter(|info| !info.is_transient());
    storage.slots.shape_of(own.block()) == target.slots.shape_of(theirs.block())
        || simulated.all(|info| storage.has(info.index(), own) == target.column(info.index()).has(theirs))
}
