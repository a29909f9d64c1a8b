//! Between a context and its untyped parts.
#![allow(unsafe_code)]

use core::ptr;

use super::Context;
use super::read_access::Registries;
use super::untyped::Core;
use crate::schema::{LocalSchema, Schema};
use crate::storage::TypedStorage;

impl<C: Schema> Context<C> {
    #[inline(always)]
    pub(crate) fn core(&self) -> &Core {
        &self.core
    }

    /// The core must stay where it is.
    #[inline(always)]
    pub(crate) fn core_mut(&mut self) -> &mut Core {
        &mut self.core
    }

    /// The context that `core` is of, for a callback.
    #[inline(always)]
    pub(super) fn of(core: &Core) -> &Self {
        assert!(core.schema().is::<C>(), "a callback runs on its own kind of context");
        // SAFETY: `Self` is `repr(transparent)`, and the core was made for `C`.
        unsafe { &*ptr::from_ref(core).cast() }
    }

    #[inline(always)]
    pub(super) fn of_mut(core: &mut Core) -> &mut Self {
        Self::of(core);
        // SAFETY: as in `of`, which has checked the kind.
        unsafe { &mut *ptr::from_mut(core).cast() }
    }

    #[inline(always)]
    pub(crate) fn typed_storage(&self) -> &TypedStorage<C> {
        // SAFETY: the core was made for `C`.
        unsafe { TypedStorage::from_raw(&self.core.storage) }
    }

    #[inline(always)]
    pub(super) fn typed_storage_mut(&mut self) -> &mut TypedStorage<C> {
        self.typed_storage_and_registries().0
    }

    #[inline(always)]
    pub(super) fn typed_storage_and_registries(&mut self) -> (&mut TypedStorage<C>, Registries<'_>) {
        let Core { storage, indices, groups, observers, unreported, .. } = &mut self.core;
        let registries = Registries { indices, groups, caches: observers.caches(), unreported };
        // SAFETY: the core was made for `C`.
        (unsafe { TypedStorage::from_raw_mut(storage) }, registries)
    }
}

/// Lets a closure that is not `Send` be stored where those that are would be.
pub(super) struct LocalOnly<F>(F);

// SAFETY: one is made only for a `local` context and stored only in that, which is neither `Send` nor `Sync`.
unsafe impl<F> Send for LocalOnly<F> {}

impl<F> LocalOnly<F> {
    #[expect(clippy::extra_unused_type_parameters, reason = "the bound is the proof that the context is local")]
    pub(super) fn new<C: LocalSchema>(closure: F) -> Self {
        Self(closure)
    }

    pub(super) fn get_mut(&mut self) -> &mut F {
        &mut self.0
    }

    pub(super) fn into_inner(self) -> F {
        self.0
    }
}
