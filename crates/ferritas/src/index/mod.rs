//! Finding entities by the values of their components.
//!
//! An index goes by the numbers of handles, not by slots, so it does not care where an entity is stored.

mod buckets;
mod hashed;
mod list;
mod lookup;
mod members;
mod ordered;
mod registry;
mod sorted_keys;
mod spans;
mod table;
mod tagged;

pub(crate) use hashed::HashedTable;
pub use hashed::{KeyLike, declare_index};
pub use lookup::{Index, Keys, Lookup};
pub(crate) use lookup::{declared, first_declared, only, refuse_several, sole_declared};
pub(crate) use ordered::OrderedTable;
pub use ordered::{OrderedLookup, declare_ordered_index, ordered_table};
pub(crate) use registry::{Indices, Revisions, fingerprint};
pub(crate) use table::{AnyTable, Found, Holder};
