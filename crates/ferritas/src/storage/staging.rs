//! Each column has a *staging slot* for one value on its way in or out. That lets the code that checks and
//! announces a change move values without knowing their type.

use super::Storage;
use super::erased_vec::{ErasedVec, Source};
use super::slot::Slot;
use crate::schema::ComponentRef;

impl Storage {
    /// Drops what was staged before. Returns false if `value` is not of the column's type.
    #[inline]
    pub(crate) fn stage(&mut self, column: usize, value: &mut dyn Source) -> bool {
        self.unstage(column);
        value.move_to(&mut self.columns[column].staging)
    }

    /// Stages a clone of the value of `slot`. Returns false if the component is not `Clone`.
    pub(crate) fn stage_clone(&mut self, column: usize, slot: Slot) -> bool {
        self.unstage(column);
        self.columns[column].stage_clone(slot)
    }

    pub(crate) fn staged_mut(&mut self, column: usize) -> Option<&mut dyn core::any::Any> {
        self.columns[column].staging.last_mut()
    }

    #[inline]
    pub(crate) fn staged(&self, column: usize) -> Option<ComponentRef<'_>> {
        self.columns[column].staging.get(0)
    }

    pub(crate) fn take_staged<T: 'static>(&mut self, column: usize) -> Option<T> {
        self.columns[column].staging.pop()
    }

    /// Drops the staged value, if there is one.
    #[inline]
    pub(crate) fn unstage(&mut self, column: usize) {
        self.columns[column].staging.clear();
    }

    pub(crate) fn move_staged_to(&mut self, column: usize, list: &mut ErasedVec) {
        list.take_last_of(&mut self.columns[column].staging);
    }

    /// Stages the last value of `list`.
    pub(crate) fn stage_last_of(&mut self, column: usize, list: &mut ErasedVec) {
        self.columns[column].staging.take_last_of(list);
    }

    /// Puts the staged value in `slot`. The value that was there, if any, is then the staged one.
    #[inline]
    pub(crate) fn store_staged(&mut self, column: usize, slot: Slot) {
        self.columns[column].store_staged(slot);
        self.usage.insert(slot.block(), column);
    }

    /// Removes the value of `slot`, if it has one, and stages it.
    pub(crate) fn move_to_staging(&mut self, column: usize, slot: Slot) {
        self.columns[column].move_to_staging(slot);
    }
}
