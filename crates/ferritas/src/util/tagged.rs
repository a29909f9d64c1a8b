//! Giving an untyped value a type.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

/// A `T` that is `Send`, `Sync` and variant as if it also held a `Tag`.
pub(crate) struct Tagged<T, Tag> {
    value: T,
    tag: PhantomData<Tag>,
}

impl<T, Tag> Tagged<T, Tag> {
    pub(crate) fn new(value: T) -> Self {
        Self { value, tag: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn into_inner(self) -> T {
        self.value
    }
}

impl<T, Tag> Deref for Tagged<T, Tag> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T, Tag> DerefMut for Tagged<T, Tag> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
