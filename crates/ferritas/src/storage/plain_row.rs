//! The `Copy` components of an entity as bytes, to be given to many entities without knowing their types.

use core::mem::MaybeUninit;
use core::ptr;

use super::Storage;
use super::buffer::{SMALL, copy_small};
use super::slot::Slot;
use crate::schema::{ComponentRef, RawSchema, ShapeKey};
use crate::util::prelude::*;

/// A value of a [`SMALL`] size, which is copied without a call.
struct SmallCell {
    column: usize,
    size: usize,
    bytes: [MaybeUninit<u8>; *SMALL.end()],
}

/// It claims to be `Send + Sync`. Its owner must not be, unless the components are.
pub(crate) struct PlainRow {
    schema: RawSchema,
    small: Vec<SmallCell>,
    others: Vec<(usize, Box<[MaybeUninit<u8>]>)>,
    shape: ShapeKey,
    /// A bit for each column, if all are among the first 64.
    mask: Option<u64>,
}

impl PlainRow {
    pub(crate) fn new(schema: RawSchema) -> Self {
        Self { schema, small: Vec::new(), others: Vec::new(), shape: ShapeKey::EMPTY, mask: Some(0) }
    }

    /// Returns false, and adds nothing, unless the value is `Copy` and a component of the row's kind of context.
    pub(crate) fn push(&mut self, value: ComponentRef<'_>) -> bool {
        let info = value.info();
        let fits = info.copy
            && self.schema.components.get(info.index()).is_some_and(|own| own.value_type() == info.value_type());
        if fits {
            let (column, size) = (info.index(), info.size());
            // SAFETY: the value is borrowed and has that size, and any byte is a valid `MaybeUninit`.
            let value = unsafe { core::slice::from_raw_parts(value.as_ptr().cast(), size) };
            if SMALL.contains(&size) {
                let mut bytes = [MaybeUninit::uninit(); *SMALL.end()];
                bytes[..size].copy_from_slice(value);
                self.small.push(SmallCell { column, size, bytes });
            } else {
                self.others.push((column, value.into()));
            }
            self.shape = self.shape.with(ShapeKey::of(info));
            self.mask = self.mask.zip(1u64.checked_shl(info.index() as u32)).map(|(mask, bit)| mask | bit);
        }
        fits
    }

    #[inline]
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.small.iter().map(|cell| cell.column).chain(self.others.iter().map(|&(column, _)| column))
    }

    #[inline]
    pub(crate) fn shape(&self) -> ShapeKey {
        self.shape
    }
}

impl Storage {
    /// How closely the most closely watched of the row's components is watched.
    #[inline]
    pub(crate) fn watch_of_row(&self, row: &PlainRow) -> u8 {
        if row.mask.is_some_and(|mask| self.usage.are_plain(mask)) {
            return 0;
        }
        row.columns().fold(0, |watch, column| watch | self.columns[column].watch)
    }

    /// Gives the entity in `slot` the row's components. None of them may be unique.
    #[inline(always)]
    pub(crate) fn insert_row(&mut self, slot: Slot, row: &PlainRow) {
        assert!(row.schema.is_same(&self.schema), "a row goes to its own kind of context");
        // SAFETY: the column exists, and the cell has a value of its `Copy` type, too small to be packed. The place is
        // filled at once.
        let insert_beside_others = |cell: &SmallCell| unsafe {
            let place = self.columns.get_unchecked_mut(cell.column).occupy_beside_others(slot, cell.size);
            place.map(|place| copy_small(cell.bytes.as_ptr().cast(), place, cell.size)).is_some()
        };
        // This loop calls nothing, and so keeps its state in registers.
        let is_done = row.small.iter().all(insert_beside_others);
        if !is_done || !row.others.is_empty() {
            // SAFETY: the kind has been checked.
            unsafe { self.insert_rest_of_row(slot, if is_done { &[] } else { &row.small }, row) };
        }
    }

    /// # Safety
    ///
    /// `row` is for this kind of context, and `small` are cells of it.
    #[inline(never)]
    unsafe fn insert_rest_of_row(&mut self, slot: Slot, small: &[SmallCell], row: &PlainRow) {
        let small = small.iter().map(|cell| (cell.column, &cell.bytes[..cell.size]));
        for (column, value) in small.chain(row.others.iter().map(|(column, value)| (*column, &**value))) {
            // SAFETY: `value` is one of the column's `Copy` type, and the place is filled at once.
            unsafe {
                if let Some((place, first)) = self.columns[column].occupy(slot, value.len()) {
                    ptr::copy_nonoverlapping(value.as_ptr().cast(), place, value.len());
                    if first {
                        self.usage.insert(slot.block(), column);
                    }
                }
            }
        }
    }
}
