//! The library under random use, panics, leaks and unusual types.

mod foreign;
mod forgotten;
#[cfg(feature = "serde")]
mod generations;
mod layouts;
mod ledger;
mod memory;
mod model;
mod panics;
mod parts;
mod selector;
