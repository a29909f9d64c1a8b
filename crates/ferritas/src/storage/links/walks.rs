//! Following a relation over any number of links.

use alloc::collections::VecDeque;

use smallvec::SmallVec;

use super::Graph;
use crate::schema::RawEntity;
use crate::schema::links::END;
use crate::util::prelude::*;

/// The entities that a walk has reached. In a forest it need not remember them.
struct Reached {
    start: u32,
    others: Option<HashSet<u32>>,
}

impl Reached {
    fn new(graph: Graph<'_>, start: RawEntity) -> Self {
        Self { start: start.number, others: (!graph.is_forest).then(HashSet::default) }
    }

    #[inline]
    fn is_new(&mut self, number: u32) -> bool {
        self.others.as_mut().is_none_or(|others| number != self.start && others.insert(number))
    }
}

impl<'a> Graph<'a> {
    /// The targets of `start`, then theirs, and so on: each once, and never `start`.
    pub(crate) fn ancestors(self, start: RawEntity) -> impl Iterator<Item = RawEntity> + use<'a> {
        let mut links = self.slots.find(start).map_or(&[][..], |slot| self.links(slot)).iter();
        let (mut reached, mut later) = (Reached::new(self, start), VecDeque::new());
        core::iter::from_fn(move || {
            loop {
                let Some(link) = links.next() else {
                    links = later.pop_front()?;
                    continue;
                };
                if reached.is_new(link.target) {
                    let above = self.links(self.slots.linked(link.target)).iter();
                    if links.len() == 0 && later.is_empty() {
                        links = above;
                    } else {
                        later.push_back(above);
                    }
                    return Some(self.entity(link.target));
                }
            }
        })
    }

    /// Each source of `start`, followed by its own descendants: each once, and never `start`.
    pub(crate) fn descendants(self, start: RawEntity) -> impl Iterator<Item = RawEntity> + use<'a> {
        let mut reached = Reached::new(self, start);
        // For each list that is not finished: its next source, and its target.
        let mut open = SmallVec::<[(u32, u32); 16]>::new();
        open.extend(self.slots.find(start).map(|slot| (self.list(slot).first, start.number)));
        core::iter::from_fn(move || {
            loop {
                let (source, target) = open.pop()?;
                if source == END {
                    continue;
                }
                let next = self.listed(source, target).next;
                if next != END {
                    open.push((next, target));
                }
                if reached.is_new(source) {
                    open.push((self.list(self.slots.linked(source)).first, source));
                    return Some(self.entity(source));
                }
            }
        })
    }

    /// Whether a link from `source` to `target` would close a cycle.
    ///
    /// It searches from both ends in step, so joining two hierarchies costs what the smaller side does.
    #[inline]
    pub(crate) fn would_close_cycle(self, source: RawEntity, target: RawEntity) -> bool {
        let is_leaf = || self.list(self.slots.slot_of(source)).len == 0;
        source == target || !is_leaf() && self.leads_to(target, source)
    }

    /// An entity that is its own ancestor, if there is one. It takes time in proportion to the links.
    #[cfg(feature = "persist")]
    pub(crate) fn find_cycle(self) -> Option<RawEntity> {
        // Peels off those that have no sources left. Each one that remains has a source that remains.
        let mut remaining: HashMap<_, _> = self.targets().map(|slot| (slot, self.list(slot).len)).collect();
        let mut leaves: Vec<_> = self.links.slots().filter(|slot| !remaining.contains_key(slot)).collect();
        while let Some(leaf) = leaves.pop() {
            for target in self.links(leaf).iter().map(|link| self.slots.linked(link.target)) {
                let sources = remaining.get_mut(&target).expect("a link's target has a list");
                *sources -= 1;
                leaves.extend((*sources == 0).then_some(target));
            }
        }
        let remains = |entity: &RawEntity| remaining.get(&self.slots.slot_of(*entity)).is_some_and(|&left| left > 0);
        let first = self.targets().map(|slot| self.slots.entity(slot)).find(remains);
        let mut passed = HashSet::default();
        core::iter::successors(first, |&entity| self.sources(entity).find(remains))
            .find(|&entity| !passed.insert(entity))
    }

    fn leads_to(self, from: RawEntity, to: RawEntity) -> bool {
        self.ancestors(from).zip(self.descendants(to)).any(|(above, below)| above == to || below == from)
    }
}
