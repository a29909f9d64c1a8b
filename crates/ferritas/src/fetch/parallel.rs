//! Queries on rayon's threads.

use rayon::prelude::*;

use super::iter::Iter;
use super::kernel;
use super::scan::Scan;
use super::term::{Fetch, QueryData, QueryItem};
use crate::matching::Pattern;
use crate::schema::Schema;
use crate::storage::TypedStorage;

/// More pieces than threads let rayon even out blocks of unequal cost.
const PIECES_PER_THREAD: usize = 16;

/// What each thread needs to scan its piece.
struct Source<'a, C: Schema>(&'a TypedStorage<C>, Option<&'a Pattern>);

// SAFETY: threads read masks, which nobody changes, and make items. They touch no other value, and
// `par_for_each` demands that items are `Send`.
unsafe impl<C: Schema> Sync for Source<'_, C> {}

impl<'a, C: Schema> Source<'a, C> {
    fn scan<Q: Fetch<C>>(&self, blocks: core::ops::Range<usize>) -> Scan<'a, C, Q> {
        Scan::over(self.0, self.1, blocks)
    }
}

impl<'a, C: Schema, Q: QueryData<C>> Iter<'a, C, Q> {
    /// Like `for_each`, on the threads of rayon's current pool. It pays off when an item takes real work.
    ///
    /// Collectors and handlers see the writes in the same order as after `for_each`.
    pub fn par_for_each(mut self, f: impl Fn(QueryItem<'a, C, Q>) + Sync)
    where
        QueryItem<'a, C, Q>: Send,
    {
        self.finish_block((), &mut |(), item| f(item));
        let (source, blocks) = (Source(self.scan.storage, self.scan.filter), self.scan.remaining());
        let piece = blocks.len().div_ceil(rayon::current_num_threads() * PIECES_PER_THREAD).max(1);
        (0..blocks.len().div_ceil(piece)).into_par_iter().for_each(|number| {
            let start = blocks.start + number * piece;
            let scan = source.scan::<Q>(start..blocks.end.min(start + piece));
            // SAFETY: pieces do not overlap, and `Iter::new` promises the rest.
            unsafe { kernel::fold(scan, (), |(), item| f(item)) }
        });
    }
}
