//! Numbers for systems that stay the same while browsers come and go.
//!
//! Each debugger counts from 1, so its ids would lead an old link or recording to another system.

use std::collections::{BTreeMap, HashMap};

use ferritas::Feature;
use ferritas::inspect::{Debugger, SystemId};

#[derive(Default)]
pub struct Roster {
    /// By the bits of the present debugger's ids.
    numbers: BTreeMap<u64, u64>,
    /// By number, names such as `physics/movement`.
    paths: HashMap<u64, String>,
    /// The tree at the last update.
    order: Vec<SystemId>,
    /// The numbers of each path under the previous debugger, until the next update.
    inherited: HashMap<String, Vec<u64>>,
    last_number: u64,
}

impl Roster {
    pub fn number(&mut self, system: SystemId) -> u64 {
        *self.numbers.entry(system.to_bits()).or_insert_with(|| {
            self.last_number += 1;
            self.last_number
        })
    }

    /// `None` once the system has been removed.
    pub fn path(&self, number: u64) -> Option<&str> {
        self.paths.get(&number).map(String::as_str)
    }

    pub fn update<W>(&mut self, debugger: &Debugger, feature: &mut Feature<W>) {
        let (mut known, mut same) = (self.order.iter(), self.inherited.is_empty());
        debugger.for_each_system(feature, |system| same &= known.next() == Some(&system.id()));
        if !same || known.next().is_some() {
            self.rebuild(debugger, feature);
        }
    }

    fn rebuild<W>(&mut self, debugger: &Debugger, feature: &mut Feature<W>) {
        let (mut by_path, mut names) = (BTreeMap::<String, Vec<SystemId>>::new(), Vec::new());
        self.order.clear();
        debugger.for_each_system(feature, |system| {
            names.truncate(system.depth());
            names.push(system.name().to_owned());
            by_path.entry(names.join("/")).or_default().push(system.id());
            self.order.push(system.id());
        });
        let inherited = std::mem::take(&mut self.inherited);
        self.paths.clear();
        for (path, systems) in by_path {
            // If one of several with the same path came or went unseen, nobody can tell which.
            if let Some(numbers) = inherited.get(&path).filter(|numbers| numbers.len() == systems.len()) {
                self.numbers.extend(systems.iter().map(|system| system.to_bits()).zip(numbers.iter().copied()));
            }
            for system in systems {
                let number = self.number(system);
                self.paths.insert(number, path.clone());
            }
        }
        self.numbers.retain(|_, number| self.paths.contains_key(number));
    }

    /// Prepares for another debugger.
    pub fn forget_ids(&mut self) {
        let numbers = std::mem::take(&mut self.numbers);
        for system in self.order.drain(..) {
            let number = numbers[&system.to_bits()];
            self.inherited.entry(self.paths[&number].clone()).or_default().push(number);
        }
    }
}
