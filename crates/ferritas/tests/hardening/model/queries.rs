//! The operations that write in place. Each adds one to what it writes.

use ferritas::prelude::*;

use super::naive::{Model, Outcome};
use super::run::{Run, same};
use super::watchers::Change;
use crate::parts::*;
use crate::selector::Selector;

fn bump(part: &mut impl Part) {
    part.write(part.number() + 1);
}

fn bump_if_even(mut part: Tracked<'_, impl Part>) {
    if part.number().is_multiple_of(2) {
        bump(&mut *part);
    }
}

/// Runs a query in a random one of the ways to iterate. Gives its outcome, and how many items it took at most.
macro_rules! iterate {
    ($dice:expr, $query:expr, $each:expr) => {{
        let (mut query, some, mut limit) = ($query, $dice.below(150), usize::MAX);
        match $dice.below(5) {
            0 => query.for_each($each),
            #[cfg(feature = "parallel")]
            1 => query.par_for_each($each),
            2 => {
                limit = some;
                query.iter().take(some).for_each($each);
            }
            3 => {
                let mut items = query.iter();
                items.by_ref().take(some).for_each($each);
                items.for_each($each);
            }
            _ => (&mut query).into_iter().by_ref().for_each($each),
        }
        (query.try_finish(), limit)
    }};
}

impl<C: Kit> Model<C> {
    fn bump(&mut self, entity: Entity<C>, kind: Kind, tracked: bool) {
        if let Ok(number) = self.get(entity, kind)
            && (!tracked || number.is_multiple_of(2))
        {
            self.change(entity, kind, Some(number + 1), Change::InPlace);
        }
    }

    /// A collector copies each value that may be written, beforehand.
    fn lend(&mut self, entities: &[Entity<C>], kind: Kind) {
        for &entity in entities {
            if let Ok(number) = self.get(entity, kind) {
                self.watchers.keep(entity, kind, Some(number), false);
            }
        }
    }

    /// `written` has each part with whether it is tracked.
    fn query(&mut self, members: &[Entity<C>], limit: usize, written: &[(Kind, bool)]) -> Outcome {
        for &(kind, tracked) in written {
            self.lend(members, kind);
            members.iter().take(limit).for_each(|&entity| self.bump(entity, kind, tracked));
        }
        self.call(|_| Ok(()))
    }
}

impl<C: Kit> Run<C> {
    pub fn write_one_column(&mut self) {
        let members = self.model.members(Selector::all(Kind::Small.bit()));
        let (actual, limit) = iterate!(self.dice, self.context.query::<&mut Small>(), bump);
        same(actual, self.model.query(&members, limit, &[(Kind::Small, false)]));
    }

    pub fn write_a_group(&mut self) {
        let (group, selector) = self.group();
        let members = self.model.members(Selector { all: selector.all | Kind::Large.bit(), ..selector });
        let query = self.context.query_in::<(&mut Large, Option<&mut Heap>)>(group);
        let (actual, limit) = iterate!(self.dice, query, |(large, heap)| {
            bump(large);
            heap.map(bump);
        });
        same(actual, self.model.query(&members, limit, &[(Kind::Large, false), (Kind::Heap, false)]));
    }

    pub fn write_tracked(&mut self) {
        let members = self.model.members(Selector {
            all: Kind::Heap.bit() | Kind::Small.bit(),
            any: 0,
            none: Kind::Marked.bit(),
        });
        let query = self.context.query::<(Tracked<Heap>, Option<Tracked<Bulky>>)>().with::<Small>().without::<Marked>();
        let (actual, limit) = iterate!(self.dice, query, |(heap, bulky)| {
            bump_if_even(heap);
            bulky.map(bump_if_even);
        });
        same(actual, self.model.query(&members, limit, &[(Kind::Heap, true), (Kind::Bulky, true)]));
    }

    pub fn forget_a_query(&mut self) {
        let members = self.model.members(Selector::all(Kind::Small.bit()));
        let mut query = self.context.query::<&mut Small>();
        query.for_each(bump);
        std::mem::forget(query);
        let caught_up = self.context.try_group(Matcher::all_of::<Heap>());
        same(caught_up.map(drop), self.model.query(&members, usize::MAX, &[(Kind::Small, false)]));
    }

    pub fn modify_each(&mut self) {
        let entities: Vec<_> = (0..self.dice.pick(&[3, 70])).map(|_| self.entity()).collect();
        let actual = self.context.try_modify_each::<(&mut Small, Option<&mut Heap>)>(&entities, |(small, heap)| {
            bump(small);
            heap.map(bump);
        });
        let expected = self.model.call(|model| {
            for entity in entities {
                if model.get(entity, Kind::Small).is_ok() {
                    model.lend(&[entity], Kind::Heap);
                    model.bump(entity, Kind::Small, false);
                    model.bump(entity, Kind::Heap, false);
                }
            }
            Ok(())
        });
        same(actual, expected);
    }

    pub fn modify_many(&mut self) {
        let entities = [self.entity(), self.entity()];
        let actual = self.context.try_modify_many::<(&mut Small, Option<Tracked<Heap>>), 2, _>(entities, |items| {
            for (small, heap) in items {
                bump(small);
                heap.map(bump_if_even);
            }
        });
        let expected = self.model.call(|model| {
            model.borrow_pair(entities, Kind::Small)?;
            model.lend(&entities, Kind::Heap);
            for entity in entities {
                model.bump(entity, Kind::Small, false);
                model.bump(entity, Kind::Heap, true);
            }
            Ok(())
        });
        same(actual, expected);
    }
}
