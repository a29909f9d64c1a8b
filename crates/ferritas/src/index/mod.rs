//! Finding entities by the values of their components.
//!
//! An index goes by the numbers of handles, not by slots, so it does not care where an entity is stored.

mod buckets;
mod hashed;
mod lookup;
mod registry;
mod table;
mod tagged;

pub(crate) use hashed::{Found, HashedTable};
pub use hashed::{KeyLike, declare_index};
pub use lookup::{Index, Keys, Lookup};
pub(crate) use lookup::{declared, only, refuse_several, sole_declared};
pub(crate) use registry::{Indices, Revisions};
pub(crate) use table::{AnyTable, Holder};
