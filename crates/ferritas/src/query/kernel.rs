//! The loops behind `for_each` and `fold`, compiled twice: portably, and for AVX2.
//!
//! Both give the same results: Rust never reorders or fuses floating-point operations.

use std::mem::MaybeUninit;

use super::fetch::Fetch;
use super::scan::Scan;
use crate::bits::{BLOCK, take_run};
use crate::pattern::Pattern;
use crate::storage::{Schema, Storage};

/// Slots that are processed as straight code. Eight `f32` of any width of struct fill whole vectors,
/// so the optimiser needs no shuffles.
const LANES: usize = 8;

/// A block whose runs of adjacent slots are shorter than this on average goes slot by slot.
const MIN_RUN: u32 = 6;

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
    unsafe { fold_blocks::<true, C, Q, B, F>(scan, initial, f) }
}

unsafe fn fold_portable<'a, C: Schema, Q: Fetch<C>, B, F>(scan: Scan<'a, C, Q>, initial: B, f: F) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    // SAFETY: promised by the caller of `fold`.
    unsafe { fold_blocks::<false, C, Q, B, F>(scan, initial, f) }
}

#[inline(always)]
unsafe fn fold_blocks<'a, const AVX2: bool, C: Schema, Q: Fetch<C>, B, F>(
    mut scan: Scan<'a, C, Q>,
    mut folded: B,
    mut f: F,
) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    let mut filtered = MaybeUninit::uninit();
    while let Some((first, mut candidates)) = scan.next_word() {
        // Working the filter out beforehand keeps calls, and so register spills, out of the loop below.
        let allowed = match scan.filter {
            Some(filter) => filter_blocks(filter, scan.storage, first, candidates, &mut filtered),
            None => &[u64::MAX; BLOCK],
        };
        while candidates != 0 {
            let position = candidates.trailing_zeros() as usize % BLOCK;
            candidates &= candidates - 1;
            // SAFETY: the block is a candidate, its page is used only if it has matches, and it is visited once.
            unsafe {
                let mask = scan.unfiltered_mask(first + position) & allowed[position];
                if mask == 0 {
                    continue;
                }
                let page = Q::page(&scan.state, first + position);
                folded = if has_long_runs(mask) {
                    Q::fold_block::<AVX2, B, F>(page, mask, folded, &mut f)
                } else {
                    fold_sparse::<C, Q, B, F>(page, mask, folded, &mut f)
                };
            }
        }
    }
    folded
}

#[inline(always)]
fn has_long_runs(mask: u64) -> bool {
    mask.count_ones() >= MIN_RUN * (mask & !(mask << 1)).count_ones()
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
            fold_dense::<C, Q, B, F>(page, mask, folded, f)
        } else {
            fold_sparse::<C, Q, B, F>(page, mask, folded, f)
        }
    }
}

#[inline(never)]
fn filter_blocks<'a, C: Schema>(
    filter: &Pattern,
    storage: &Storage<C>,
    first: usize,
    candidates: u64,
    masks: &'a mut MaybeUninit<[u64; BLOCK]>,
) -> &'a [u64; BLOCK] {
    masks.write(filter.members_in_word(storage, first / BLOCK, candidates))
}

/// Folds `$count` slots from `$offset` on, as code that the optimiser unrolls.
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
        let mut offset = 0;
        while offset < BLOCK {
            fold_lanes!(LANES, offset, page, folded, f);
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
