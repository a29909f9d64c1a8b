//! A boxed trait object that can be downcast without a call.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::ptr;

use crate::index::AnyTable;

/// Keeps the type of its table beside the box. `dyn Any` asks the vtable instead, which in a loop of
/// lookups costs more than the lookup.
pub(crate) struct TaggedTable {
    table: Box<dyn AnyTable>,
    concrete: TypeId,
}

impl TaggedTable {
    pub(crate) fn new(table: Box<dyn AnyTable>) -> Self {
        Self { concrete: (&*table as &dyn Any).type_id(), table }
    }

    #[inline(always)]
    pub(crate) fn downcast<T: 'static>(&self) -> Option<&T> {
        // SAFETY: `concrete` is the type in the box, which nothing can replace.
        (self.concrete == TypeId::of::<T>()).then(|| unsafe { &*ptr::from_ref(&*self.table).cast() })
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
