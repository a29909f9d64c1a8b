//! Queries on several threads.

use core::ops::Range;

use super::iter::Iter;
use super::kernel;
use super::scan::Scan;
use super::term::{Fetch, QueryData, QueryItem};
use crate::matching::Pattern;
use crate::schema::Schema;
use crate::storage::TypedStorage;
use crate::util::prelude::*;
use crate::util::threads;

/// More pieces than threads let rayon even out blocks of unequal cost.
const PIECES_PER_THREAD: usize = 16;

/// The blocks that an iterator has left, for any thread to scan.
struct Source<'a, C: Schema> {
    storage: &'a TypedStorage<C>,
    filter: Option<&'a Pattern>,
    blocks: Range<usize>,
}

// SAFETY: threads read masks, which nobody changes, and make items. They touch no other value, and
// every parallel loop demands that items are `Send`.
unsafe impl<C: Schema> Sync for Source<'_, C> {}

impl<'a, C: Schema> Source<'a, C> {
    fn scan<Q: Fetch<C>>(&self, part: Range<usize>) -> Scan<'a, C, Q> {
        Scan::over(self.storage, self.filter, part.start.max(self.blocks.start)..part.end.min(self.blocks.end))
    }
}

/// Combines the results of blocks in pairs, those pairs in pairs, and so on. Blocks without items are left out, so the
/// order of operations depends on the items' slots alone: not on the threads, nor on the size of the storage.
struct Reduction<'a, R> {
    has_items: &'a (dyn Fn(Range<usize>) -> bool + Sync),
    fold_block: &'a (dyn Fn(usize) -> R + Sync),
    combine: &'a (dyn Fn(R, R) -> R + Sync),
    /// This many blocks are not worth dividing between threads.
    piece: usize,
}

impl<R: Send> Reduction<'_, R> {
    /// `len` is a power of two.
    fn of(&self, first: usize, len: usize) -> Option<R> {
        if !(self.has_items)(first..first + len) {
            return None;
        }
        if len == 1 {
            return Some((self.fold_block)(first));
        }
        let (left, right) = (|| self.of(first, len / 2), || self.of(first + len / 2, len / 2));
        let (left, right) = if len > self.piece { threads::join(left, right) } else { (left(), right()) };
        self.combined(left, right)
    }

    fn combined(&self, left: Option<R>, right: Option<R>) -> Option<R> {
        match (left, right) {
            (Some(left), Some(right)) => Some((self.combine)(left, right)),
            (left, right) => left.or(right),
        }
    }
}

impl<'a, C: Schema, Q: QueryData<C>> Iter<'a, C, Q> {
    fn source(&self) -> Source<'a, C> {
        Source { storage: self.scan.storage, filter: self.scan.filter, blocks: self.scan.remaining() }
    }

    /// Into how many pieces to divide it: at least one.
    pub(crate) fn piece_count(&self) -> usize {
        self.scan.remaining().len().clamp(1, threads::count() * PIECES_PER_THREAD)
    }

    /// Divides the items, in their order, among `pieces`, and calls `f` with each item and its piece.
    pub(crate) fn par_for_each_in<P: Send>(mut self, pieces: &mut [P], f: impl Fn(QueryItem<'a, C, Q>, &mut P) + Sync)
    where
        QueryItem<'a, C, Q>: Send,
    {
        self.finish_block((), &mut |(), item| f(item, &mut pieces[0]));
        let source = self.source();
        let len = source.blocks.len().div_ceil(pieces.len());
        threads::for_each(pieces, &|number, piece| {
            let start = source.blocks.start + number * len;
            // SAFETY: pieces do not overlap, and `Iter::new` promises the rest.
            unsafe { kernel::fold(source.scan::<Q>(start..start + len), (), |(), item| f(item, piece)) }
        });
    }

    /// Like `for_each`, on the threads of rayon's current pool. It pays off when an item takes real work.
    ///
    /// Collectors and handlers see the writes in the same order as after `for_each`.
    /// Without the `parallel` feature it runs on this thread.
    pub fn par_for_each(self, f: impl Fn(QueryItem<'a, C, Q>) + Sync)
    where
        QueryItem<'a, C, Q>: Send,
    {
        let mut pieces = vec![(); self.piece_count()];
        self.par_for_each_in(&mut pieces, |item, ()| f(item));
    }

    /// Reduces the items to one value, on the threads of rayon's current pool.
    ///
    /// It folds runs of up to 64 items, each from `initial()`, and combines the results of neighbouring runs, the
    /// earlier on the left. Which runs it forms and combines never depends on the threads or on the `parallel` feature,
    /// so even a sum of floats is reproducible, though it may differ from that of `fold`.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component)] struct Mass(f32);
    /// # context!(Game: Mass);
    /// # let mut game = Context::<Game>::new();
    /// game.spawn_batch((0..1000).map(|_| Mass(0.5)));
    /// let total = game.read::<&Mass>().par_fold(|| 0.0, |sum, mass| sum + mass.0, |left, right| left + right);
    /// assert_eq!(total, 500.0);
    /// ```
    pub fn par_fold<R: Send>(
        mut self,
        initial: impl Fn() -> R + Sync,
        fold: impl Fn(R, QueryItem<'a, C, Q>) -> R + Sync,
        combine: impl Fn(R, R) -> R + Sync,
    ) -> R
    where
        QueryItem<'a, C, Q>: Send,
    {
        let begun = self.finish_block(None, &mut |folded, item| Some(fold(folded.unwrap_or_else(&initial), item)));
        let source = self.source();
        let reduction = Reduction {
            has_items: &|blocks| source.scan::<Q>(blocks).next().is_some(),
            // SAFETY: the reduction folds each block once, and `Iter::new` promises the rest.
            fold_block: &|block| unsafe { kernel::fold(source.scan::<Q>(block..block + 1), initial(), &fold) },
            combine: &combine,
            piece: source.blocks.len().div_ceil(self.piece_count()),
        };
        let rest = reduction.of(0, source.blocks.end.next_power_of_two());
        reduction.combined(begun, rest).unwrap_or_else(&initial)
    }
}
