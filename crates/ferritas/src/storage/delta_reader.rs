//! Reading the other side of a delta without swapping it.

use core::cell::OnceCell;
use core::ops::Range;

use smallvec::SmallVec;

use super::column::delta::ColumnDelta;
use super::copy::StorageCopy;
use super::delta::StorageDelta;
use super::slot::Slot;
use crate::schema::{ComponentRef, RawEntity};
use crate::util::prelude::*;

/// One entity at one moment.
#[derive(Clone)]
pub(crate) struct Row<'a> {
    /// The one that goes with its number, also while it is dead.
    slot: Slot,
    pub(crate) is_alive: bool,
    /// One for each column that is being read.
    pub(crate) values: SmallVec<[Option<ComponentRef<'a>>; 8]>,
}

impl<'a> Row<'a> {
    pub(crate) fn of(entity: RawEntity, copy: &'a StorageCopy, columns: Range<usize>) -> Self {
        let (slot, is_alive) = (copy.slots.slot_of(entity), copy.slots.contains(entity));
        let values = columns.map(|column| copy.column(column).value(slot).filter(|_| is_alive)).collect();
        Self { slot, is_alive, values }
    }
}

/// Finds a block among those that a delta covers, which come in any order.
enum Finder {
    Search,
    /// By block, its position plus one.
    Table(Vec<u32>),
}

impl Finder {
    fn table(covered: impl Iterator<Item = (usize, u64)>) -> Self {
        let mut table = Vec::new();
        for ((block, _), position) in covered.zip(1..) {
            *at(&mut table, block) = position;
        }
        Self::Table(table)
    }

    fn find(&self, mut covered: impl Iterator<Item = (usize, u64)>, slot: Slot) -> Option<usize> {
        match self {
            Self::Search => covered.position(|(block, _)| block == slot.block()),
            Self::Table(table) => (*table.get(slot.block())? as usize).checked_sub(1),
        }
    }
}

/// Grows the list to have that place.
fn at<T: Clone + Default>(list: &mut Vec<T>, position: usize) -> &mut T {
    if position >= list.len() {
        list.resize((position + 1).next_power_of_two(), T::default());
    }
    &mut list[position]
}

pub(crate) struct DeltaReader<'a> {
    delta: &'a StorageDelta,
    columns: Range<usize>,
    slot_finder: Finder,
    /// Those of `columns` that the delta has.
    values: SmallVec<[(&'a ColumnDelta, Finder); 8]>,
    /// Needed only after a pack.
    slots_by_number: OnceCell<HashMap<usize, Slot>>,
}

impl<'a> DeltaReader<'a> {
    pub(crate) fn for_one_row(delta: &'a StorageDelta, columns: Range<usize>) -> Self {
        let values = delta.columns.iter().filter(|values| columns.contains(&values.column()));
        let values = values.map(|values| (values, Finder::Search)).collect();
        Self { delta, columns, slot_finder: Finder::Search, values, slots_by_number: OnceCell::new() }
    }

    pub(crate) fn for_many_rows(delta: &'a StorageDelta, columns: Range<usize>) -> Self {
        let mut reader = Self::for_one_row(delta, columns);
        reader.slot_finder = Finder::table(delta.slots.covered());
        reader.values.iter_mut().for_each(|(values, finder)| *finder = Finder::table(values.covered()));
        reader
    }

    /// In ascending order, the slots in which it covers a value that is being read, or else anything.
    pub(crate) fn covered(&self, values_only: bool) -> impl Iterator<Item = Slot> + use<> {
        let mut masks = Vec::<u64>::new();
        let mut add = |(block, mask): (usize, u64)| *at(&mut masks, block) |= mask;
        self.values.iter().for_each(|(values, _)| values.covered().for_each(&mut add));
        if !values_only {
            self.delta.slots.covered().for_each(add);
        }
        masks.into_iter().enumerate().flat_map(|(block, mask)| Slot::each(block, mask))
    }

    fn occupant(&self, slot: Slot) -> Option<(usize, Option<RawEntity>)> {
        self.delta.slots.occupant(self.slot_finder.find(self.delta.slots.covered(), slot)?, slot)
    }

    /// The entity that the delta holds for `slot`.
    pub(crate) fn entity(&self, slot: Slot) -> Option<RawEntity> {
        self.occupant(slot)?.1
    }

    /// Whether it covers a value in `slot` that is being read.
    pub(crate) fn covers_value(&self, slot: Slot) -> bool {
        self.values.iter().any(|values| held(values, slot).is_some())
    }

    /// `entity` on the side of the delta, given what it is on the other.
    pub(crate) fn cross(&self, entity: RawEntity, from: &Row<'a>) -> Row<'a> {
        let mut row = from.clone();
        if let Some((number, mut occupant)) = self.occupant(row.slot) {
            if number != entity.number() {
                row.slot = self.slots_by_number.get_or_init(|| self.delta.slots.slots_by_number())[&entity.number()];
                occupant = self.entity(row.slot);
            }
            row.is_alive = occupant == Some(entity);
        }
        if !row.is_alive {
            row.values.fill(None);
            return row;
        }
        for values in &self.values {
            let value = &mut row.values[values.0.column() - self.columns.start];
            *value = held(values, row.slot).unwrap_or(value.filter(|_| row.slot == from.slot));
        }
        row
    }
}

fn held<'a>((values, finder): &(&'a ColumnDelta, Finder), slot: Slot) -> Option<Option<ComponentRef<'a>>> {
    values.value(finder.find(values.covered(), slot)?, slot)
}
