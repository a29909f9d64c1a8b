//! A boxed trait object that can be downcast without a call.
#![allow(unsafe_code)]

use core::any::{Any, TypeId};
use core::ops::{Deref, DerefMut};
use core::ptr;

use super::table::AnyTable;
use crate::util::prelude::*;

/// Keeps the type of its table beside the box. `dyn Any` asks the vtable instead, which in a loop of
/// lookups costs more than the lookup.
pub(super) struct TaggedTable {
    table: Box<dyn AnyTable>,
    concrete: TypeId,
}

impl TaggedTable {
    pub(super) fn new(table: Box<dyn AnyTable>) -> Self {
        Self { concrete: (&*table as &dyn Any).type_id(), table }
    }

    #[inline(always)]
    pub(super) fn downcast<T: 'static>(&self) -> Option<&T> {
        // SAFETY: `concrete` is the type in the box, which nothing can replace.
        (self.concrete == TypeId::of::<T>()).then(|| unsafe { &*ptr::from_ref(&*self.table).cast() })
    }

    #[inline(always)]
    pub(super) fn downcast_mut<T: 'static>(&mut self) -> Option<&mut T> {
        // SAFETY: as in `downcast`.
        (self.concrete == TypeId::of::<T>()).then(|| unsafe { &mut *ptr::from_mut(&mut *self.table).cast() })
    }
}

impl Deref for TaggedTable {
    type Target = dyn AnyTable;

    fn deref(&self) -> &Self::Target {
        &*self.table
    }
}

impl DerefMut for TaggedTable {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.table
    }
}
