//! Finishing a change although user code panics in the middle of it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Holds back the first panic of user code until the context is consistent again.
#[derive(Default)]
pub(crate) struct Fault(Mutex<Option<Box<dyn Any + Send>>>);

impl Fault {
    #[inline]
    pub(crate) fn catch<R>(&self, user_code: impl FnOnce() -> R) -> Option<R> {
        catch_unwind(AssertUnwindSafe(user_code)).map_err(|payload| self.hold(payload)).ok()
    }

    #[cold]
    pub(crate) fn hold(&self, payload: Box<dyn Any + Send>) {
        lock(&self.0).get_or_insert(payload);
    }

    #[inline]
    pub(crate) fn is_held(&mut self) -> bool {
        own(&mut self.0).is_some()
    }

    #[inline]
    pub(crate) fn resume(&mut self) {
        if let Some(payload) = own(&mut self.0).take() {
            resume_unwind(payload);
        }
    }
}

/// Locks a mutex whose content is valid whether or not a holder panicked.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Like [`lock`], at no cost.
#[inline]
pub(crate) fn own<T: ?Sized>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}
