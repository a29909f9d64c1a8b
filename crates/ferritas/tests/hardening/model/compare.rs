//! Every way to read a context, checked against the model.

use std::ops::Deref;

use ferritas::EntityList;
use ferritas::prelude::*;

use super::dice::TEAMS;
use super::naive::Model;
use super::run::Run;
use crate::ledger::Label;
use crate::parts::*;
use crate::selector::{Selector, values_of};

impl<C: Kit> Model<C> {
    pub fn column(&self, kind: Kind) -> Vec<(Entity<C>, u32)> {
        self.registry.entities().filter_map(|entity| Some((entity, self.get(entity, kind).ok()?))).collect()
    }
}

/// Collects through `fold`, where `collect` may go through `next`.
fn folded<T>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut list = Vec::new();
    items.for_each(|item| list.push(item));
    list
}

impl<C: Kit> Run<C> {
    pub fn compare_heard(&mut self) {
        let heard = std::mem::take(&mut *self.observers.heard.lock().unwrap());
        assert_eq!(heard, std::mem::take(&mut self.model.watchers.heard));
    }

    pub fn compare_entity(&self, entity: Entity<C>) {
        let (context, row) = (&self.context, self.model.rows.get(&entity));
        assert_eq!(context.contains(entity), row.is_some(), "{entity}");
        assert_eq!(values_of(context, entity), self.model.values(entity).unwrap_or_default(), "{entity}");
        let parts: Vec<_> = context.components_of(entity).map(decode).collect();
        assert_eq!(parts, self.model.parts(entity).unwrap_or_default(), "{entity}");
        assert_eq!(context.creation_index(entity), row.map(|row| row.creation_index), "{entity}");
        assert_eq!(context.name_of(entity), row.map(|row| row.name).filter(|name| !name.is_empty()), "{entity}");
    }

    /// It throws no dice, so that a shorter run makes the same choices.
    pub fn compare_everything(&self) {
        assert_eq!(folded(self.context.entities()), self.model.members(Selector::default()));
        assert_eq!(self.model.members(Selector::default()).len(), self.model.rows.len());
        for kind in KINDS {
            assert_eq!((kind.calls().list)(&self.context), self.model.column(kind), "{kind:?}");
        }
        self.model.dead.iter().rev().take(20).for_each(|&entity| self.compare_entity(entity));
        self.compare_queries();
        compare_listed(&self.context, &self.model, &self.model.members(Selector::default()));
        self.compare_groups();
        self.compare_indices();
        self.compare_records();
    }

    fn compare_queries(&self) {
        let (context, model) = (&self.context, &self.model);
        let large = context.read::<(Entity<C>, &Large)>().map(|(entity, large)| (entity, large.number()));
        assert_eq!(folded(large), model.column(Kind::Large));
        assert_eq!(context.read::<&Ghost>().count(), model.column(Kind::Ghost).len());
        let optional = context.read::<Option<&Heap>>().with::<Small>().without::<Marked>();
        let members = model.members(Selector { all: Kind::Small.bit(), any: 0, none: Kind::Marked.bit() });
        let expected: Vec<_> = members.into_iter().map(|entity| model.get(entity, Kind::Heap).ok()).collect();
        assert_eq!(optional.map(|heap| heap.map(Heap::number)).collect::<Vec<_>>(), expected);
    }

    fn compare_groups(&self) {
        for (&group, &selector) in self.groups.iter().zip(&self.model.watchers.groups) {
            let (members, mut expected) = (self.context.members(group), self.model.members(selector));
            assert_eq!(folded(members.iter()), expected, "{selector:?}");
            assert_eq!((members.len(), members.is_empty()), (expected.len(), expected.is_empty()), "{selector:?}");
            assert_eq!(members.contains(self.recent), expected.contains(&self.recent), "{selector:?}");
            if group == self.groups[0] {
                expected.sort_by_cached_key(|entity| self.model.rows[entity].creation_index);
                assert_eq!(members.in_creation_order(), expected);
            }
        }
    }

    fn compare_indices(&self) {
        let (context, model) = (&self.context, &self.model);
        for number in 0..TEAMS {
            let has = |kind: Kind, values: &[Option<u32>]| values[kind as usize] == Some(number);
            let team = context.entities_with::<Team>(&Label::new(number));
            let expected = model.find(|values| has(Kind::Team, values));
            assert_eq!((team.len(), folded(team)), (expected.len(), expected));
            assert_eq!(
                context.entity_with::<Id>(&Label::new(number)),
                model.find(|values| has(Kind::Id, values)).pop()
            );
            for &(selector, index) in &self.observers.indices {
                let expected = model
                    .find(|values| (has(Kind::Team, values) || has(Kind::Cell, values)) && selector.matches(values));
                assert_eq!(folded(context.lookup(index, &number)), expected, "{selector:?}");
            }
        }
        for (entity, id) in model.column(Kind::Id) {
            assert_eq!(context.entity_with::<Id>(&Label::new(id)), Some(entity));
        }
        assert_eq!(context.unique_entity::<Boss>(), model.boss());
        assert_eq!(context.unique().map(Boss::number), model.boss().and_then(|boss| model.get(boss, Kind::Boss).ok()));
    }

    fn compare_records(&self) {
        let (context, model) = (&self.context, &self.model);
        let mut names: Vec<_> = context.named_entities().collect();
        names.sort();
        let named = model.rows.iter().filter(|(_, row)| !row.name.is_empty());
        assert_eq!(names, named.clone().map(|(&entity, row)| (entity, row.name)).collect::<Vec<_>>());
        let oldest = named.filter(|(_, row)| row.name == "ash").min_by_key(|(_, row)| row.creation_index);
        assert_eq!(context.find_by_name("ash"), oldest.map(|(&entity, _)| entity));
        let mut retained: Vec<_> = model.retains.iter().map(|retain| retain.0).collect();
        retained.retain(|entity| !model.rows.contains_key(entity));
        retained.dedup();
        assert_eq!(context.retained_entities(), retained);
        // The first such lookup changes how entities are created, so some runs go without.
        if model.start_index != 0 {
            let by_index: std::collections::BTreeMap<_, _> =
                model.rows.iter().map(|(&entity, row)| (row.creation_index, entity)).collect();
            for index in model.start_index..model.next_creation_index + 10 {
                assert_eq!(context.find_by_creation_index(index), by_index.get(&index).copied());
            }
        }
    }
}

pub fn compare_listed<C: Kit>(
    context: &Context<C>,
    model: &Model<C>,
    list: &(impl EntityList<C> + Deref<Target = [Entity<C>]>),
) {
    let read = || {
        let items = context.read_each::<(Entity<C>, &Small, Option<&Large>)>(list);
        items.map(|(entity, small, large)| (entity, small.number(), large.map(Large::number)))
    };
    let get = |entity, kind| model.get(entity, kind).ok();
    let expected: Vec<_> =
        list.iter().filter_map(|&it| Some((it, get(it, Kind::Small)?, get(it, Kind::Large)))).collect();
    assert_eq!(folded(read()), expected);
    assert_eq!(read().by_ref().collect::<Vec<_>>(), expected);
}
