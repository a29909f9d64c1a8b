//! Saves, checksums and diffs.
