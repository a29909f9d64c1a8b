//! Each column has a *hand* for one value on its way in or out. That lets the code that checks and
//! announces a change move values without knowing their type.

use std::any::Any;

use super::{Bin, ComponentRef, Has, Schema, Storage};
use crate::bits::BLOCK;
use crate::component::Component;

impl<C: Schema> Storage<C> {
    /// Drops what the hand held before.
    pub(crate) fn hold<T: Component>(&mut self, value: T)
    where
        C: Has<T>,
    {
        self.drop_held(C::INDEX);
        self.column_of_mut::<T>().hand.push(value);
    }

    /// Returns false if `value` is not of the column's type.
    pub(crate) fn hold_boxed(&mut self, index: usize, value: Box<dyn Any>) -> bool {
        self.drop_held(index);
        self.columns[index].hand.push_boxed(value)
    }

    /// Returns false if the component is not `Clone`.
    pub(crate) fn hold_clone(&mut self, index: usize, slot: usize) -> bool {
        self.drop_held(index);
        self.columns[index].hold_clone(slot)
    }

    pub(crate) fn held(&self, index: usize) -> Option<ComponentRef<'_>> {
        self.columns[index].hand.get(0)
    }

    pub(crate) fn take_held<T: Component>(&mut self) -> Option<T>
    where
        C: Has<T>,
    {
        self.column_of_mut::<T>().hand.pop()
    }

    #[inline]
    pub(crate) fn drop_held(&mut self, index: usize) {
        self.columns[index].hand.clear();
    }

    pub(crate) fn give_held(&mut self, index: usize, to: &mut Bin<C::Mode>) {
        to.take_last_of(&mut self.columns[index].hand);
    }

    /// Puts the held value in `slot`. The hand then holds the value that was there, if any.
    pub(crate) fn put_held(&mut self, index: usize, slot: usize) {
        self.columns[index].put_held(slot);
        self.usage.insert(slot / BLOCK, index);
    }

    /// Moves the value of `slot`, if it has one, into the hand.
    pub(crate) fn lift(&mut self, index: usize, slot: usize) {
        self.columns[index].lift(slot);
    }
}
