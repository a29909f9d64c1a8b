//! One number for all that the prefabs would spawn.

use super::library::Library;
use super::template::Template;
use crate::schema::digest::Digest;
use crate::util::const_text::stable_hash;

impl Library {
    pub(super) fn checksum(&self) -> u64 {
        self.entries.iter().fold(0, |sum, (name, entry)| sum.wrapping_add(hash(name, &entry.template)))
    }
}

fn hash(name: &str, template: &Template) -> u64 {
    let mut digest = Digest::new(stable_hash(name));
    for part in &template.parts {
        digest.number(part.parent as u64);
        digest.number(stable_hash(part.name.as_deref().unwrap_or_default()));
        // A sum, so that the order in which a context declares its components makes no difference.
        let simulated = part.values.iter().filter(|value| !value.info().is_transient());
        digest.number(simulated.fold(0, |sum, value| sum.wrapping_add(value.hash())));
    }
    digest.hash()
}
