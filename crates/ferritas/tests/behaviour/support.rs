//! The components and helpers that the tests share.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The text that `action` panics with.
#[track_caller]
pub fn panic_text<R>(action: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(action)) else { panic!("the call did not panic") };
    payload.downcast::<String>().map_or_else(|other| other.downcast::<&str>().unwrap().to_string(), |text| *text)
}

pub fn debug(value: impl Debug) -> String {
    format!("{value:?}")
}

pub fn names<C: ferritas::Schema>() -> Vec<&'static str> {
    C::components().iter().map(|info| info.name()).collect()
}
