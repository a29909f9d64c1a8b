//! A method of the library would silently hide an accessor of the same name, so the derive must know them all.

#[path = "../../../crates/ferritas-macros/src/reserved.rs"]
mod reserved;

use anyhow::{Result, ensure};

use crate::listing::PRELUDE;

/// The types that carry accessors, and whether they are the context.
const CARRIERS: [(&str, bool); 5] =
    [("Context", true), ("EntityRef", false), ("EntityMut", false), ("EntityBuilder", false), ("Keys", false)];

/// The traits of the prelude that no carrier has.
const UNRELATED_TRAITS: [&str; 2] = ["System", "IntoSystem"];

/// The last name of a path such as `ferritas::Context<C>`.
fn last_name(path: &str) -> &str {
    let path = path.split(['<', '(']).next().unwrap_or(path);
    path.trim_end_matches(':').rsplit("::").next().unwrap_or(path)
}

/// The type or trait, and the name, of a function that takes `self`.
fn method(line: &str) -> Option<(&str, &str)> {
    let (_, path) = line.split_once("fn ferritas::")?;
    if !path.contains("self,") && !path.contains("self)") {
        return None;
    }
    let (owner, name) = path[path.find(char::is_uppercase)?..].split_once("::")?;
    Some((last_name(owner), last_name(name)))
}

pub fn check(listing: &str) -> Result<()> {
    let traits = listing.lines().filter_map(|line| line.split_once("trait ")?.1.split(' ').next()).map(last_name);
    let in_prelude = |name: &&str| listing.lines().any(|line| line == format!("pub use {PRELUDE}{name}"));
    let traits: Vec<_> = traits.filter(in_prelude).filter(|name| !UNRELATED_TRAITS.contains(name)).collect();
    let methods: Vec<_> = listing.lines().filter_map(method).collect();
    for (carrier, _) in CARRIERS {
        ensure!(methods.iter().any(|&(owner, _)| owner == carrier), "the listing has no method of {carrier}");
    }

    let owners = CARRIERS.into_iter().chain(traits.into_iter().map(|name| (name, true)));
    let mut missing = Vec::new();
    for (wanted, on_context) in owners {
        let free = |&&(owner, name): &&(&str, &str)| owner == wanted && reserved::owner(name, on_context).is_none();
        missing.extend(methods.iter().filter(free).map(|(owner, name)| format!("{owner}::{name}")));
    }
    ensure!(
        missing.is_empty(),
        "crates/ferritas-macros/src/reserved.rs lacks {}. A new name there breaks every component that has an \
         accessor of that name; see docs/architecture.md.",
        missing.join(", ")
    );
    Ok(())
}
