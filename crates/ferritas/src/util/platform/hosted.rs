//! The platform, with `std`.

use core::panic::AssertUnwindSafe;
pub(crate) use std::panic::resume_unwind;
use std::sync::PoisonError;
pub(crate) use std::sync::{Mutex, MutexGuard, OnceLock};
pub(crate) use std::thread::panicking;

use super::Payload;

#[inline(always)]
pub(crate) fn catch_unwind<R>(work: impl FnOnce() -> R) -> Result<R, Payload> {
    std::panic::catch_unwind(AssertUnwindSafe(work))
}

/// Locks a mutex whose content is valid whether or not a holder panicked.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Like [`lock`], at no cost.
#[inline]
pub(crate) fn get_mut<T: ?Sized>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}

/// A number that is not 0, and that no other running thread has.
#[inline]
pub(crate) fn thread_token() -> usize {
    std::thread_local!(static PLACE: u8 = const { 0 });
    PLACE.with(|place| core::ptr::from_ref(place).addr())
}
