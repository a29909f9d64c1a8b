//! Naming a user's closure in an error.

use core::fmt;
use core::panic::Location;

use crate::util::shorten;

#[derive(Clone, Copy)]
pub(super) struct Origin {
    type_name: &'static str,
    location: &'static Location<'static>,
}

impl Origin {
    #[track_caller]
    pub(super) fn of<F>(_: &F) -> Self {
        Self { type_name: core::any::type_name::<F>(), location: Location::caller() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` (subscribed at {})", shorten(self.type_name), self.location)
    }
}
