//! The loops behind `for_each` and `fold`, compiled twice: portably, and for AVX2.
//!
//! Both give the same results: Rust never reorders or fuses floating-point operations.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::block::{fold_sparse, has_long_runs};
use super::scan::Scan;
use super::term::Fetch;
use crate::matching::Pattern;
use crate::schema::Schema;
use crate::storage::{Storage, TypedStorage};
use crate::util::bits::BLOCK;

/// # Safety
///
/// As for [`Fetch::item`], with every slot that `scan` has yet to find.
#[inline(always)]
pub(super) unsafe fn fold<'a, C: Schema, Q: Fetch<C>, B, F>(scan: Scan<'a, C, Q>, initial: B, f: F) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    // These go in registers, and a whole scan would be copied through memory.
    let (storage, filter, blocks) = (scan.storage, scan.filter, scan.remaining());
    #[cfg(target_arch = "x86_64")]
    if storage.vectors.are_avx2() {
        // SAFETY: the storage says so only if the processor has these features.
        return unsafe { fold_avx2::<C, Q, B, F>(storage, filter, blocks, initial, f) };
    }
    // SAFETY: promised by the caller.
    unsafe { fold_portable::<C, Q, B, F>(storage, filter, blocks, initial, f) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
unsafe fn fold_avx2<'a, C: Schema, Q: Fetch<C>, B, F>(
    storage: &'a TypedStorage<C>,
    filter: Option<&'a Pattern>,
    blocks: Range<usize>,
    initial: B,
    f: F,
) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    // SAFETY: promised by the caller of `fold`.
    unsafe { fold_blocks::<true, C, Q, B, F>(Scan::over(storage, filter, blocks), initial, f) }
}

unsafe fn fold_portable<'a, C: Schema, Q: Fetch<C>, B, F>(
    storage: &'a TypedStorage<C>,
    filter: Option<&'a Pattern>,
    blocks: Range<usize>,
    initial: B,
    f: F,
) -> B
where
    F: FnMut(B, Q::Item<'a>) -> B,
{
    // SAFETY: promised by the caller of `fold`.
    unsafe { fold_blocks::<false, C, Q, B, F>(Scan::over(storage, filter, blocks), initial, f) }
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

#[inline(never)]
fn filter_blocks<'a>(
    filter: &Pattern,
    storage: &Storage,
    first: usize,
    candidates: u64,
    masks: &'a mut MaybeUninit<[u64; BLOCK]>,
) -> &'a [u64; BLOCK] {
    masks.write(filter.members_in_word(storage, first / BLOCK, candidates))
}
