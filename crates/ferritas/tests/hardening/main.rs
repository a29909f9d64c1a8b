//! The library under random use, panics, leaks and unusual types.

mod foreign;
mod forgotten;
#[cfg(feature = "serde")]
mod generations;
mod growth;
mod layouts;
mod ledger;
mod memory;
mod model;
mod packing;
mod panics;
mod parts;
mod selector;
mod size;
mod stack;
