//! The shapes that a search covers.

use super::coordinate::{Coordinate, is_finite, total};

/// What a [`Search`](super::Search) covers: a [`Ball`] or a [`Bounds`].
pub trait Area<S, const D: usize>: Covers<S, D> {}

/// Seals [`Area`].
pub trait Covers<S, const D: usize> {
    /// Whether it is too ill-formed to cover anything. If so, the other methods mean nothing.
    fn is_void(&self) -> bool;

    fn contains(&self, point: [S; D]) -> bool;

    /// Whether it may cover points at or below `split` on an axis, and whether points at or above.
    fn sides(&self, axis: usize, split: S) -> [bool; 2];
}

/// The area of a [`Search`](super::Search) that has a centre: a circle, or in three dimensions a sphere.
#[derive(Clone, Copy, Debug)]
pub struct Ball<S: Coordinate, const D: usize = 2> {
    pub(super) centre: [S; D],
    pub(super) squared_radius: S::Squared,
    void: bool,
}

impl<S: Coordinate, const D: usize> Ball<S, D> {
    #[inline]
    pub(super) fn new(centre: [S; D], radius: S) -> Self {
        let valid = is_finite(centre) && radius >= S::ZERO;
        Self { centre, squared_radius: radius.squared_gap(S::ZERO), void: !valid }
    }

    #[inline]
    pub(super) fn unlimited(centre: [S; D]) -> Self {
        Self { centre, squared_radius: S::UNLIMITED, void: !is_finite(centre) }
    }

    #[inline(always)]
    pub(super) fn squared_distance(&self, point: [S; D]) -> S::Squared {
        total::<S, D>(|axis| point[axis].squared_gap(self.centre[axis]))
    }
}

impl<S: Coordinate, const D: usize> Area<S, D> for Ball<S, D> {}

impl<S: Coordinate, const D: usize> Covers<S, D> for Ball<S, D> {
    #[inline]
    fn is_void(&self) -> bool {
        self.void
    }

    #[inline(always)]
    fn contains(&self, point: [S; D]) -> bool {
        self.squared_distance(point) <= self.squared_radius
    }

    #[inline(always)]
    fn sides(&self, axis: usize, split: S) -> [bool; 2] {
        let (crosses, below) = (split.squared_gap(self.centre[axis]) <= self.squared_radius, self.centre[axis] < split);
        [crosses | below, crosses | !below]
    }
}

/// The area of a [`Search`](super::Search) between two corners, with edges along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds<S, const D: usize = 2> {
    pub(super) min: [S; D],
    pub(super) max: [S; D],
}

impl<S: Coordinate, const D: usize> Bounds<S, D> {
    /// Every finite point.
    pub(super) const ALL: Self = Self { min: [S::MIN; D], max: [S::MAX; D] };

    /// The box between any two opposite corners.
    #[inline]
    pub(super) fn between(mut min: [S; D], mut max: [S; D]) -> Self {
        min.iter_mut()
            .zip(&mut max)
            .filter(|(min, max)| **min > **max)
            .for_each(|(min, max)| core::mem::swap(min, max));
        Self { min, max }
    }

    /// The parts below and above a plane, which belongs to both.
    pub(super) fn halves(self, axis: usize, split: S) -> [Self; 2] {
        let (mut below, mut above) = (self, self);
        (below.max[axis], above.min[axis]) = (split, split);
        [below, above]
    }
}

impl<S: Coordinate, const D: usize> Area<S, D> for Bounds<S, D> {}

impl<S: Coordinate, const D: usize> Covers<S, D> for Bounds<S, D> {
    #[inline]
    fn is_void(&self) -> bool {
        !self.contains(self.min)
    }

    #[inline(always)]
    fn contains(&self, point: [S; D]) -> bool {
        (0..D).fold(true, |inside, axis| inside & (self.min[axis] <= point[axis]) & (point[axis] <= self.max[axis]))
    }

    #[inline(always)]
    fn sides(&self, axis: usize, split: S) -> [bool; 2] {
        [self.min[axis] <= split, split <= self.max[axis]]
    }
}
