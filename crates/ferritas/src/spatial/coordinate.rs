//! The numbers that points are made of.

use core::fmt::Debug;

/// A number that a [`SpatialIndex`](super::SpatialIndex) can place entities by: `f32`, `f64`, or an integer of 8 to
/// 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a coordinate of a spatial index",
    note = "use `f32`, `f64` or an integer of 8 to 64 bits; for a fixed-point number, its raw integer"
)]
pub trait Coordinate: Measure {}

/// Seals [`Coordinate`].
///
/// A search skips what lies beyond a plane that is too far away. That finds exactly what testing every point would,
/// rounding included, because a squared gap never shrinks as the gap grows, nor a sum as a term does.
pub trait Measure: Copy + PartialOrd + Debug + Send + Sync + 'static {
    /// A squared distance.
    type Squared: Copy + PartialOrd + Debug + Send + Sync;

    const ZERO: Self;
    const MIN: Self;
    const MAX: Self;
    /// No squared distance is greater.
    const UNLIMITED: Self::Squared;

    fn is_finite(self) -> bool;

    fn squared_gap(self, other: Self) -> Self::Squared;

    fn sum(left: Self::Squared, right: Self::Squared) -> Self::Squared;

    /// A number that sorts as `squared` does.
    fn rank(squared: Self::Squared) -> u128;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Coordinate for $integer {}

        impl Measure for $integer {
            type Squared = u128;

            const ZERO: Self = 0;
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;
            const UNLIMITED: u128 = u128::MAX;

            #[inline(always)]
            fn is_finite(self) -> bool {
                true
            }

            #[inline(always)]
            fn squared_gap(self, other: Self) -> u128 {
                let gap = u128::from(self.abs_diff(other));
                gap * gap
            }

            #[inline(always)]
            fn sum(left: u128, right: u128) -> u128 {
                left.saturating_add(right)
            }

            #[inline(always)]
            fn rank(squared: u128) -> u128 {
                squared
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 u8 u16 u32 u64);

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Coordinate for $float {}

        impl Measure for $float {
            type Squared = Self;

            const ZERO: Self = 0.0;
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;
            const UNLIMITED: Self = Self::INFINITY;

            #[inline(always)]
            fn is_finite(self) -> bool {
                self.is_finite()
            }

            #[inline(always)]
            fn squared_gap(self, other: Self) -> Self {
                (self - other) * (self - other)
            }

            #[inline(always)]
            fn sum(left: Self, right: Self) -> Self {
                left + right
            }

            #[inline(always)]
            fn rank(squared: Self) -> u128 {
                squared.to_bits().into()
            }
        }
    )*};
}
floats!(f32 f64);

#[inline(always)]
pub(super) fn is_finite<S: Measure, const D: usize>(point: [S; D]) -> bool {
    point.iter().all(|coordinate| coordinate.is_finite())
}

/// The sum of one squared gap for each axis, always in the same order.
#[inline(always)]
pub(super) fn total<S: Measure, const D: usize>(gap: impl Fn(usize) -> S::Squared) -> S::Squared {
    (1..D).fold(gap(0), |total, axis| S::sum(total, gap(axis)))
}
