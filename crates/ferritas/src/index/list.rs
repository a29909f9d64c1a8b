//! A few numbers in ascending order, in one cache line.

use core::array;

/// Fills a list up. No number is greater, so a list can be compared as signed, which SSE2 does in one instruction.
const PADDING: u32 = i32::MAX as u32;
/// In the last place: the numbers are elsewhere, and the first place says where.
const SPILLED: u32 = u32::MAX;
const LAST: usize = List::CAPACITY - 1;

/// It changes as a whole, with no branch that would have to wait for its cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct List([u32; List::CAPACITY]);

impl List {
    pub(super) const CAPACITY: usize = 16;
    pub(super) const EMPTY: Self = Self([PADDING; Self::CAPACITY]);

    /// `numbers` ascend, and fit.
    pub(super) fn of(mut numbers: impl Iterator<Item = u32>) -> Self {
        Self(array::from_fn(|_| numbers.next().unwrap_or(PADDING)))
    }

    /// Stands for more numbers than fit, which are at `position` of another table.
    pub(super) fn spilled_to(position: usize) -> Self {
        let mut list = [SPILLED; Self::CAPACITY];
        list[0] = position as u32;
        Self(list)
    }

    #[inline(always)]
    pub(super) fn spill(&self) -> Option<usize> {
        (self.0[LAST] == SPILLED).then_some(self.0[0] as usize)
    }

    /// It has not spilled.
    #[inline(always)]
    pub(super) fn numbers(&self) -> &[u32] {
        &self.0[..self.0.iter().map(|&number| u32::from(number != PADDING)).sum::<u32>() as usize]
    }

    /// True also if it has spilled.
    #[inline(always)]
    pub(super) fn has_several(&self) -> bool {
        self.0[1] != PADDING
    }

    #[inline(always)]
    pub(super) fn has_room(&self) -> bool {
        self.0[LAST] == PADDING
    }

    /// It has room for `number`, and lacks it.
    #[inline(always)]
    pub(super) fn insert(&mut self, number: u32) {
        let list = &mut self.0;
        let before: [u32; Self::CAPACITY] = array::from_fn(|at| if at == 0 { 0 } else { list[at - 1] });
        for at in 0..Self::CAPACITY {
            list[at] = (list[at] as i32).min((before[at] as i32).max(number as i32)) as u32;
        }
    }

    /// It has not spilled, and has `number`.
    #[inline(always)]
    pub(super) fn remove(&mut self, number: u32) {
        let list = &mut self.0;
        let after: [u32; Self::CAPACITY] = array::from_fn(|at| if at == LAST { PADDING } else { list[at + 1] });
        for at in 0..Self::CAPACITY {
            list[at] = if (list[at] as i32) < number as i32 { list[at] } else { after[at] };
        }
    }
}
