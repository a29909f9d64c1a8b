//! What both writing and reading know of the formats.

/// The formats of a save. Both hold the same state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Text that a person can read and edit.
    Json,
    /// MessagePack with a checksum: smaller and quicker.
    Binary,
}

/// The version of the format that is written, and the newest that is read.
pub(super) const VERSION: u32 = 2;
/// How far a creation index may be from the first, so that counting on never comes round to it.
pub(super) const INDEX_SPAN: u64 = 1 << 63;
