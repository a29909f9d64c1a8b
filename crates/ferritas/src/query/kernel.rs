//! The loops behind `for_each` and `fold`, compiled twice: portably, and for AVX2.
//!
//! Both give the same results: Rust never reorders or fuses floating-point operations.

use super::fetch::Fetch;
use super::scan::Scan;
use crate::bits::{BLOCK, take_run};
use crate::storage::Schema;

/// Slots that are processed as straight code. Eight `f32` of any width of struct fill whole vectors,
/// so the optimiser needs no shuffles.
const LANES: usize = 8;

/// A block with more runs than this goes slot by slot.
const MAX_RUNS: u32 = 3;

/// # Safety
///
/// As for [`Fetch::item`], with every slot that `scan` has yet to find.
#[inline(always)]
pub(super) unsafe fn fold<'a, C: Schema, Q: Fetch<C>, B, F>(scan: Scan<'a, C, Q>, initial: B, f: F) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    #[cfg(target_arch = "x86_64")]
    if scan.storage.avx2() {
        // SAFETY: the storage says so only if the processor has these features.
        return unsafe { fold_avx2(scan, initial, f) };
    }
    // SAFETY: promised by the caller.
    unsafe { fold_portable(scan, initial, f) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
unsafe fn fold_avx2<'a, C: Schema, Q: Fetch<C>, B, F>(scan: Scan<'a, C, Q>, initial: B, f: F) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    // SAFETY: promised by the caller of `fold`.
    unsafe { fold_blocks(scan, initial, f) }
}

unsafe fn fold_portable<'a, C: Schema, Q: Fetch<C>, B, F>(scan: Scan<'a, C, Q>, initial: B, f: F) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    // SAFETY: promised by the caller of `fold`.
    unsafe { fold_blocks(scan, initial, f) }
}

#[inline(always)]
unsafe fn fold_blocks<'a, C: Schema, Q: Fetch<C>, B, F>(mut scan: Scan<'a, C, Q>, mut folded: B, mut f: F) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    while let Some((block, mask)) = scan.next() {
        // SAFETY: the scan found this mask, and visits each block once.
        folded = unsafe {
            let page = Q::page(&scan.state, block);
            if mask == u64::MAX || (mask & !(mask << 1)).count_ones() <= MAX_RUNS {
                Q::fold_block(page, mask, folded, &mut f)
            } else {
                fold_sparse::<C, Q, B, F>(page, mask, folded, &mut f)
            }
        };
    }
    folded
}

/// # Safety
///
/// As for [`Fetch::item`], with every slot in `mask`.
#[inline(always)]
pub(super) unsafe fn fold_dense<'a, C: Schema, Q: Fetch<C>, B, F>(
    page: Q::Page,
    mut mask: u64,
    mut folded: B,
    f: &mut F,
) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    if mask == u64::MAX {
        let mut first = 0;
        while first < BLOCK {
            let mut lane = 0;
            while lane < LANES {
                // SAFETY: every slot is in the mask.
                folded = f(folded, unsafe { Q::item(page, first + lane) });
                lane += 1;
            }
            first += LANES;
        }
        return folded;
    }
    while mask != 0 {
        let (mut offset, end) = take_run(&mut mask);
        while offset < end {
            // SAFETY: the run is part of the mask.
            folded = f(folded, unsafe { Q::item(page, offset) });
            offset += 1;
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
        folded = f(folded, unsafe { Q::item(page, mask.trailing_zeros() as usize) });
        mask &= mask - 1;
    }
    folded
}
