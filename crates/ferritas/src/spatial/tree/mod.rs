//! A k-d tree of moving points, each known by its slot.
//!
//! It splits where the points are, so it needs no cell size, and crowds and far-off points do it no harm. A point that
//! stays in the region of its leaf is overwritten in place. Any other is taken out, and put back by `settle`.
//!
//! The tree's shape depends on its history, so callers must put what it finds in an order of their own. Its depth is
//! logarithmic, which bounds the recursion here.

mod pool;
mod rebuild;
mod search;
#[cfg(test)]
mod tests;

use self::pool::Pool;
use super::area::{Bounds, Covers};
use super::coordinate::{Coordinate, is_finite};
use crate::util::prelude::*;

/// The points that a leaf has room for.
const CAPACITY: usize = 32;
/// A leaf with fewer is dissolved, which bounds the memory for each point.
const MIN_POINTS: usize = CAPACITY / 4;

/// A branch or a leaf, by its position among those.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);

impl Node {
    const LEAF: u32 = 1 << 31;

    fn of_leaf(leaf: usize) -> Self {
        Self(leaf as u32 | Self::LEAF)
    }

    #[inline(always)]
    fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    #[inline(always)]
    fn position(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

#[derive(Clone, Copy)]
struct Branch<S> {
    axis: u32,
    split: S,
    /// With the points at or below the split, and those at or above. Equal points can thus fill any number of leaves.
    children: [Node; 2],
}

#[derive(Clone, Copy)]
struct Leaf<S, const D: usize> {
    len: usize,
    points: [[S; D]; CAPACITY],
    slots: [u32; CAPACITY],
}

#[derive(Clone, Copy)]
struct Entry<S, const D: usize> {
    point: [S; D],
    slot: u32,
}

/// Where a slot's point is: its leaf times `CAPACITY`, plus its offset there.
type Place = u32;
const NOWHERE: Place = Place::MAX;

pub(super) struct Tree<S, const D: usize> {
    root: Node,
    branches: Pool<Branch<S>>,
    leaves: Pool<Leaf<S, D>>,
    /// For each branch and each leaf, the branch above it. The root's means nothing.
    branch_parents: Vec<Node>,
    leaf_parents: Vec<Node>,
    /// For each leaf, a box in which its points may move freely.
    regions: Vec<Bounds<S, D>>,
    /// For each slot.
    places: Vec<Place>,
    /// The number of points in leaves.
    len: usize,
    /// Points that wait for `settle`.
    pending: Vec<Entry<S, D>>,
    /// Leaves that may have too few points.
    thinned: Vec<u32>,
    /// The points of the subtree that is being rebuilt.
    scratch: Vec<Entry<S, D>>,
}

impl<S: Coordinate, const D: usize> Tree<S, D> {
    pub(super) fn new() -> Self {
        let mut tree = Self {
            root: Node::of_leaf(0),
            branches: Pool::new(),
            leaves: Pool::new(),
            branch_parents: Vec::new(),
            leaf_parents: Vec::new(),
            regions: Vec::new(),
            places: Vec::new(),
            len: 0,
            pending: Vec::new(),
            thinned: Vec::new(),
            scratch: Vec::new(),
        };
        tree.rebuild_all();
        tree
    }

    /// Gives a slot its point, or none if that is not finite. At most one `set` or `remove` a slot, then `settle`.
    #[inline(always)]
    pub(super) fn set(&mut self, slot: usize, point: [S; D]) {
        let place = self.places.get(slot).map_or(NOWHERE, |&place| place) as usize;
        match self.regions.get(place / CAPACITY) {
            Some(region) if region.contains(point) => self.leaves[place / CAPACITY].points[place % CAPACITY] = point,
            _ => self.displace(slot, point),
        }
    }

    fn displace(&mut self, slot: usize, point: [S; D]) {
        self.remove(slot);
        if is_finite(point) {
            if slot >= self.places.len() {
                self.places.resize(slot + 1, NOWHERE);
            }
            self.pending.push(Entry { point, slot: slot as u32 });
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: usize) {
        let Some(&place) = self.places.get(slot).filter(|&&place| place != NOWHERE) else { return };
        let (leaf, offset) = (&mut self.leaves[place as usize / CAPACITY], place as usize % CAPACITY);
        leaf.len -= 1;
        (leaf.points[offset], leaf.slots[offset]) = (leaf.points[leaf.len], leaf.slots[leaf.len]);
        self.places[leaf.slots[offset] as usize] = place;
        self.places[slot] = NOWHERE;
        self.len -= 1;
        if leaf.len == MIN_POINTS - 1 {
            self.thinned.push(place / CAPACITY as u32);
        }
    }

    /// Makes the tree ready to be searched.
    pub(super) fn settle(&mut self) {
        if self.pending.len() > self.len {
            return self.rebuild_all();
        }
        self.insert_pending();
        while let Some(leaf) = self.thinned.pop() {
            self.dissolve_if_thin(leaf as usize);
            self.insert_pending();
        }
    }

    fn insert_pending(&mut self) {
        while let Some(entry) = self.pending.pop() {
            let mut node = self.root;
            while !node.is_leaf() {
                let branch = &self.branches[node.position()];
                node = branch.children[usize::from(entry.point[branch.axis as usize] >= branch.split)];
            }
            self.len += 1;
            if self.leaves[node.position()].len == CAPACITY {
                self.split(node, entry);
            } else {
                self.push(node.position(), entry);
                // A leaf learns only here that it has gained the space of a dissolved one.
                if !self.regions[node.position()].contains(entry.point) {
                    self.regions[node.position()] = self.region_of(node);
                }
            }
        }
    }

    #[inline]
    fn push(&mut self, position: usize, Entry { point, slot }: Entry<S, D>) {
        let leaf = &mut self.leaves[position];
        (leaf.points[leaf.len], leaf.slots[leaf.len]) = (point, slot);
        self.places[slot as usize] = (position * CAPACITY + leaf.len) as Place;
        leaf.len += 1;
    }
}
