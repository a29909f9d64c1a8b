//! User closures in a context that is `Send + Sync` unless it is `local`.

use std::cell::RefCell;
use std::fmt;
use std::panic::Location;
use std::sync::Mutex;

use crate::storage::{Mode, Schema};
use crate::text::shorten;

/// `S` is the closure type with `Send`, and `L` the same without.
pub(super) enum Callback<C: Schema, S: ?Sized, L: ?Sized> {
    Send(Mutex<Box<S>>),
    Local(<C::Mode as Mode>::LocalOnly<RefCell<Box<L>>>),
}

/// Calls a [`Callback`] of the context `$schema`.
macro_rules! call {
    ($schema:ty, $callback:expr, $($argument:expr),*) => {
        match $callback {
            $crate::event::callback::Callback::Send(f) => $crate::fault::lock(f)($($argument),*),
            $crate::event::callback::Callback::Local(f) => {
                <<$schema>::Mode as $crate::storage::Mode>::get(f).borrow_mut()($($argument),*)
            }
        }
    };
}
pub(super) use call;

/// Names a closure in an error.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    type_name: &'static str,
    location: &'static Location<'static>,
}

impl Origin {
    #[track_caller]
    pub(super) fn of<F>(_: &F) -> Self {
        Self { type_name: std::any::type_name::<F>(), location: Location::caller() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` (subscribed at {})", shorten(self.type_name), self.location)
    }
}
