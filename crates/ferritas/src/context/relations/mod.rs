//! What the write path does for relations: it checks new links, keeps each target's list of sources, and cascades.

mod cascade;
mod check;
mod lists;
mod propagate;

pub(crate) use propagate::propagate;

use super::untyped::Core;
use crate::schema::{RawEntity, RawSchema, RelationDecl};
use crate::storage::Slot;
use crate::util::bits::BitSet;
use crate::util::prelude::*;

/// The columns that are relations, in declared order.
pub(super) fn columns(schema: &RawSchema) -> Box<[usize]> {
    schema.components.iter().filter(|info| info.is_relation()).map(|info| info.index()).collect()
}

/// Buffers of a cascade or a pass down a hierarchy. They are empty between calls.
#[derive(Default)]
pub(super) struct RelationScratch {
    /// The entities that wait for their sources, each with the position of the relation that it has come to.
    dying: Vec<(Slot, usize)>,
    /// The entities that wait for their parents.
    waiting: Vec<Slot>,
    marked: BitSet,
}

impl Core {
    fn relation(&self, column: usize) -> &'static RelationDecl {
        self.schema().components[column].relation.expect("the column is a relation")
    }

    /// The entities that point to `target` through the relation in `column`, in their order.
    #[inline]
    pub(crate) fn sources(
        &self,
        column: usize,
        target: RawEntity,
    ) -> impl DoubleEndedIterator<Item = RawEntity> + ExactSizeIterator + Clone {
        self.storage.graph(column).sources(target)
    }

    /// The live entities that `source` points to through the relation in `column`, as its component lists them.
    pub(crate) fn targets(&self, column: usize, source: RawEntity) -> impl Iterator<Item = RawEntity> + Clone {
        let (relation, slots) = (self.relation(column), &self.storage.slots);
        let value = slots.find(source).and_then(|slot| self.storage.value(column, slot));
        value.into_iter().flat_map(|value| relation.targets(value.as_any())).filter(|&target| slots.contains(target))
    }
}
