//! Relations as plain lists, with recursion wherever that is simplest.

use std::collections::{BTreeMap, BTreeSet};

use ferritas::ErrorKind;

use super::kinds::{Handle, KINDS, Kind, Policy};
use crate::model::naive::Outcome;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Heard {
    Destroying(Handle),
    Destroyed(Handle),
}

/// The relations go by their positions in [`KINDS`].
#[derive(Clone, Default)]
pub struct Model {
    pub alive: BTreeSet<Handle>,
    /// The handles in each component, dead or alive.
    pub values: BTreeMap<(usize, Handle), Vec<Handle>>,
    /// Each link as relation, target and source, in the order of the sources.
    links: Vec<(usize, Handle, Handle)>,
    /// The targets whose sources have changed.
    pub changed: BTreeSet<(usize, Handle)>,
}

impl Model {
    pub fn sources(&self, kind: usize, target: Handle) -> Vec<Handle> {
        self.links.iter().filter(|link| (link.0, link.1) == (kind, target)).map(|link| link.2).collect()
    }

    pub fn targets(&self, kind: usize, source: Handle) -> Vec<Handle> {
        let handles = self.values.get(&(kind, source)).into_iter().flatten().copied();
        handles.filter(|target| self.alive.contains(target)).collect()
    }

    pub fn descendants(&self, kind: usize, start: Handle) -> Vec<Handle> {
        let mut found = vec![start];
        self.descend(kind, start, &mut found);
        found.split_off(1)
    }

    fn descend(&self, kind: usize, target: Handle, found: &mut Vec<Handle>) {
        for source in self.sources(kind, target) {
            if !found.contains(&source) {
                found.push(source);
                self.descend(kind, source, found);
            }
        }
    }

    pub fn ancestors(&self, kind: usize, start: Handle) -> Vec<Handle> {
        let (mut found, mut position) = (vec![start], 0);
        while let Some(&source) = found.get(position) {
            let targets: BTreeSet<_> =
                self.targets(kind, source).into_iter().filter(|it| !found.contains(it)).collect();
            found.extend(targets);
            position += 1;
        }
        found.split_off(1)
    }

    /// Whether `source`, or a new entity, may get these targets.
    pub fn check(&self, kind: usize, source: Option<Handle>, targets: &[Handle]) -> Outcome {
        let earlier = source.and_then(|source| self.values.get(&(kind, source)));
        for &target in targets {
            if !self.alive.contains(&target) && !earlier.is_some_and(|earlier| earlier.contains(&target)) {
                return Err(ErrorKind::DeadTarget);
            }
            let is_below = |source| source == target || self.descendants(kind, source).contains(&target);
            if KINDS[kind].acyclic && source.is_some_and(is_below) {
                return Err(ErrorKind::Cycle);
            }
        }
        Ok(())
    }

    /// Makes a change that has been checked.
    pub fn set(&mut self, kind: usize, source: Handle, value: Option<Vec<Handle>>) {
        match value {
            Some(value) => self.values.insert((kind, source), value),
            None => self.values.remove(&(kind, source)),
        };
        let targets = self.targets(kind, source);
        for link in self.links.clone() {
            if (link.0, link.2) == (kind, source) && !targets.contains(&link.1) {
                self.forget(link);
            }
        }
        for link in targets.into_iter().map(|target| (kind, target, source)) {
            if !self.links.contains(&link) {
                self.links.push(link);
                self.changed.insert((kind, link.1));
            }
        }
    }

    fn forget(&mut self, link: (usize, Handle, Handle)) {
        self.links.retain(|&other| other != link);
        self.changed.insert((link.0, link.1));
    }

    pub fn reorder(&mut self, kind: usize, target: Handle, sources: Vec<Handle>) {
        if sources != self.sources(kind, target) {
            self.links.retain(|link| (link.0, link.1) != (kind, target));
            self.links.extend(sources.into_iter().map(|source| (kind, target, source)));
            self.changed.insert((kind, target));
        }
    }

    pub fn destroy(&mut self, entity: Handle, heard: &mut Vec<Heard>) {
        heard.push(Heard::Destroying(entity));
        for (kind, Kind { policy, survives_unlinking, .. }) in KINDS.iter().enumerate() {
            while let Some(&source) = self.sources(kind, entity).first() {
                match policy {
                    Policy::Leave => self.forget((kind, entity, source)),
                    _ if heard.contains(&Heard::Destroying(source)) => self.forget((kind, entity, source)),
                    Policy::Destroy => self.destroy(source, heard),
                    Policy::Unlink => {
                        let others = self.values[&(kind, source)].iter().copied().filter(|&other| other != entity);
                        self.set(kind, source, survives_unlinking.then(|| others.collect()));
                    }
                }
            }
        }
        (0..KINDS.len()).for_each(|kind| self.set(kind, entity, None));
        self.alive.remove(&entity);
        heard.push(Heard::Destroyed(entity));
    }
}
