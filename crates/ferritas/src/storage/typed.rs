//! Access to values by their type, with the column and the size as constants.

use core::marker::PhantomData;
use core::ops::Deref;
use core::ptr;

use super::Storage;
use super::column::Column;
use super::slot::Slot;
use crate::schema::{Component, Has, RawEntity, Schema};

/// A storage that is known to be of a context of kind `C`.
///
/// While it is borrowed mutably, its structure is out of reach but for what these methods do.
#[repr(transparent)]
pub struct TypedStorage<C: Schema> {
    raw: Storage,
    /// Takes back `Send + Sync` for a `local` context.
    mode: PhantomData<C::Mode>,
}

impl<C: Schema> TypedStorage<C> {
    /// # Safety
    ///
    /// `raw` was made for `C`.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(raw: &Storage) -> &Self {
        // SAFETY: `Self` is `repr(transparent)`.
        unsafe { &*ptr::from_ref(raw).cast() }
    }

    /// # Safety
    ///
    /// `raw` was made for `C`.
    #[inline(always)]
    pub(crate) unsafe fn from_raw_mut(raw: &mut Storage) -> &mut Self {
        // SAFETY: `Self` is `repr(transparent)`.
        unsafe { &mut *ptr::from_mut(raw).cast() }
    }

    /// # Panics
    ///
    /// Unless `raw` was made for `C`.
    #[inline(always)]
    pub(crate) fn checked(raw: &mut Storage) -> &mut Self {
        assert!(raw.schema.is::<C>(), "a storage is used as its own kind");
        // SAFETY: just checked.
        unsafe { Self::from_raw_mut(raw) }
    }

    /// Tells the optimiser how many columns there are, so that the code right after it is only that for this many.
    #[inline(always)]
    pub(crate) fn assume_width(&self) {
        // SAFETY: `usage` was made for the columns of `C`, and keeps its width.
        unsafe { core::hint::assert_unchecked(self.raw.usage.suits(C::columns().len())) };
    }

    #[inline(always)]
    pub(crate) fn column_of<T: Component>(&self) -> &Column
    where
        C: Has<T>,
    {
        // SAFETY: `Has` promises that `INDEX` is within `C::components()`.
        unsafe { &*self.raw.columns.as_ptr().add(C::INDEX) }
    }

    #[inline(always)]
    fn column_of_mut<T: Component>(&mut self) -> &mut Column
    where
        C: Has<T>,
    {
        // SAFETY: as in `column_of`.
        unsafe { &mut *self.raw.columns.as_mut_ptr().add(C::INDEX) }
    }

    #[inline(always)]
    pub(crate) fn get<T: Component>(&self, slot: Slot) -> Option<&T>
    where
        C: Has<T>,
    {
        let value = self.column_of::<T>().find(slot, size_of::<T>())?;
        // SAFETY: the column holds values of `T`, and `find` returns only initialised ones.
        Some(unsafe { &*(value as *const T) })
    }

    /// The value of `entity`, if it is alive and has one.
    #[inline(always)]
    pub(crate) fn value_of<T: Component>(&self, entity: RawEntity) -> Option<&T>
    where
        C: Has<T>,
    {
        let find = self.column_of::<T>().finder(size_of::<T>());
        let value = find(self.raw.slots.find(entity)?)?;
        // SAFETY: as in `get`.
        Some(unsafe { &*(value as *const T) })
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: Component>(&mut self, slot: Slot) -> Option<&mut T>
    where
        C: Has<T>,
    {
        let value = self.column_of::<T>().find(slot, size_of::<T>())?;
        // SAFETY: as in `get`, and `self` is borrowed exclusively.
        Some(unsafe { &mut *(value as *mut T) })
    }

    /// Returns false, and drops `value`, if the slot already has a `T`.
    #[inline(always)]
    pub(crate) fn insert<T: Component>(&mut self, slot: Slot, value: T) -> bool
    where
        C: Has<T>,
    {
        // SAFETY: the size is that of the column's type, and the place is filled at once.
        let Some((place, first)) = (unsafe { self.column_of_mut::<T>().occupy(slot, size_of::<T>()) }) else {
            return false;
        };
        // SAFETY: `occupy` returned room for one `T`.
        unsafe { ptr::write(place as *mut T, value) };
        if first {
            self.assume_width();
            self.raw.usage.insert(slot.block(), C::INDEX);
        }
        if const { T::META.unique } {
            self.column_of_mut::<T>().newest = slot;
        }
        true
    }

    #[inline(always)]
    pub(crate) fn take<T: Component>(&mut self, slot: Slot) -> Option<T>
    where
        C: Has<T>,
    {
        let column = self.column_of_mut::<T>();
        // SAFETY: the value is an initialised `T`, and `vacate` forgets it right after it is read.
        unsafe {
            let value = ptr::read(column.find(slot, size_of::<T>())? as *const T);
            column.vacate(slot, size_of::<T>());
            Some(value)
        }
    }

    /// As [`Storage::cover_marks`].
    pub(crate) fn cover_marks(&mut self, column: usize) {
        self.raw.cover_marks(column);
    }
}

impl<C: Schema> Deref for TypedStorage<C> {
    type Target = Storage;

    #[inline(always)]
    fn deref(&self) -> &Storage {
        &self.raw
    }
}
