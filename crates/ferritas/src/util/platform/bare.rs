//! The platform, without `std`: locks spin, panics are not caught, and all code counts as one thread's.

pub(crate) use spin::{Mutex, MutexGuard};

use super::Payload;

#[inline(always)]
pub(crate) fn catch_unwind<R>(work: impl FnOnce() -> R) -> Result<R, Payload> {
    Ok(work())
}

pub(crate) fn resume_unwind(_: Payload) -> ! {
    unreachable!("no panic is ever caught")
}

#[inline(always)]
pub(crate) fn panicking() -> bool {
    false
}

pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock()
}

#[inline]
pub(crate) fn get_mut<T: ?Sized>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut()
}

#[inline]
pub(crate) fn thread_token() -> usize {
    1
}

/// As much of `std::sync::OnceLock` as the library uses.
pub(crate) struct OnceLock<T>(spin::Once<T>);

impl<T> OnceLock<T> {
    pub(crate) const fn new() -> Self {
        Self(spin::Once::new())
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        self.0.get()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self) -> Option<&mut T> {
        self.0.get_mut()
    }

    #[inline]
    pub(crate) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.0.call_once(make)
    }

    pub(crate) fn take(&mut self) -> Option<T> {
        core::mem::take(self).0.try_into_inner()
    }
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for OnceLock<T> {
    fn clone(&self) -> Self {
        self.get().map_or_else(Self::new, |value| Self(spin::Once::initialized(value.clone())))
    }
}
