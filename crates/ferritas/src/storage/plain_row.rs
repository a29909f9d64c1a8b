//! The `Copy` components of an entity as bytes, to be given to many entities without knowing their types.

use core::mem::MaybeUninit;
use core::ptr;

use super::Storage;
use super::arena::is_packed;
use super::buffer::copy_value;
use super::slot::Slot;
use crate::schema::{ComponentRef, RawSchema, ShapeKey};
use crate::util::prelude::*;

/// It claims to be `Send + Sync`. Its owner must not be, unless the components are.
pub(crate) struct PlainRow {
    schema: RawSchema,
    /// Each column, with the size of its value.
    cells: Vec<(usize, usize)>,
    /// The values one after the other, not aligned.
    bytes: Vec<MaybeUninit<u8>>,
    shape: ShapeKey,
    /// A bit for each column, if all are among the first 64.
    mask: Option<u64>,
}

impl PlainRow {
    pub(crate) fn new(schema: RawSchema) -> Self {
        Self { schema, cells: Vec::new(), bytes: Vec::new(), shape: ShapeKey::EMPTY, mask: Some(0) }
    }

    /// Returns false, and adds nothing, unless the value is `Copy` and a component of the row's kind of context.
    pub(crate) fn push(&mut self, value: ComponentRef<'_>) -> bool {
        let info = value.info();
        let fits = info.copy
            && self.schema.components.get(info.index()).is_some_and(|own| own.value_type() == info.value_type());
        if fits {
            // SAFETY: the value is borrowed and has that size, and any byte is a valid `MaybeUninit`.
            self.bytes.extend_from_slice(unsafe { core::slice::from_raw_parts(value.as_ptr().cast(), info.size()) });
            self.cells.push((info.index(), info.size()));
            self.shape = self.shape.with(ShapeKey::of(info));
            self.mask = self.mask.zip(1u64.checked_shl(info.index() as u32)).map(|(mask, bit)| mask | bit);
        }
        fits
    }

    #[inline]
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.cells.iter().map(|&(column, _)| column)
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

    /// Gives the entity in `slot` those of the row's components that it lacks. None of them may be unique.
    #[inline(never)]
    pub(crate) fn insert_row(&mut self, slot: Slot, row: &PlainRow) {
        assert!(row.schema.is_same(&self.schema), "a row goes to its own kind of context");
        let mut value = row.bytes.as_ptr().cast::<u8>();
        for &(index, size) in &row.cells {
            // SAFETY: the kind is the row's, so the column exists and `value` points to `size` bytes of its `Copy`
            // type. They end within `bytes`. Each place is filled at once.
            unsafe {
                let column = self.columns.get_unchecked_mut(index);
                // Past this check, `occupy` calls nothing, and the loop keeps its state in registers.
                if column.mask(slot.block()) == 0 || is_packed(size) {
                    self.insert_bytes_slowly(index, slot, value, size);
                } else if let Some((place, _)) = column.occupy(slot, size) {
                    copy_value(value, place, size);
                }
                value = value.add(size);
            }
        }
    }

    /// # Safety
    ///
    /// The column's type is `Copy`. `value` points to one outside it, which takes `size` bytes.
    #[cold]
    #[inline(never)]
    unsafe fn insert_bytes_slowly(&mut self, column: usize, slot: Slot, value: *const u8, size: usize) {
        // SAFETY: promised by the caller, and the place is filled at once.
        unsafe {
            if let Some((place, _)) = self.columns[column].occupy(slot, size) {
                ptr::copy_nonoverlapping(value, place, size);
                self.usage.insert(slot.block(), column);
            }
        }
    }
}
