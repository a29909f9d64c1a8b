//! One number for all that the prefabs would spawn.

use super::library::Library;
use super::template::Part;
use crate::save::hash;

impl Library {
    pub(super) fn checksum(&self) -> u64 {
        let prefabs = self.entries.iter().map(|(name, entry)| entry.template.parts.iter().fold(hash(&**name), chain));
        prefabs.fold(0, u64::wrapping_add)
    }
}

fn chain(earlier: u64, part: &Part) -> u64 {
    // A sum, so that the order in which a context declares its components makes no difference.
    let simulated = part.values.iter().filter(|value| !value.info().is_transient());
    let values = simulated.fold(0u64, |sum, value| sum.wrapping_add(value.hash()));
    hash(&(earlier, part.parent as u64, part.name.as_deref(), values))
}
