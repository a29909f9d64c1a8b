//! What tools can learn about a context, beyond its entities, and about a feature while it runs.

#[cfg(feature = "persist")]
mod changes;
mod collector;
mod occupancy;
#[cfg(feature = "persist")]
mod state;

use core::fmt;

#[cfg(feature = "persist")]
pub use changes::Change;
pub use collector::CollectorInfo;
pub use occupancy::Occupancy;
#[cfg(feature = "persist")]
pub use state::{StateRef, replace_state_field, state_fields};

pub use crate::context::CollectorId;
use crate::context::Context;
use crate::matching::{Matcher, Pattern};
use crate::schema::{Entity, Schema};
use crate::storage::Slot;
pub use crate::system::{Activity, BatchInfo, Debugger, Phase, SystemId, SystemInfo, Timing, Wait, WaitCause};

/// A look inside a context, for tools; see [`Context::inspect`].
pub struct Inspect<'a, C: Schema>(&'a Context<C>);

impl<C: Schema> Context<C> {
    /// The context's pools, indices and collectors, for tools.
    pub fn inspect(&self) -> Inspect<'_, C> {
        Inspect(self)
    }
}

impl<'a, C: Schema> Inspect<'a, C> {
    /// The slots that wait for a new entity.
    pub fn reusable_slots(&self) -> usize {
        self.0.core().storage().slots.reusable()
    }

    /// For each component in declared order, the bytes of its pool, without what the values own.
    pub fn component_bytes(&self) -> impl Iterator<Item = usize> + use<'a, C> {
        let storage = self.0.core().storage();
        (0..C::components().len()).map(|index| storage.column(index).bytes())
    }

    /// For each index, its name and its number of keys. A spatial index has one for each entity.
    pub fn indices(&self) -> impl Iterator<Item = (&'a str, usize)> + use<'a, C> {
        let core = self.0.core();
        let spatial = core.caches().iter().map(|cache| (&*cache.name, cache.pattern.count(core.storage())));
        core.indices().iter().map(|index| (&*index.name, index.key_count())).chain(spatial)
    }

    /// The number of handlers that are subscribed, to the context, its groups or its entities.
    pub fn handler_count(&self) -> usize {
        self.0.core().handler_count()
    }

    /// The name that `entity` had when it was destroyed, for as long as somebody retains it.
    pub fn retained_name(&self, entity: Entity<C>) -> Option<&'a str> {
        self.0.core().retained_name(entity.raw)
    }

    /// As [`Relation::sources`](crate::Relation::sources), by lookup index. `None` unless that is of a relation.
    pub fn sources(
        &self,
        index: usize,
        target: Entity<C>,
    ) -> Option<impl ExactSizeIterator<Item = Entity<C>> + use<'a, C>> {
        let is_relation = C::components().get(index)?.is_relation();
        is_relation.then(|| self.0.core().sources(index, target.raw).map(|source| source.typed()))
    }

    /// As [`Relation::targets`](crate::Relation::targets), by lookup index. `None` unless that is of a relation.
    pub fn targets(&self, index: usize, source: Entity<C>) -> Option<impl Iterator<Item = Entity<C>> + use<'a, C>> {
        let is_relation = C::components().get(index)?.is_relation();
        is_relation.then(|| self.0.core().targets(index, source.raw).map(|target| target.typed()))
    }

    /// Matches the entities that have sources but no target. `None` unless the lookup index is that of a hierarchy: a
    /// relation that is `acyclic` and has one target.
    pub fn roots(&self, index: usize) -> Option<Matcher<C>> {
        let info = C::components().get(index).filter(|info| info.relation.is_some_and(|it| it.is_hierarchy()))?;
        let mut pattern = Pattern::having(info.lists_column());
        pattern.exclude(info.links_column());
        Some(Matcher::from_pattern(pattern))
    }

    /// Every collector, those of reactive systems included.
    pub fn collectors(&self) -> impl Iterator<Item = CollectorInfo<'a, C>> + use<'a, C> {
        let context = self.0;
        let alive = context.core().collectors().iter().filter(|(_, entry)| !entry.is_dropped());
        alive.map(move |(id, _)| CollectorInfo { context, id })
    }

    /// The members of `matcher` without the first `skip`, much faster than [`Iterator::skip`].
    ///
    /// Their order is unspecified, but two entities keep theirs until a [pack](crate::pack) moves one.
    pub fn members_skipping(
        &self,
        matcher: &'a Matcher<C>,
        mut skip: usize,
    ) -> impl Iterator<Item = Entity<C>> + use<'a, C> {
        self.members_where(matcher, move |_, mut mask| {
            let count = mask.count_ones() as usize;
            if skip >= count {
                skip -= count;
                return 0;
            }
            (0..core::mem::take(&mut skip)).for_each(|_| mask &= mask - 1);
            mask
        })
    }

    /// The members of `matcher` that come after `entity`, which may be dead, in the same order.
    /// A search can go on from there in a later frame, and misses none that stayed where it was.
    pub fn members_after(
        &self,
        matcher: &'a Matcher<C>,
        entity: Entity<C>,
    ) -> impl Iterator<Item = Entity<C>> + use<'a, C> {
        let slot = self.0.core().storage().slots.slot_of(entity.raw);
        let (first, bit) = (slot.block(), slot.bit());
        self.members_where(matcher, move |block, mask| match block.cmp(&first) {
            core::cmp::Ordering::Less => 0,
            core::cmp::Ordering::Equal => mask & !(bit | (bit - 1)),
            core::cmp::Ordering::Greater => mask,
        })
    }

    fn members_where<F: FnMut(usize, u64) -> u64>(
        &self,
        matcher: &'a Matcher<C>,
        mut narrow: F,
    ) -> impl Iterator<Item = Entity<C>> + use<'a, C, F> {
        let storage = self.0.core().storage();
        let slots =
            matcher.pattern.blocks(storage).flat_map(move |(block, mask)| Slot::each(block, narrow(block, mask)));
        slots.map(|slot| storage.slots.entity(slot).typed())
    }
}

impl<C: Schema> fmt::Debug for Inspect<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Inspect").field(self.0).finish()
    }
}
