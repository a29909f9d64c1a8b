//! Refusing a prefab whose parts form a cycle in an acyclic relation, which no spawn of it could get past.

use super::template::Part;
use super::{Error, ErrorKind};
use crate::schema::ComponentInfo;
use crate::util::prelude::*;

pub(super) fn refuse_cycles(parts: &[Part]) -> Result<(), Error> {
    // A cycle needs a link that does not lead to an earlier part.
    let leading_on = parts.iter().enumerate().flat_map(|(number, part)| {
        part.values
            .iter()
            .filter(move |value| value.links.iter().any(|link| link.part >= number))
            .map(|value| value.info())
    });
    let mut tried = HashSet::default();
    let mut suspects =
        leading_on.filter(|info| info.relation.is_some_and(|relation| relation.acyclic) && tried.insert(info.index()));
    match suspects.find(|info| has_cycle(parts, info)) {
        Some(info) => {
            Err(Error::new(ErrorKind::Cycle, "the relation is acyclic, and the parts form a cycle.").about(info.name()))
        }
        None => Ok(()),
    }
}

/// Takes away the parts that none points to, until none or only cycles are left.
fn has_cycle(parts: &[Part], relation: &ComponentInfo) -> bool {
    let targets = |part: usize| parts[part].get(relation.index()).into_iter().flat_map(|value| value.targets());
    let mut sources = vec![0usize; parts.len()];
    (0..parts.len()).flat_map(targets).for_each(|target| sources[target] += 1);
    let mut free: Vec<usize> = (0..parts.len()).filter(|&part| sources[part] == 0).collect();
    while let Some(part) = free.pop() {
        for target in targets(part) {
            sources[target] -= 1;
            free.extend((sources[target] == 0).then_some(target));
        }
    }
    sources.iter().any(|&count| count != 0)
}
