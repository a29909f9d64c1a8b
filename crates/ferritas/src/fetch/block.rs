//! The loops over the slots of one block.

use super::term::Fetch;
use crate::schema::Schema;
use crate::schema::terms::Terms;
use crate::util::bits::{BLOCK, take_run};

/// Slots that are processed as straight code. Eight `f32` of any width of struct fill whole vectors,
/// so the optimiser needs no shuffles.
const LANES: usize = 8;

/// How many slots of a full block make one loop, with AVX2.
///
/// A long loop goes to the loop vectoriser, which unlike straight code copes with a branch on single numbers. On wider
/// values it mostly gives up at a branch, and leaves the loop rolled. A short one is unrolled, unless its body is large.
const fn avx2_lanes<C: Schema>(terms: &Terms) -> usize {
    let mut position = 0;
    while position < terms.len() {
        if C::COMPONENTS[terms.nth(position).0].layout.size() > size_of::<f32>() {
            return 2 * LANES;
        }
        position += 1;
    }
    BLOCK
}

/// A block whose runs of adjacent slots are shorter than this on average goes slot by slot.
const MIN_RUN: u32 = 6;

#[inline(always)]
pub(super) fn has_long_runs(mask: u64) -> bool {
    mask == u64::MAX || mask.count_ones() >= MIN_RUN * (mask & !(mask << 1)).count_ones()
}

/// Folds one block of a query that only reads, and so gains nothing from [`Fetch::fold_block`].
///
/// # Safety
///
/// As for [`Fetch::item`], with every slot in `mask`.
#[inline(always)]
pub(super) unsafe fn fold_read<'a, C: Schema, Q: Fetch<C>, B, F>(page: Q::Page, mask: u64, folded: B, f: &mut F) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    // SAFETY: promised by the caller.
    unsafe {
        if mask == u64::MAX {
            // In one piece, a sum adds its lanes up once a block.
            let (mut folded, mut offset) = (folded, 0);
            while offset < BLOCK {
                folded = f(folded, Q::item(&page, offset));
                offset += 1;
            }
            folded
        } else if has_long_runs(mask) {
            fold_dense::<false, C, Q, B, F>(page, mask, folded, f)
        } else {
            fold_sparse::<C, Q, B, F>(page, mask, folded, f)
        }
    }
}

/// Folds `$count` slots from `$offset` on. If they are few, the optimiser unrolls it.
macro_rules! fold_lanes {
    ($count:expr, $offset:ident, $page:ident, $folded:ident, $f:ident) => {{
        let mut lane = 0;
        while lane < $count {
            // SAFETY: the slots are within a run of the mask.
            $folded = $f($folded, unsafe { Q::item(&$page, $offset + lane) });
            lane += 1;
        }
        $offset += $count;
    }};
}

/// # Safety
///
/// As for [`Fetch::item`], with every slot in `mask`.
#[inline(always)]
pub(super) unsafe fn fold_dense<'a, const AVX2: bool, C: Schema, Q: Fetch<C>, B, F>(
    page: Q::Page,
    mut mask: u64,
    mut folded: B,
    f: &mut F,
) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    if mask == u64::MAX {
        let mut offset = 0;
        while offset < BLOCK {
            fold_lanes!(const { if AVX2 { avx2_lanes::<C>(&Q::TERMS) } else { LANES } }, offset, page, folded, f);
        }
        return folded;
    }
    while mask != 0 {
        let (mut offset, end) = take_run(&mut mask);
        while offset + LANES <= end {
            fold_lanes!(LANES, offset, page, folded, f);
        }
        if offset + LANES / 2 <= end {
            fold_lanes!(LANES / 2, offset, page, folded, f);
        }
        if offset + LANES / 4 <= end {
            fold_lanes!(LANES / 4, offset, page, folded, f);
        }
        if offset < end {
            // SAFETY: the slot is within a run of the mask.
            folded = f(folded, unsafe { Q::item(&page, offset) });
        }
    }
    folded
}

/// # Safety
///
/// As for [`Fetch::item`], with every slot in `mask`.
#[inline(always)]
pub(super) unsafe fn fold_sparse<'a, C: Schema, Q: Fetch<C>, B, F>(
    page: Q::Page,
    mut mask: u64,
    mut folded: B,
    f: &mut F,
) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    while mask != 0 {
        // SAFETY: the slot is in the mask.
        folded = f(folded, unsafe { Q::item(&page, mask.trailing_zeros() as usize) });
        mask &= mask - 1;
    }
    folded
}
