//! Borrowing all the fields of a world at once, by position.
#![allow(unsafe_code)]

use core::any::TypeId;
use core::marker::PhantomData;
use core::ptr::NonNull;

use smallvec::SmallVec;

/// The fields of a `W`, whatever their role, as `#[derive(Contexts)]` lists them.
#[doc(hidden)]
pub struct FieldList<W> {
    pub types: &'static [FieldType],
    /// Pushes each, in the same order.
    pub lend: for<'w> fn(&'w mut W, &mut Fields<'w>),
}

#[doc(hidden)]
pub struct FieldType {
    pub name: &'static str,
    pub id: fn() -> TypeId,
    pub is_context: bool,
}

/// Exclusive borrows, which last for `'w`, of values of any types.
#[derive(Default)]
#[doc(hidden)]
pub struct Fields<'w> {
    list: SmallVec<[(TypeId, NonNull<()>); 16]>,
    borrows: PhantomData<&'w mut ()>,
}

// SAFETY: a shared `Fields` gives only raw pointers.
unsafe impl Sync for Fields<'_> {}

impl<'w> Fields<'w> {
    #[inline]
    pub fn push<T: 'static>(&mut self, field: &'w mut T) {
        self.list.push((TypeId::of::<T>(), NonNull::from(field).cast()));
    }

    /// Valid for reads and writes during `'w`, until the next `get_mut`.
    #[inline(always)]
    pub(crate) fn pointer<T: 'static>(&self, position: usize) -> NonNull<T> {
        let (type_id, value) = self.list[position];
        assert!(type_id == TypeId::of::<T>(), "a field is used as its own type");
        value.cast()
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: 'static>(&mut self, position: usize) -> &mut T {
        // SAFETY: `push` took an exclusive borrow of a `T`, and `self` is borrowed exclusively.
        unsafe { self.pointer(position).as_mut() }
    }
}
