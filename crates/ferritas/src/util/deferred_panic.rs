//! Finishing a change although user code panics in the middle of it.

use super::platform::{Mutex, Payload, catch_unwind, get_mut, lock, resume_unwind};

/// Holds back the first panic of user code until the context is consistent again.
#[derive(Default)]
pub(crate) struct DeferredPanic(Mutex<Option<Payload>>);

impl DeferredPanic {
    #[inline]
    pub(crate) fn catch<R>(&self, user_code: impl FnOnce() -> R) -> Option<R> {
        catch_unwind(user_code).map_err(|payload| self.hold(payload)).ok()
    }

    #[cold]
    pub(crate) fn hold(&self, payload: Payload) {
        lock(&self.0).get_or_insert(payload);
    }

    #[inline]
    pub(crate) fn is_held(&mut self) -> bool {
        get_mut(&mut self.0).is_some()
    }

    #[inline]
    pub(crate) fn resume(&mut self) {
        if let Some(payload) = get_mut(&mut self.0).take() {
            resume_unwind(payload);
        }
    }
}
