//! A list of values of one component type, outside any entity.

use std::alloc::{self, Layout};
use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr;

use super::buffer::Buffer;
use super::{ComponentInfo, ComponentRef};
use crate::fault::Fault;

/// A `Vec` whose element type is known at run time. `M` says whether it may cross threads.
pub(crate) struct Bin<M> {
    info: &'static ComponentInfo,
    buffer: Buffer,
    /// The values below it are initialised.
    len: usize,
    mode: PhantomData<M>,
}

impl<M> Bin<M> {
    /// `M` must not be `Send` or `Sync` unless the component is, or the owner sees to that.
    pub(super) fn with_info(info: &'static ComponentInfo) -> Self {
        Self { info, buffer: Buffer::new(info.layout, 1), len: 0, mode: PhantomData }
    }

    pub(crate) fn new<C: super::Schema<Mode = M>>(index: usize) -> Self {
        Self::with_info(&C::components()[index])
    }

    pub(crate) fn info(&self) -> &'static ComponentInfo {
        self.info
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, position: usize) -> Option<ComponentRef<'_>> {
        // SAFETY: values below `len` are initialised, and `self` is borrowed.
        (position < self.len).then(|| unsafe { self.info.borrow(self.buffer.at(position)) })
    }

    /// Room for the next value.
    fn spare(&mut self) -> *mut u8 {
        if self.len == self.buffer.capacity() {
            self.buffer.set_capacity((self.len * 2).max(1));
        }
        self.buffer.at(self.len)
    }

    /// # Safety
    ///
    /// `value` points to a value of the bin's type, outside the bin, which the caller gives up.
    pub(super) unsafe fn push_raw(&mut self, value: *const u8) {
        // SAFETY: `spare` has room for one value, and does not overlap the source.
        unsafe { ptr::copy_nonoverlapping(value, self.spare(), self.info.size()) };
        self.len += 1;
    }

    /// Gives up the last value. It stays at the address returned until the bin is next changed.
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

    fn expect_type(&self, found: TypeId) {
        assert!(found == self.info.value_type(), "a bin takes only its own component");
    }

    pub(super) fn push<T: 'static>(&mut self, value: T) {
        self.expect_type(TypeId::of::<T>());
        let value = ManuallyDrop::new(value);
        // SAFETY: the type was checked, and `ManuallyDrop` gives the value up.
        unsafe { self.push_raw(ptr::from_ref(&value).cast()) };
    }

    pub(crate) fn pop<T: 'static>(&mut self) -> Option<T> {
        self.expect_type(TypeId::of::<T>());
        // SAFETY: the type was checked, and `pop_raw` gives the value up.
        self.pop_raw().map(|value| unsafe { value.cast::<T>().read() })
    }

    /// Returns false, and drops `value`, if it is of another type.
    pub(crate) fn push_boxed(&mut self, value: Box<dyn Any>) -> bool {
        if (*value).type_id() != self.info.value_type() {
            return false;
        }
        let layout = Layout::for_value(&*value);
        let value = Box::into_raw(value).cast::<u8>();
        // SAFETY: the type was checked. The value moves out, and then only the box's memory is freed.
        unsafe {
            self.push_raw(value);
            if layout.size() != 0 {
                alloc::dealloc(value, layout);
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

    pub(crate) fn take_last_of<N>(&mut self, other: &mut Bin<N>) {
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
        let mut fault = Fault::default();
        for position in 0..std::mem::take(&mut self.len) {
            // SAFETY: the value is initialised, and `len` no longer counts it.
            fault.catch(|| unsafe { self.info.drop_value(self.buffer.at(position)) });
        }
        fault.resume();
    }
}

impl<M> Drop for Bin<M> {
    fn drop(&mut self) {
        self.clear();
    }
}
