//! A list of values of one component type, outside any entity.

use core::alloc::Layout;
use core::any::{Any, TypeId};
use core::ptr;

use super::buffer::{Buffer, copy_value};
use crate::schema::{Component, ComponentInfo, ComponentRef};
use crate::util::DeferredPanic;
use crate::util::prelude::*;

/// A value of some component type, to be moved once.
pub trait Source {
    /// Returns false if `list` is of another type, or the value has been moved already.
    fn move_to(&mut self, list: &mut ErasedVec) -> bool;
}

impl<T: Component> Source for Option<T> {
    fn move_to(&mut self, list: &mut ErasedVec) -> bool {
        let Some(value) = self else { return false };
        let fits = list.holds(TypeId::of::<T>());
        if fits {
            // SAFETY: the type was checked. The bytes move, and `None` overwrites the original without a drop.
            unsafe {
                list.push_raw(ptr::from_mut(value) as *const u8);
                ptr::write(self, None);
            }
        }
        fits
    }
}

/// A value that its owner has given up, in the place where it was.
pub(crate) struct Moved<'a>(Option<&'a mut dyn Any>);

impl<'a> Moved<'a> {
    /// # Safety
    ///
    /// Nobody uses or drops `value` afterwards.
    pub(crate) unsafe fn new(value: &'a mut dyn Any) -> Self {
        Self(Some(value))
    }
}

impl Source for Moved<'_> {
    fn move_to(&mut self, list: &mut ErasedVec) -> bool {
        let Some(value) = self.0.take_if(|value| list.holds((**value).type_id())) else { return false };
        // SAFETY: the type was checked, and the value has been given up.
        unsafe { list.push_raw(ptr::from_mut(value).cast()) };
        true
    }
}

impl Source for Option<Box<dyn Any>> {
    fn move_to(&mut self, list: &mut ErasedVec) -> bool {
        self.take().is_some_and(|value| list.push_boxed(value))
    }
}

/// Gives up its last value.
impl Source for ErasedVec {
    fn move_to(&mut self, list: &mut ErasedVec) -> bool {
        let fits = self.len != 0 && list.holds(self.info.value_type());
        if fits {
            list.take_last_of(self);
        }
        fits
    }
}

/// Gives a clone, if the component is `Clone`.
impl Source for ComponentRef<'_> {
    fn move_to(&mut self, list: &mut ErasedVec) -> bool {
        list.holds(self.info().value_type()) && list.push_clone(*self)
    }
}

/// A `Vec` whose element type is known at run time.
///
/// It claims to be `Send + Sync`. Its owner must not be, unless the component is.
pub struct ErasedVec {
    info: &'static ComponentInfo,
    buffer: Buffer,
    /// The values below it are initialised.
    len: usize,
}

impl ErasedVec {
    pub(crate) fn new(info: &'static ComponentInfo) -> Self {
        Self { info, buffer: Buffer::new(info.layout, 1), len: 0 }
    }

    pub(crate) fn info(&self) -> &'static ComponentInfo {
        self.info
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn get(&self, position: usize) -> Option<ComponentRef<'_>> {
        // SAFETY: values below `len` are initialised, and `self` is borrowed.
        (position < self.len).then(|| unsafe { self.info.borrow(self.buffer.at(position)) })
    }

    pub(crate) fn last_mut(&mut self) -> Option<&mut dyn Any> {
        let last = self.buffer.at(self.len.checked_sub(1)?);
        // SAFETY: the value is initialised and of the list's type, and `self` is borrowed exclusively.
        Some(unsafe { &mut *(self.info.as_any)(last) })
    }

    /// Room for the next value.
    #[inline]
    fn spare(&mut self) -> *mut u8 {
        if self.len == self.buffer.capacity() {
            self.buffer.set_capacity((self.len * 2).max(1));
        }
        self.buffer.at(self.len)
    }

    /// # Safety
    ///
    /// `value` points to a value of the list's type, outside the list, which the caller gives up.
    pub(super) unsafe fn push_raw(&mut self, value: *const u8) {
        // SAFETY: `spare` has room for one value, and does not overlap the source.
        unsafe { copy_value(value, self.spare(), self.info.size()) };
        self.len += 1;
    }

    /// Gives up the last value. It stays at the address returned until the list is next changed.
    pub(super) fn pop_raw(&mut self) -> Option<*mut u8> {
        self.len = self.len.checked_sub(1)?;
        Some(self.buffer.at(self.len))
    }

    /// # Safety
    ///
    /// The place that `pop_raw` has just returned holds a value again.
    pub(super) unsafe fn unpop(&mut self) {
        self.len += 1;
    }

    #[inline]
    fn holds(&self, value_type: TypeId) -> bool {
        value_type == self.info.value_type()
    }

    fn expect_type(&self, found: TypeId) {
        assert!(self.holds(found), "a list takes only its own component");
    }

    pub(crate) fn pop<T: 'static>(&mut self) -> Option<T> {
        self.expect_type(TypeId::of::<T>());
        // SAFETY: the type was checked, and `pop_raw` gives the value up.
        self.pop_raw().map(|value| unsafe { value.cast::<T>().read() })
    }

    /// Returns false, and drops `value`, if it is of another type.
    pub(crate) fn push_boxed(&mut self, value: Box<dyn Any>) -> bool {
        if !self.holds((*value).type_id()) {
            return false;
        }
        let layout = Layout::for_value(&*value);
        let value = Box::into_raw(value).cast::<u8>();
        // SAFETY: the type was checked. The value moves out, and then only the box's memory is freed.
        unsafe {
            self.push_raw(value);
            if layout.size() != 0 {
                alloc::alloc::dealloc(value, layout);
            }
        }
        true
    }

    /// Returns false if the component is not `Clone`.
    pub(crate) fn push_clone(&mut self, value: ComponentRef<'_>) -> bool {
        self.expect_type(value.info().value_type());
        let Some(clone) = self.info.clone else { return false };
        // SAFETY: the type was checked, and `spare` has room for one value.
        unsafe { clone(value.as_ptr(), self.spare(), 1) };
        self.len += 1;
        true
    }

    pub(crate) fn take_last_of(&mut self, other: &mut Self) {
        self.expect_type(other.info.value_type());
        if let Some(value) = other.pop_raw() {
            // SAFETY: the type was checked, and `other` has given the value up.
            unsafe { self.push_raw(value) };
        }
    }

    pub(crate) fn reverse(&mut self) {
        for low in 0..self.len / 2 {
            let (low, high) = (self.buffer.at(low), self.buffer.at(self.len - 1 - low));
            // SAFETY: both positions are below `len`, and differ.
            unsafe { ptr::swap_nonoverlapping(low, high, self.info.size()) };
        }
    }

    /// Drops every value, even if one of the destructors panics.
    #[inline]
    pub(crate) fn clear(&mut self) {
        if self.len != 0 && self.info.needs_drop {
            self.drop_values();
        }
        self.len = 0;
    }

    fn drop_values(&mut self) {
        let mut panic = DeferredPanic::default();
        for position in 0..core::mem::take(&mut self.len) {
            // SAFETY: the value is initialised, and `len` no longer counts it.
            panic.catch(|| unsafe { self.info.drop_value(self.buffer.at(position)) });
        }
        panic.resume();
    }
}

impl Drop for ErasedVec {
    fn drop(&mut self) {
        self.clear();
    }
}
