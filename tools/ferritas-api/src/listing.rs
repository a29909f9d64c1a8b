//! The public API of one crate, an item a line.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Nightly's artefacts are kept apart, since they would evict those of the stable toolchain.
const TARGET: &str = "target/api";

pub const PRELUDE: &str = "ferritas::prelude::";

/// Users cannot name a trait that seals another, so where it lives is no promise. Each is listed under the path that it
/// was released with, so that moving it changes no line: its present path, and that one.
const MOVED_SEALS: [(&str, &str); 6] = [
    ("ferritas::fetch::term::", "ferritas::query::fetch::"),
    ("ferritas::index::hashed::Compare", "ferritas::index::Compare"),
    ("ferritas::matching::group::Resolve", "ferritas::group::Resolve"),
    ("ferritas::schema::component::NotAKey", "ferritas::component::NotAKey"),
    ("ferritas::schema::terms::Listed", "ferritas::terms::Listed"),
    ("ferritas::storage::handle_list::Spanned", "ferritas::handles::Spanned"),
];

pub fn of(name: &str) -> Result<String> {
    let status = Command::new("rustup")
        .args(["run", "nightly", "cargo", "rustdoc", "--lib", "--all-features", "--target-dir", TARGET, "-p", name])
        .args(["--", "-Zunstable-options", "--output-format=json"])
        .status()
        .context("cannot run rustup, which picks the nightly toolchain")?;
    ensure!(status.success(), "nightly rustdoc failed on {name}");

    let api = public_api::Builder::from_rustdoc_json(format!("{TARGET}/doc/{}.json", name.replace('-', "_")))
        .omit_blanket_impls(true)
        .build()
        .context("cannot read rustdoc's JSON. Pick the version of public-api that fits this nightly.")?;
    // Sorted as text, so that moving a method to another file changes nothing.
    let lines: BTreeSet<_> = api.items().filter_map(|item| promise(&item.to_string())).collect();
    Ok(lines.into_iter().map(|line| line + "\n").collect())
}

/// What a line promises to users, without repeats and private details.
fn promise(line: &str) -> Option<String> {
    let line = &MOVED_SEALS.iter().fold(line.to_owned(), |line, (present, released)| line.replace(present, released));
    let is_impl_of = |names: &[&str]| names.iter().any(|name| line.contains(&format!("::{name} for ")));
    if is_impl_of(&["Freeze", "Unpin", "UnsafeUnpin", "UnwindSafe", "RefUnwindSafe"]) {
        return None;
    }
    if is_impl_of(&["Send", "Sync"]) {
        // The conditions spell out the types of private fields.
        return Some(line.split_once(" where ").map_or(line.to_owned(), |(head, _)| format!("{head} where …")));
    }
    let Some((_, path)) = line.split_once(PRELUDE) else { return Some(line.to_owned()) };
    let name = path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
    Some(format!("pub use {PRELUDE}{name}"))
}
