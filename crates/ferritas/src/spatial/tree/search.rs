//! Finding points in the tree.

use core::ops::ControlFlow;

use super::{Branch, CAPACITY, Leaf, Node, Tree};
use crate::spatial::area::{Ball, Covers};
use crate::spatial::coordinate::{Coordinate, total};
use crate::util::bits::ones;

/// Above the height of any tree whose places fit in 32 bits.
const MAX_HEIGHT: usize = 48;

/// SSE2 cannot shift each lane by its own amount.
const BITS: [u32; CAPACITY] = {
    let (mut bits, mut offset) = ([0; CAPACITY], 0);
    while offset < CAPACITY {
        bits[offset] = 1 << offset;
        offset += 1;
    }
    bits
};

impl<S: Coordinate, const D: usize> Leaf<S, D> {
    /// A bit for each point in `area`. It tests unused ones too, which makes it vector code without branches.
    #[inline(never)]
    fn mask_of(&self, area: &impl Covers<S, D>) -> u64 {
        let mut mask = 0;
        for (&point, bit) in self.points.iter().zip(&BITS) {
            mask |= bit & u32::from(area.contains(point)).wrapping_neg();
        }
        u64::from(mask) & ((1 << self.len) - 1)
    }
}

impl<S: Coordinate, const D: usize> Tree<S, D> {
    /// Visits the slots whose points are in `area`.
    #[inline]
    pub(in crate::spatial) fn each_in(
        &self,
        area: &impl Covers<S, D>,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // The lower sides that are yet to be searched. The root stands for one, at first.
        let (mut skipped, mut waiting) = ([self.root; MAX_HEIGHT], usize::from(!area.is_void()));
        while waiting > 0 {
            // Leaves are tested a few at a time, so that their cache misses overlap.
            let (mut leaves, mut count) = ([(0, 0); 8], 0);
            while waiting > 0 && count < leaves.len() {
                waiting -= 1;
                let mut node = skipped[waiting];
                while !node.is_leaf() {
                    let Branch { axis, split, children } = &self.branches[node.position()];
                    let [below, above] = area.sides(*axis as usize, *split);
                    skipped[waiting] = children[0];
                    waiting += usize::from(below & above);
                    node = core::hint::select_unpredictable(above, children[1], children[0]);
                }
                leaves[count].0 = node.position();
                count += 1;
            }
            leaves[..count].iter_mut().for_each(|(leaf, mask)| *mask = self.leaves[*leaf].mask_of(area));
            for &(leaf, mask) in &leaves[..count] {
                let slots = &self.leaves[leaf].slots;
                ones(0, mask).try_for_each(|offset| visit(slots[offset % CAPACITY] as usize))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits the slots whose points are in `ball`, roughly the nearest first, with their squared distances.
    ///
    /// `visit` may return a smaller squared radius. Points at just that distance are still visited.
    #[inline]
    pub(in crate::spatial) fn each_closing_in(
        &self,
        mut ball: Ball<S, D>,
        mut visit: impl FnMut(usize, S::Squared) -> Option<S::Squared>,
    ) {
        if !ball.is_void() {
            self.close_in(self.root, [S::ZERO.squared_gap(S::ZERO); D], &mut ball, &mut visit);
        }
    }

    /// `gaps` are the squared gaps on each axis between the centre and the region of `node`.
    fn close_in(
        &self,
        mut node: Node,
        mut gaps: [S::Squared; D],
        ball: &mut Ball<S, D>,
        visit: &mut impl FnMut(usize, S::Squared) -> Option<S::Squared>,
    ) {
        while !node.is_leaf() {
            let Branch { axis, split, children } = &self.branches[node.position()];
            let centre = ball.centre[*axis as usize];
            let near = usize::from(centre >= *split);
            self.close_in(children[near], gaps, ball, visit);
            gaps[*axis as usize] = split.squared_gap(centre);
            if total::<S, D>(|axis| gaps[axis]) > ball.squared_radius {
                return;
            }
            node = children[1 - near];
        }
        let leaf = &self.leaves[node.position()];
        for (&point, &slot) in leaf.points.iter().zip(&leaf.slots[..leaf.len]) {
            let distance = ball.squared_distance(point);
            if distance <= ball.squared_radius {
                ball.squared_radius = visit(slot as usize, distance).unwrap_or(ball.squared_radius);
            }
        }
    }
}
