//! The one write path.
//!
//! `path` chooses how a change goes: straight into storage; that and a record for collectors and trackers; or the
//! general path in `change`, which also serves indices, uniques, handlers and kept values without knowing the
//! component's type. The general path exists only within a [`Call`]. `handled` and `rekey` are short cuts of it, for one
//! value that only handlers or only its index follow.

mod call;
mod change;
mod handled;
mod in_place;
mod lifecycle;
mod path;
mod rekey;
mod single;
#[cfg(feature = "persist")]
mod together;
mod write_log;

pub use call::Call;
pub(super) use change::{Change, Operation};
pub(super) use in_place::QueryShape;
pub(super) use path::Path;
#[cfg(feature = "persist")]
pub(crate) use together::Plan;
#[cfg(feature = "persist")]
pub(super) use together::Unborn;
pub(crate) use write_log::WriteLog;
