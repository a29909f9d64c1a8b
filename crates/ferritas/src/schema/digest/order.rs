//! Whether the order of a collection is a part of its value.
//!
//! Serde shows a hash set as a plain sequence, and an ordered map as any other. Only the name of the type that it
//! collects from tells them apart.

/// The path of the collection that the type called `name` iterates over, without its arguments.
fn collection(name: &str) -> &str {
    let mut paths = name.split('<').map(|path| path.trim_start_matches('&'));
    paths.find(|path| !path.starts_with("core::iter::adapters::")).unwrap_or_default()
}

/// Whether the type called `name` iterates in the order of insertion, although it is a map or a set.
pub(super) fn remembers_insertion(name: &str) -> bool {
    let path = collection(name);
    ["indexmap::", "ordermap::", "hashlink::", "linked_hash_"].iter().any(|start| path.starts_with(start))
}

/// Whether the type called `name` iterates in an order that depends on a hash seed.
#[inline(always)]
pub(super) fn is_hashed(name: &str) -> bool {
    // For the common lists, this much is settled at compile time.
    !name.starts_with("&alloc::") && !name.starts_with("&[") && is_hash_table(name)
}

fn is_hash_table(name: &str) -> bool {
    let path = collection(name);
    let is_table = ["HashSet", "HashMap"].iter().any(|end| path.ends_with(end))
        || ["std::collections::hash", "hashbrown::"].iter().any(|start| path.starts_with(start));
    is_table && !path.starts_with(['[', '(']) && !remembers_insertion(name)
}
