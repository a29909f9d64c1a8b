//! The iterator of every query.

use core::iter::FusedIterator;

use super::filter::{With, Without};
use super::scan::Scan;
use super::term::{QueryData, QueryItem, ReadOnly};
use super::{block, kernel};
use crate::matching::Pattern;
use crate::schema::{ComponentList, Schema};
use crate::storage::TypedStorage;
use crate::util::bits::{self, BLOCK, take_run};
use crate::util::hints::rarely;

/// The items of a query, in an order that depends only on the calls made to the context.
///
/// `for_each`, `fold` and the adapters built on them (`map`, `filter`, `sum`, …) take a vectorised
/// path that a plain `for` loop cannot.
#[must_use = "iterators are lazy and do nothing unless consumed"]
pub struct Iter<'a, C: Schema, Q: QueryData<C>> {
    pub(super) scan: Scan<'a, C, Q>,
    page: Q::Page,
    block: usize,
    /// The rest of the current run of slots, and the runs of this block after it.
    offset: usize,
    end: usize,
    later: u64,
    /// For a watched write: where to keep the first slot that has not been handed out. A destructor
    /// could report it once, but would make every `read` hold its borrow to the end of the statement.
    reach: Option<&'a mut usize>,
}

impl<'a, C: Schema, Q: QueryData<C>> Iter<'a, C, Q> {
    /// # Safety
    ///
    /// During `'a`, nothing else uses what `Q` writes or writes what `Q` reads. The terms of `Q` do not
    /// alias, and the marks of those that are tracked are covered.
    #[inline(always)]
    pub(super) unsafe fn new(scan: Scan<'a, C, Q>, reach: Option<&'a mut usize>) -> Self {
        Self { scan, page: Q::NO_PAGE, block: 0, offset: 0, end: 0, later: 0, reach }
    }

    /// The slots of the current block that are yet to come.
    #[inline(always)]
    fn rest_of_block(&self) -> u64 {
        bits::below(self.end, 0) & !bits::below(self.offset, 0) | self.later
    }

    /// Hands out the rest of the current block, so that only whole blocks are left.
    #[inline(always)]
    pub(super) fn finish_block<B, F: FnMut(B, Q::Item<'a>) -> B>(&mut self, initial: B, f: &mut F) -> B {
        let rest = self.rest_of_block();
        (self.offset, self.end, self.later) = (0, 0, 0);
        if let Some(reach) = &mut self.reach {
            **reach = usize::MAX;
        }
        // SAFETY: these slots match and have not been handed out; `new` promises the rest.
        unsafe { block::fold_sparse::<C, Q, B, F>(self.page, rest, initial, f) }
    }
}

impl<'a, C: Schema, Q: ReadOnly<C>> Iter<'a, C, Q> {
    #[inline(always)]
    pub(crate) fn reading(storage: &'a TypedStorage<C>, filter: Option<&'a Pattern>) -> Self {
        // SAFETY: `Q` only reads, and whatever writes borrows the storage mutably. The shared references that
        // `split` makes from such a borrow never leave this module, and are not passed here.
        unsafe { Self::new(Scan::new(storage, filter), None) }
    }

    /// Starts again, for the entities that also have every component of `L`.
    #[inline]
    pub fn with<L: ComponentList<C>>(self) -> Iter<'a, C, With<Q, L>> {
        // SAFETY: it reads what `self` may read.
        unsafe { Iter::new(Scan::new(self.scan.storage, self.scan.filter), None) }
    }

    /// Starts again, for the entities that have no component of `L`.
    #[inline]
    pub fn without<L: ComponentList<C>>(self) -> Iter<'a, C, Without<Q, L>> {
        // SAFETY: it reads what `self` may read.
        unsafe { Iter::new(Scan::new(self.scan.storage, self.scan.filter), None) }
    }
}

impl<'a, C: Schema, Q: QueryData<C>> Iterator for Iter<'a, C, Q> {
    type Item = QueryItem<'a, C, Q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.offset == self.end {
            rarely();
            if self.later == 0 {
                (self.block, self.later) = self.scan.next()?;
                // SAFETY: the scan found matches in this block.
                self.page = unsafe { Q::page(&self.scan.state, self.block) };
            }
            (self.offset, self.end) = take_run(&mut self.later);
        }
        self.offset += 1;
        if let Some(reach) = &mut self.reach {
            rarely();
            **reach = self.block * BLOCK + self.offset;
        }
        // SAFETY: the slot matches and is handed out once; `new` promises the rest.
        Some(unsafe { Q::item(&self.page, self.offset - 1) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rest_of_block().count_ones() as usize, Some(self.scan.storage.slots.len()))
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, initial: B, mut f: F) -> B {
        let folded = self.finish_block(initial, &mut f);
        // SAFETY: no slot of the remaining blocks has been handed out; `new` promises the rest.
        unsafe { kernel::fold(self.scan, folded, f) }
    }

    #[inline(always)]
    fn for_each<F: FnMut(Self::Item)>(self, mut f: F) {
        self.fold(
            (),
            #[inline(always)]
            move |(), item| f(item),
        );
    }

    fn count(mut self) -> usize {
        let mut count = self.finish_block(0, &mut |count, _| count + 1);
        while let Some((_, mask)) = self.scan.next() {
            count += mask.count_ones() as usize;
        }
        count
    }
}

impl<C: Schema, Q: QueryData<C>> FusedIterator for Iter<'_, C, Q> {}

impl<C: Schema, Q: QueryData<C>> core::fmt::Debug for Iter<'_, C, Q> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}
