//! What a collector has handed out last.

use super::collectors::{CollectorSpec, Collectors};
use super::kept::OldValues;
use crate::schema::{ComponentInfo, RawEntity};
use crate::storage::{HandleList, Slots};
use crate::util::prelude::*;

/// The last batch of a collector. Its buffers trade places with those in the context at each drain.
pub(crate) struct Drained {
    pub(crate) entities: HandleList,
    pub(crate) values: OldValues,
    /// The handles that were collected for two entities, before and after a restore. Sorted.
    reborn: Vec<RawEntity>,
    met: HashSet<RawEntity>,
}

impl Drained {
    pub(crate) fn new(spec: &CollectorSpec, components: &'static [ComponentInfo]) -> Self {
        let (entities, reborn, met) = Default::default();
        Self { entities, values: spec.old_values(components), reborn, met }
    }

    pub(crate) fn refill(&mut self, collectors: &mut Collectors, id: u32, slots: &Slots) {
        self.entities.clear();
        self.reborn.clear();
        self.values.clear();
        collectors.drain(id, &mut self.entities, slots);
        let entry = collectors.entry_mut(id);
        core::mem::swap(&mut self.values, &mut entry.values);
        for taken in &mut self.values.taken {
            // `Batch::take` pops them, and should give the oldest first.
            taken.owners.reverse();
            taken.values.reverse();
        }
        if core::mem::take(&mut entry.rewound) {
            self.separate_repeats();
        }
    }

    /// Keeps the first of each handle.
    fn separate_repeats(&mut self) {
        self.met.clear();
        self.entities.retain(|entity| {
            let first = self.met.insert(entity);
            self.reborn.extend((!first).then_some(entity));
            first
        });
        self.reborn.sort_unstable();
    }

    pub(crate) fn is_reborn(&self, entity: RawEntity) -> bool {
        self.reborn.binary_search(&entity).is_ok()
    }

    /// Whether there is neither an entity nor a value to take.
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.entities.is_empty() && self.values.taken.iter().all(|taken| taken.owners.is_empty())
    }
}
