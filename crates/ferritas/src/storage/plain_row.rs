//! The `Copy` components of an entity as bytes, to be given to many entities without knowing their types.

use core::mem::MaybeUninit;
use core::ptr;

use super::Storage;
use super::slot::Slot;
use crate::schema::{ComponentRef, RawSchema};
use crate::util::prelude::*;

/// It claims to be `Send + Sync`. Its owner must not be, unless the components are.
pub(crate) struct PlainRow {
    schema: RawSchema,
    /// Each column, with the size of its value.
    cells: Vec<(usize, usize)>,
    /// The values one after the other, not aligned.
    bytes: Vec<MaybeUninit<u8>>,
    shape: u64,
}

impl PlainRow {
    pub(crate) fn new(schema: RawSchema) -> Self {
        Self { schema, cells: Vec::new(), bytes: Vec::new(), shape: 0 }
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
            self.shape = self.shape.wrapping_add(info.shape);
        }
        fits
    }

    #[inline]
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.cells.iter().map(|&(column, _)| column)
    }

    #[inline]
    pub(crate) fn shape(&self) -> u64 {
        self.shape
    }
}

impl Storage {
    /// Gives the entity in `slot` those of the row's components that it lacks. None of them may be unique.
    #[inline]
    pub(crate) fn insert_row(&mut self, slot: Slot, row: &PlainRow) {
        assert!(row.schema.is_same(&self.schema), "a row goes to its own kind of context");
        let mut value = row.bytes.as_ptr().cast::<u8>();
        for &(column, size) in &row.cells {
            // SAFETY: the kind is the row's, so the column exists and `value` points to `size` bytes of its `Copy`
            // type. They end within `bytes`.
            unsafe {
                // With a constant size, the copy is a move or two and not a call.
                match size {
                    4 => self.insert_bytes(column, slot, value, 4),
                    8 => self.insert_bytes(column, slot, value, 8),
                    12 => self.insert_bytes(column, slot, value, 12),
                    16 => self.insert_bytes(column, slot, value, 16),
                    _ => self.insert_bytes(column, slot, value, size),
                }
                value = value.add(size);
            }
        }
    }

    /// # Safety
    ///
    /// The column exists and its type is `Copy`. `value` points to one outside it, which takes `size` bytes.
    #[inline(always)]
    unsafe fn insert_bytes(&mut self, column: usize, slot: Slot, value: *const u8, size: usize) {
        // SAFETY: promised by the caller, and the place is filled at once.
        unsafe {
            let Some((place, first)) = self.columns.get_unchecked_mut(column).occupy(slot, size) else { return };
            ptr::copy_nonoverlapping(value, place, size);
            if first {
                self.usage.insert(slot.block(), column);
            }
        }
    }
}
