//! Which entities a description selects. Everything that asks that goes through [`Pattern::select`].

mod group;
mod matcher;
mod pattern;

pub use group::{Group, Selection};
pub(crate) use group::{Groups, RawGroup};
pub use matcher::Matcher;
pub(crate) use matcher::component_at;
pub(crate) use pattern::{ColumnSet, Pattern, Term, insert, meeting_all};
