//! Ordered and spatial indices, against sorting and measuring every row.

use ferritas::OrderedIndex;
use ferritas::prelude::*;
use ferritas::spatial::SpatialIndex;

use super::dice::TEAMS;
use super::run::Run;
use crate::ledger::Label;
use crate::parts::{Cell, Id, Kind, Kit, Part, Small, Team, View};
use crate::selector::Selector;

/// Small enough for many to share a point or a distance.
const SIDE: u32 = 24;

fn point(number: u32) -> [u32; 2] {
    [number % SIDE, number / SIDE % SIDE]
}

/// Each index with the entities that it is over.
#[derive(Default)]
pub struct Places<C> {
    ordered: Vec<(Selector, OrderedIndex<C, Option<Label>>)>,
    of_small: Vec<(Selector, SpatialIndex<C, Small, u32>)>,
    /// A restore keeps these values, where it rewinds the others.
    of_view: Vec<(Selector, SpatialIndex<C, View, u32>)>,
}

impl<C: Kit> Run<C> {
    pub fn add_ordered_index(&mut self) {
        let selector = self.group().1;
        if self.places.ordered.len() < 2 {
            let index = OrderedIndex::new(&mut self.context, selector.matcher(), |keys| {
                let others = || keys.get().map(Team::number).or(keys.get().map(Cell::number));
                keys.get().map(Id::number).or_else(others).map(Label::new)
            });
            self.places.ordered.push((selector, index));
        }
    }

    pub fn add_spatial_indices(&mut self) {
        let selector = if self.places.of_small.is_empty() { Selector::default() } else { self.group().1 };
        if self.places.of_small.len() < 3 {
            let Self { context, places, .. } = self;
            places.of_small.push((selector, spatial_index(context, selector)));
            places.of_view.push((selector, spatial_index(context, selector)));
        }
    }

    /// Not after every step, so that a spatial index has many changes to catch up with.
    pub fn ask_places(&mut self) {
        let [from, to] = [TEAMS, 100].map(|end| self.dice.below(end as usize) as u32);
        for &(selector, index) in &self.places.ordered {
            let key =
                |entity| [Kind::Id, Kind::Team, Kind::Cell].into_iter().find_map(|it| self.model.get(entity, it).ok());
            let mut expected = self.model.members(selector);
            expected.sort_by_key(|&entity| (key(entity), entity));
            assert_eq!(index.range(&self.context, ..).collect::<Vec<_>>(), expected, "{selector:?}");
            expected.retain(|&entity| (Some(from)..Some(to)).contains(&key(entity)));
            let range = index.range(&self.context, Some(Label::new(from))..Some(Label::new(to)));
            assert!(range.rev().eq(expected.into_iter().rev()), "{selector:?}");
        }
        self.places.of_small.clone().into_iter().for_each(|(selector, index)| self.search(selector, index));
        self.places.of_view.clone().into_iter().for_each(|(selector, index)| self.search(selector, index));
    }

    fn search<T: Part>(&mut self, selector: Selector, index: SpatialIndex<C, T, u32>)
    where
        C: Has<T>,
    {
        let [x, y, radius, k] = [(); 4].map(|()| self.dice.below(SIDE as usize) as u32);
        let (group, narrowing) = self.group();
        let (context, model) = (&self.context, &self.model);
        let placed = |keep: &dyn Fn([u32; 2]) -> bool, narrowing: Selector| {
            let is_kept = |value: Option<u32>| value.map(point).is_some_and(keep);
            model.find(|values| {
                is_kept(values[T::KIND as usize]) && selector.matches(values) && narrowing.matches(values)
            })
        };
        let distance = |[px, py]: [u32; 2]| px.abs_diff(x).pow(2) + py.abs_diff(y).pow(2);

        let in_circle = placed(&|point| distance(point) <= radius * radius, Selector::default());
        assert_eq!(*index.within(context, [x, y], radius).entities(), in_circle, "{selector:?}");
        let in_box = placed(&|[px, py]| px >= x && py <= y, narrowing);
        assert_eq!(*index.in_box(context, [x, y], [SIDE, 0]).matching(group).entities(), in_box, "{selector:?}");

        let mut nearest = placed(&|_| true, narrowing);
        nearest.sort_by_key(|&entity| model.get(entity, T::KIND).ok().map(point).map(distance));
        let around = || index.around(context, [x, y]).matching(group);
        assert_eq!(around().nearest(), nearest.first().copied(), "{selector:?}");
        nearest.truncate(2 * k as usize);
        assert_eq!(*around().nearest_k(2 * k as usize), nearest, "{selector:?}");
    }
}

fn spatial_index<C: Kit + Has<T>, T: Part>(context: &mut Context<C>, selector: Selector) -> SpatialIndex<C, T, u32> {
    SpatialIndex::of_members(context, selector.matcher(), |part: &T| point(part.number()))
}
