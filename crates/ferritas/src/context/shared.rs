//! The opt-in shared instance.

use core::fmt;
use std::thread::{self, ThreadId};

use crate::schema::{Error, ErrorKind, OrPanic};
use crate::util::platform::{Mutex, lock};
use crate::util::prelude::*;
use crate::util::short_name;

/// An instance that any code can reach, made on first use: `static WORLD: Shared<World> = Shared::new(World::default);`
///
/// Other threads wait their turn. For `local` contexts, put it in a `thread_local!`.
pub struct Shared<W> {
    make: fn() -> W,
    instance: Mutex<Option<W>>,
    user: Mutex<Option<ThreadId>>,
}

/// Records that a thread has the instance, until it is dropped.
struct Turn<'a>(&'a Mutex<Option<ThreadId>>);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(self.0) = None;
    }
}

impl<W> Shared<W> {
    /// `make` runs on first use.
    pub const fn new(make: fn() -> W) -> Self {
        Self { make, instance: Mutex::new(None), user: Mutex::new(None) }
    }

    fn enter<R>(&self, action: impl FnOnce(&mut Option<W>) -> R) -> Result<R, Error> {
        let thread = Some(thread::current().id());
        if *lock(&self.user) == thread {
            let message = format!(
                "cannot use the shared {} while this thread is using it. Pass on the reference that `with` gave you.",
                short_name::<W>()
            );
            return Err(Error::new(ErrorKind::Reentered, message));
        }
        let mut instance = lock(&self.instance);
        *lock(&self.user) = thread;
        let _turn = Turn(&self.user);
        Ok(action(&mut instance))
    }

    /// Calls `action` with the instance.
    ///
    /// # Panics
    ///
    /// If it is called from within such an action.
    #[track_caller]
    pub fn with<R>(&self, action: impl FnOnce(&mut W) -> R) -> R {
        self.try_with(action).or_panic()
    }

    /// Like [`with`](Self::with), but returns the error.
    pub fn try_with<R>(&self, action: impl FnOnce(&mut W) -> R) -> Result<R, Error> {
        self.enter(|instance| action(instance.get_or_insert_with(self.make)))
    }

    /// Puts `instance` in place, and returns the one before if that had been made.
    ///
    /// # Panics
    ///
    /// If it is called from within [`with`](Self::with).
    #[track_caller]
    pub fn replace(&self, instance: W) -> Option<W> {
        self.try_replace(instance).or_panic()
    }

    /// Like [`replace`](Self::replace), but returns the error.
    pub fn try_replace(&self, instance: W) -> Result<Option<W>, Error> {
        self.enter(|place| place.replace(instance))
    }
}

impl<W> fmt::Debug for Shared<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").finish_non_exhaustive()
    }
}
