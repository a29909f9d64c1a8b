//! Values that a collector holds on to.

use foldhash::HashMap;

use crate::entity::{Entity, RawEntity};
use crate::storage::{Bin, ComponentRef, Schema};

/// Positions in the bin.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    /// The value at the last drain, if the entity had one then.
    pub(crate) previous: Option<u32>,
    /// The value that was removed last.
    pub(crate) removed: Option<u32>,
}

/// Copies of one component's values from before they changed.
pub(crate) struct Kept<M> {
    pub(crate) values: Bin<M>,
    pub(crate) records: HashMap<RawEntity, Record>,
}

impl<M> Kept<M> {
    pub(crate) fn new(values: Bin<M>) -> Self {
        Self { values, records: HashMap::default() }
    }

    pub(crate) fn index(&self) -> usize {
        self.values.info().index()
    }

    /// Notes that `entity`, which has `value` now, is about to change it; or to lose it, if `removing`.
    pub(crate) fn remember(&mut self, entity: RawEntity, value: Option<ComponentRef<'_>>, removing: bool) {
        let first = !self.records.contains_key(&entity);
        if !first && !removing {
            return;
        }
        let position = self.values.len() as u32;
        let copy = value.is_some_and(|value| self.values.push_clone(value)).then_some(position);
        let record = self.records.entry(entity).or_insert(Record { previous: copy, removed: None });
        if removing {
            record.removed = copy;
        }
    }

    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.values.clear();
    }

    pub(crate) fn copy_from<N>(&mut self, other: &Kept<N>) {
        self.clear();
        for value in (0..other.values.len()).filter_map(|position| other.values.get(position)) {
            self.values.push_clone(value);
        }
        self.records.extend(&other.records);
    }
}

/// Values of one component that the context would have dropped, each with the entity that had it.
pub(crate) struct Taken<C: Schema> {
    pub(crate) values: Bin<C::Mode>,
    pub(crate) owners: Vec<Entity<C>>,
}

impl<C: Schema> Taken<C> {
    pub(crate) fn new(index: usize) -> Self {
        Self { values: Bin::new::<C>(index), owners: Vec::new() }
    }

    pub(crate) fn index(&self) -> usize {
        self.values.info().index()
    }

    pub(crate) fn clear(&mut self) {
        self.owners.clear();
        self.values.clear();
    }
}

/// Everything that a collector holds besides handles.
pub(crate) struct Holdings<C: Schema> {
    pub(crate) kept: Vec<Kept<C::Mode>>,
    pub(crate) taken: Vec<Taken<C>>,
}

impl<C: Schema> Holdings<C> {
    pub(crate) fn new(trigger: &super::Trigger<C>) -> Self {
        Self {
            kept: trigger.keep.iter().map(|&index| Kept::new(Bin::new::<C>(index.into()))).collect(),
            taken: trigger.take_over.iter().map(|&index| Taken::new(index.into())).collect(),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.kept.iter_mut().for_each(Kept::clear);
        self.taken.iter_mut().for_each(Taken::clear);
    }
}
