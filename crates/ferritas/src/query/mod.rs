//! Typed iteration over components.
//!
//! `fetch` turns a query type into masks and pointers, `scan` finds the blocks that match, and `kernel`
//! runs a closure over them. `iter` and `guard` are the safe faces of those for reading and writing.
#![allow(unsafe_code)]

mod fetch;
mod filter;
mod guard;
mod iter;
mod kernel;
mod listed;
mod many;
mod others;
#[cfg(feature = "parallel")]
mod parallel;
mod scan;
mod tracked;

pub use fetch::{QueryData, QueryItem, ReadOnly};
pub use filter::{With, Without};
pub use guard::Query;
pub use iter::Iter;
pub use others::Others;
pub use tracked::Tracked;
