//! What entities are placed by.

use super::info::ComponentInfo;

/// Stands for a set of simulated components: the sum of the hashes of their names.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ShapeKey {
    pub(crate) all: u64,
    /// Without the flags. Entities that agree in it fill the same pages.
    pub(crate) values: u64,
}

impl ShapeKey {
    pub(crate) const EMPTY: Self = Self { all: 0, values: 0 };

    #[inline(always)]
    pub(crate) const fn of(info: &ComponentInfo) -> Self {
        Self { all: info.shape, values: if info.size() == 0 { 0 } else { info.shape } }
    }

    /// That of both sets, which have no component in common.
    #[inline(always)]
    pub(crate) const fn with(self, other: Self) -> Self {
        Self { all: self.all.wrapping_add(other.all), values: self.values.wrapping_add(other.values) }
    }

    /// That of this set less `other`, which it contains.
    #[inline(always)]
    pub(crate) const fn without(self, other: Self) -> Self {
        Self { all: self.all.wrapping_sub(other.all), values: self.values.wrapping_sub(other.values) }
    }
}
