//! Typed iteration over components, with the checks that make it sound.
//!
//! `term` turns a query type into masks and pointers, `scan` finds the blocks that match, and `kernel` runs a
//! closure over them. What this module exports is safe: whatever writes takes the storage mutably, and checks
//! the terms and the entities itself.
#![allow(unsafe_code)]

mod block;
mod claim;
mod filter;
mod hierarchy;
mod iter;
mod kernel;
mod listed;
mod parallel;
mod scan;
mod split;
mod term;
mod tracked;
mod tuple;

pub(crate) use claim::{Claim, Declared};
pub(crate) use filter::Claimed;
pub use filter::{With, Without};
pub(crate) use hierarchy::write_parents_first;
pub use iter::Iter;
pub(crate) use listed::{Ahead, Listed, items_of, write_each};
pub(crate) use split::{Readable, Unwritten, split};
pub use term::{QueryData, QueryItem, ReadOnly};
pub use tracked::Tracked;
