//! Snapshots and restores.

use std::collections::{BTreeMap, BTreeSet};

use ferritas::Snapshot;
use ferritas::prelude::*;

use super::naive::{Model, Row};
use super::run::Run;
use super::watchers::{Crossing, Gathered, TAKEN, crossing};
use crate::parts::{Kind, Kit};

pub struct Moment<C: Kit> {
    context: Snapshot<Context<C>>,
    registry: Snapshot<Context<C>>,
    rows: BTreeMap<Entity<C>, Row>,
    next_creation_index: u64,
    /// Each with whether it was active.
    collectors: BTreeMap<usize, (bool, Gathered<C>)>,
}

impl<C: Kit> Run<C> {
    pub fn snapshot(&mut self) {
        let place = &mut self.moments[self.dice.below(2)];
        let context = match place.take() {
            Some(Moment { mut context, .. }) => {
                self.context.snapshot_into(&mut context);
                context
            }
            None => self.context.snapshot(),
        };
        let Model { rows, registry, next_creation_index, watchers, .. } = &self.model;
        let collectors = watchers.collectors.iter().map(|(&number, it)| (number, (it.active, it.gathered.clone())));
        *place = Some(Moment {
            context,
            registry: registry.snapshot(),
            rows: rows.clone(),
            next_creation_index: *next_creation_index,
            collectors: collectors.collect(),
        });
    }

    pub fn restore(&mut self) {
        if let Some(moment) = &self.moments[self.dice.below(2)] {
            self.context.restore(&moment.context);
            self.model.restore(moment);
        }
    }
}

impl<C: Kit> Model<C> {
    fn restore(&mut self, moment: &Moment<C>) {
        let order: Vec<_> = self.registry.entities().collect();
        self.registry.restore(&moment.registry);
        self.next_creation_index = moment.next_creation_index;
        let before = std::mem::replace(&mut self.rows, moment.rows.clone());
        let mut survivors = BTreeSet::new();
        self.rows.values_mut().for_each(|row| row.values[Kind::View as usize] = None);
        for (entity, old) in order.into_iter().map(|entity| (entity, &before[&entity])) {
            if let Some(row) = self.rows.get_mut(&entity).filter(|row| row.birth == old.birth) {
                row.values[Kind::View as usize] = old.values[Kind::View as usize];
                survivors.insert(entity);
            } else {
                self.watchers.hand_over(entity, TAKEN, old.values[TAKEN as usize]);
                self.watchers.end_handlers_of(entity);
                self.dead.push(entity);
            }
        }
        for (number, collector) in &mut self.watchers.collectors {
            if !collector.transient {
                let newer = (collector.active, Gathered::default());
                (collector.active, collector.gathered) = moment.collectors.get(number).cloned().unwrap_or(newer);
                continue;
            }
            collector.gathered.rewound = true;
            for group in collector.triggers.iter().map(|trigger| trigger.0).collect::<BTreeSet<_>>() {
                let is_member = |rows: &BTreeMap<_, Row>, entity| {
                    rows.get(&entity).is_some_and(|row| self.watchers.groups[group].matches(&row.values))
                };
                for &entity in before.keys().chain(self.rows.keys()) {
                    match crossing(is_member(&before, entity), is_member(&self.rows, entity)) {
                        Some(Crossing::Updated) if !survivors.contains(&entity) => {
                            collector.note(group, Crossing::Left, entity);
                            collector.note(group, Crossing::Entered, entity);
                        }
                        Some(crossing) => collector.note(group, crossing, entity),
                        None => {}
                    }
                }
            }
        }
    }
}
