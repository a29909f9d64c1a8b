//! The iterator of every query.

use std::iter::FusedIterator;

use super::QueryItem;
use super::scan::Scan;
use super::{QueryData, ReadOnly, With, Without, kernel};
use crate::bits::{self, BLOCK, take_run};
use crate::context::Context;
use crate::group::Selection;
use crate::pattern::Pattern;
use crate::storage::{Schema, Storage};
use crate::terms::ComponentList;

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
        unsafe { kernel::fold_sparse::<C, Q, B, F>(self.page, rest, initial, f) }
    }
}

impl<'a, C: Schema, Q: ReadOnly<C>> Iter<'a, C, Q> {
    #[inline(always)]
    pub(crate) fn reading(storage: &'a Storage<C>, filter: Option<&'a Pattern>) -> Self {
        // SAFETY: `Q` only reads. The storage is borrowed either from a context that nobody writes, or
        // from `Others`, which refuses the columns that are being written.
        unsafe { Self::new(Scan::new(storage, filter), None) }
    }

    /// Starts again, for the entities that also have every component of `L`.
    #[inline]
    pub fn with<L: ComponentList<C>>(self) -> Iter<'a, C, With<Q, L>> {
        Iter::reading(self.scan.storage, self.scan.filter)
    }

    /// Starts again, for the entities that have no component of `L`.
    #[inline]
    pub fn without<L: ComponentList<C>>(self) -> Iter<'a, C, Without<Q, L>> {
        Iter::reading(self.scan.storage, self.scan.filter)
    }
}

impl<'a, C: Schema, Q: QueryData<C>> Iterator for Iter<'a, C, Q> {
    type Item = QueryItem<'a, C, Q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.offset == self.end {
            if self.later == 0 {
                (self.block, self.later) = self.scan.next()?;
                // SAFETY: the scan found matches in this block.
                self.page = unsafe { Q::page(&self.scan.state, self.block) };
            }
            (self.offset, self.end) = take_run(&mut self.later);
        }
        self.offset += 1;
        if let Some(reach) = &mut self.reach {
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
        let scan = Scan::<C, Q>::over(self.scan.storage, self.scan.filter, self.scan.remaining());
        // SAFETY: no slot of the remaining blocks has been handed out; `new` promises the rest.
        unsafe { kernel::fold(scan, folded, f) }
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

impl<C: Schema> Context<C> {
    /// Iterates over the entities that have the components of a read-only query.
    ///
    /// It needs only `&self`, so such queries nest.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone)] struct Health(i32);
    /// # context!(Game: Health);
    /// # let mut game = Context::<Game>::new();
    /// game.spawn_batch([Health(2), Health(3)]);
    /// assert_eq!(game.read::<&Health>().map(|health| health.0).sum::<i32>(), 5);
    /// ```
    #[inline]
    pub fn read<Q: ReadOnly<C>>(&self) -> Iter<'_, C, Q> {
        Iter::reading(&self.storage, None)
    }

    /// Like [`read`](Self::read), for the members of a group or a matcher only.
    #[inline]
    #[track_caller]
    pub fn read_in<'a, Q: ReadOnly<C>>(&'a self, selection: impl Selection<'a, C>) -> Iter<'a, C, Q> {
        Iter::reading(&self.storage, Some(&selection.resolve(self).pattern))
    }
}

impl<C: Schema, Q: QueryData<C>> std::fmt::Debug for Iter<'_, C, Q> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}
