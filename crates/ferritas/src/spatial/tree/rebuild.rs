//! Changing the shape of the tree: splitting full leaves, dissolving thin ones, and keeping it shallow.

use core::cmp::Ordering;
use core::mem;

use super::{Branch, CAPACITY, Entry, Leaf, MIN_POINTS, NOWHERE, Node, Tree};
use crate::spatial::area::Bounds;
use crate::spatial::coordinate::Coordinate;

/// The most points that a new leaf gets, so that it has room for some to wander in.
const FILL: usize = CAPACITY * 7 / 8;

/// How high a subtree with this many leaves may be.
pub(super) fn max_height(leaves: usize) -> usize {
    leaves.ilog2() as usize * 3 / 2 + 2
}

impl<S: Coordinate, const D: usize> Tree<S, D> {
    pub(super) fn rebuild_all(&mut self) {
        if self.leaves.used() > 0 {
            self.gather(self.root);
        }
        self.scratch.append(&mut self.pending);
        self.len = self.scratch.len();
        // In a cleared pool, neighbours in space become neighbours in memory.
        self.branches.clear();
        self.leaves.clear();
        self.thinned.clear();
        self.root = self.build_from_scratch(Bounds::ALL);
    }

    /// Makes room for `entry`, which belongs in the full `leaf`.
    ///
    /// If that makes the tree too high, it rebuilds the lowest subtree that is too high itself, as a scapegoat tree does.
    #[cold]
    pub(super) fn split(&mut self, leaf: Node, entry: Entry<S, D>) {
        let mut top = leaf;
        let depth = core::iter::successors(Some(leaf), |&node| self.parent(node)).count();
        if depth > max_height(self.leaves.used() + 1) {
            let (mut height, mut leaves) = (1, 2);
            while let Some(parent) = self.parent(top).filter(|_| height <= max_height(leaves)) {
                leaves += self.count_leaves(self.sibling(parent, top));
                (top, height) = (parent, height + 1);
            }
        }
        let (link, region) = (self.link_to(top), self.region_of(top));
        self.scratch.push(entry);
        self.gather(top);
        let rebuilt = self.build_from_scratch(region);
        self.attach(link, rebuilt);
    }

    /// Leaves the points of a thin leaf pending, and gives its space to its sibling.
    pub(super) fn dissolve_if_thin(&mut self, position: usize) {
        let leaf = Node::of_leaf(position);
        let Some(parent) = self.parent(leaf).filter(|_| self.leaves[position].len < MIN_POINTS) else { return };
        self.gather(leaf);
        self.len -= self.scratch.len();
        self.pending.append(&mut self.scratch);
        self.attach(self.link_to(parent), self.sibling(parent, leaf));
        self.branches.release(parent.position());
    }

    /// Takes a subtree apart, and adds its points to `scratch`.
    fn gather(&mut self, node: Node) {
        if node.is_leaf() {
            let Leaf { len, points, slots } = &mut self.leaves[node.position()];
            self.scratch.extend(points.iter().zip(&slots[..*len]).map(|(&point, &slot)| Entry { point, slot }));
            // It may be listed as thinned, and must not be dissolved while it is free.
            *len = CAPACITY;
            self.leaves.release(node.position());
        } else {
            self.branches[node.position()].children.into_iter().for_each(|child| self.gather(child));
            self.branches.release(node.position());
        }
    }

    fn build_from_scratch(&mut self, region: Bounds<S, D>) -> Node {
        let mut entries = mem::take(&mut self.scratch);
        let node = self.build(&mut entries, region);
        entries.clear();
        self.scratch = entries;
        node
    }

    fn build(&mut self, entries: &mut [Entry<S, D>], region: Bounds<S, D>) -> Node {
        if entries.len() <= FILL {
            let position =
                self.leaves.insert(Leaf { len: 0, points: [[S::ZERO; D]; CAPACITY], slots: [NOWHERE; CAPACITY] });
            if position == self.regions.len() {
                self.regions.push(region);
                self.leaf_parents.push(self.root);
            }
            self.regions[position] = region;
            entries.iter().for_each(|&entry| self.push(position, entry));
            return Node::of_leaf(position);
        }
        // In proportion to the leaves on each side, so that all come out equally full.
        let (axis, leaves) = (widest_axis(entries), entries.len().div_ceil(FILL));
        let middle = (entries.len() as u64 * (leaves / 2) as u64 / leaves as u64) as usize;
        let order =
            |a: &Entry<S, D>, b: &Entry<S, D>| a.point[axis].partial_cmp(&b.point[axis]).unwrap_or(Ordering::Equal);
        let split = entries.select_nth_unstable_by(middle, order).1.point[axis];
        let node = Node(self.branches.insert(Branch { axis: axis as u32, split, children: [self.root; 2] }) as u32);
        if node.position() == self.branch_parents.len() {
            self.branch_parents.push(self.root);
        }
        let halves: [_; 2] = entries.split_at_mut(middle).into();
        for (side, (half, region)) in halves.into_iter().zip(region.halves(axis, split)).enumerate() {
            let child = self.build(half, region);
            self.attach(Some((node, side)), child);
        }
        node
    }

    fn parent(&self, node: Node) -> Option<Node> {
        let parents = if node.is_leaf() { &self.leaf_parents } else { &self.branch_parents };
        (node != self.root).then(|| parents[node.position()])
    }

    fn sibling(&self, parent: Node, child: Node) -> Node {
        let [below, above] = self.branches[parent.position()].children;
        if child == below { above } else { below }
    }

    /// The branch that a node hangs on, and on which side. `None` for the root.
    fn link_to(&self, node: Node) -> Option<(Node, usize)> {
        self.parent(node).map(|parent| (parent, usize::from(self.branches[parent.position()].children[1] == node)))
    }

    fn attach(&mut self, link: Option<(Node, usize)>, node: Node) {
        let Some((parent, side)) = link else {
            self.root = node;
            return;
        };
        self.branches[parent.position()].children[side] = node;
        let parents = if node.is_leaf() { &mut self.leaf_parents } else { &mut self.branch_parents };
        parents[node.position()] = parent;
    }

    pub(super) fn region_of(&self, node: Node) -> Bounds<S, D> {
        self.link_to(node).map_or(Bounds::ALL, |(parent, side)| {
            let Branch { axis, split, .. } = self.branches[parent.position()];
            self.region_of(parent).halves(axis as usize, split)[side]
        })
    }

    fn count_leaves(&self, node: Node) -> usize {
        if node.is_leaf() {
            return 1;
        }
        self.branches[node.position()].children.into_iter().map(|child| self.count_leaves(child)).sum()
    }
}

/// The axis along which the points are spread the most.
fn widest_axis<S: Coordinate, const D: usize>(entries: &[Entry<S, D>]) -> usize {
    let (mut min, mut max) = (entries[0].point, entries[0].point);
    for Entry { point, .. } in entries {
        for axis in 0..D {
            min[axis] = if point[axis] < min[axis] { point[axis] } else { min[axis] };
            max[axis] = if point[axis] > max[axis] { point[axis] } else { max[axis] };
        }
    }
    (0..D).max_by_key(|&axis| S::rank(max[axis].squared_gap(min[axis]))).unwrap_or(0)
}
