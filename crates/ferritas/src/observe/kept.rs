//! Values that a collector holds on to.

use crate::schema::{ComponentInfo, ComponentRef, RawEntity};
use crate::storage::{ErasedVec, Slots};
use crate::util::prelude::*;

/// Positions among the kept values.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    /// The value at the last drain, if the entity had one then.
    pub(crate) previous: Option<u32>,
    /// The value that was removed last.
    pub(crate) removed: Option<u32>,
}

/// Copies of one component's values from before they changed.
pub(crate) struct Kept {
    pub(crate) values: ErasedVec,
    pub(crate) records: HashMap<RawEntity, Record>,
}

impl Kept {
    pub(crate) fn new(info: &'static ComponentInfo) -> Self {
        Self { values: ErasedVec::new(info), records: HashMap::default() }
    }

    pub(crate) fn column(&self) -> usize {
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

    #[cold]
    pub(super) fn retain_living(&mut self, slots: &Slots) {
        let mut living = Self::new(self.values.info());
        for (&entity, record) in self.records.iter().filter(|(entity, _)| slots.contains(**entity)) {
            let [previous, removed] = [record.previous, record.removed].map(|position| {
                living.values.push_clone(self.values.get(position? as usize)?);
                Some(living.values.len() as u32 - 1)
            });
            living.records.insert(entity, Record { previous, removed });
        }
        *self = living;
    }

    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.values.clear();
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.clear();
        for value in (0..other.values.len()).filter_map(|position| other.values.get(position)) {
            self.values.push_clone(value);
        }
        self.records.extend(other.records.iter().map(|(&entity, &record)| (entity, record)));
    }
}

impl Clone for Kept {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.values.info());
        copy.copy_from(self);
        copy
    }
}

/// Values of one component that the context would have dropped, each with the entity that had it.
pub(crate) struct Taken {
    pub(crate) values: ErasedVec,
    pub(crate) owners: Vec<RawEntity>,
}

impl Taken {
    pub(crate) fn column(&self) -> usize {
        self.values.info().index()
    }

    fn clear(&mut self) {
        self.owners.clear();
        self.values.clear();
    }
}

/// Everything that a collector holds besides handles.
pub(crate) struct OldValues {
    pub(crate) kept: Vec<Kept>,
    pub(crate) taken: Vec<Taken>,
}

impl OldValues {
    pub(crate) fn new(keep: &[u16], take_over: &[u16], components: &'static [ComponentInfo]) -> Self {
        let info = |&column: &u16| &components[usize::from(column)];
        Self {
            kept: keep.iter().map(info).map(Kept::new).collect(),
            taken: take_over
                .iter()
                .map(info)
                .map(|info| Taken { values: ErasedVec::new(info), owners: Vec::new() })
                .collect(),
        }
    }

    pub(super) fn kept_mut(&mut self, column: usize) -> &mut Kept {
        self.kept.iter_mut().find(|kept| kept.column() == column).expect("a keeper keeps the column")
    }

    pub(super) fn taken_mut(&mut self, column: usize) -> &mut Taken {
        self.taken.iter_mut().find(|taken| taken.column() == column).expect("a taker takes the column")
    }

    pub(crate) fn clear(&mut self) {
        self.kept.iter_mut().for_each(Kept::clear);
        self.taken.iter_mut().for_each(Taken::clear);
    }
}
