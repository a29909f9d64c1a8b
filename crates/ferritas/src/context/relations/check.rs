//! Refusing links to dead entities, and cycles.

use crate::context::untyped::Core;
use crate::context::write::{Call, Change, Operation};
use crate::schema::{ComponentRef, Error, ErrorKind, RawEntity};
use crate::storage::Slot;
use crate::util::prelude::*;

impl Call<'_> {
    /// Checks the links that a change would add.
    ///
    /// Each is held against the links as they are. That also serves a swap: a cycle through both of its new values
    /// would have been one before.
    #[inline]
    pub(in crate::context) fn check_links(&self, change: Change<'_>) -> Result<(), Error> {
        let core = &*self.core;
        for &column in core.relations.iter().filter(|column| change.columns.contains(column)) {
            let check = |slot: Option<Slot>, value: Option<ComponentRef<'_>>| {
                let Some((kind, why)) = value.and_then(|value| core.fault_in_links(column, slot, value)) else {
                    return Ok(());
                };
                Err(core.refuse(kind, change.verb, column, slot.map(|slot| core.storage.slots.entity(slot)), &why))
            };
            match (change.operation, change.slots) {
                (Operation::Spawn | Operation::Add | Operation::Replace, slots) => {
                    check(slots.first().copied(), core.storage.staged(column))?;
                }
                (Operation::Swap, &[first, second]) => {
                    check(Some(first), core.storage.value(column, second))?;
                    check(Some(second), core.storage.value(column, first))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Core {
    /// Why the entity in `slot`, or a new one, cannot have `value`.
    fn fault_in_links(
        &self,
        column: usize,
        slot: Option<Slot>,
        value: ComponentRef<'_>,
    ) -> Option<(ErrorKind, String)> {
        let (relation, graph, slots) = (self.relation(column), self.storage.graph(column), &self.storage.slots);
        let mut earlier_targets = None;
        for target in relation.targets(value.as_any()) {
            if !slots.contains(target) {
                // A handle that was left behind may stay, or the data beside it could never change.
                if !earlier_targets.get_or_insert_with(|| self.handles_in(column, slot)).contains(&target) {
                    return Some((ErrorKind::DeadTarget, self.describe_dead_target(target)));
                }
            } else if let Some(slot) = slot.filter(|_| relation.acyclic)
                && graph.link(slot, target.number).is_none()
                && graph.would_close_cycle(slots.entity(slot), target)
            {
                return Some((ErrorKind::Cycle, self.describe_cycle(slots.entity(slot), target)));
            }
        }
        None
    }

    #[cold]
    fn handles_in(&self, column: usize, slot: Option<Slot>) -> HashSet<RawEntity> {
        let value = slot.and_then(|slot| self.storage.value(column, slot));
        value.into_iter().flat_map(|value| self.relation(column).targets(value.as_any())).collect()
    }

    #[cold]
    pub(in crate::context) fn describe_dead_target(&self, target: RawEntity) -> String {
        format!("its target, {}, has been destroyed. Check with `contains` first.", self.describe(target))
    }

    #[cold]
    fn describe_cycle(&self, source: RawEntity, target: RawEntity) -> String {
        if source == target {
            return "the relation is acyclic, and it would be its own target. Choose another.".to_owned();
        }
        let target = self.describe(target);
        format!("the relation is acyclic, and its target, {target}, is one of its descendants. Unlink that first.")
    }
}
