//! The keys of an ordered index, sorted.
//!
//! Unlike a `BTreeMap`, it removes a key without comparing any, and reuses its memory as keys come and go.

use core::ops::Bound;

use crate::util::prelude::*;

/// A page with more keys is split.
const MAX_KEYS: usize = 64;
/// A page with fewer is merged with its neighbour.
const MIN_KEYS: usize = MAX_KEYS / 4;

struct Entry<K> {
    key: K,
    bucket: u32,
}

/// A place before a key, or after the last. Each has just one spelling, so cursors compare as their places do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cursor {
    /// A position in `order`.
    rank: usize,
    offset: usize,
}

pub(super) struct SortedKeys<K> {
    pages: Vec<Vec<Entry<K>>>,
    /// The pages that have keys, in the order of those.
    order: Vec<u32>,
    spare_pages: Vec<u32>,
    /// For each bucket, the page of its key.
    page_of: Vec<u32>,
}

impl<K> SortedKeys<K> {
    pub(super) fn new() -> Self {
        Self { pages: Vec::new(), order: Vec::new(), spare_pages: Vec::new(), page_of: Vec::new() }
    }

    #[inline]
    fn page(&self, rank: usize) -> &[Entry<K>] {
        &self.pages[self.order[rank] as usize]
    }

    /// The place before the first key that is not `below`.
    #[inline]
    fn partition_point(&self, below: impl Fn(&K) -> bool) -> Cursor {
        let rank =
            self.order.partition_point(|&page| self.pages[page as usize].last().is_some_and(|it| below(&it.key)));
        // The last key of that page is known not to be below, whatever an inconsistent `Ord` would say next.
        let within = |page: &[Entry<K>]| page[..page.len() - 1].partition_point(|entry| below(&entry.key));
        Cursor { rank, offset: if rank < self.order.len() { within(self.page(rank)) } else { 0 } }
    }

    /// The places at which the keys between two bounds start and end. The end may come first.
    pub(super) fn span(&self, start: Bound<&K>, end: Bound<&K>) -> (Cursor, Cursor)
    where
        K: Ord,
    {
        let before = |bound: &K| self.partition_point(|key| key < bound);
        let after = |bound: &K| self.partition_point(|key| key <= bound);
        let start = match start {
            Bound::Included(bound) => before(bound),
            Bound::Excluded(bound) => after(bound),
            Bound::Unbounded => Cursor { rank: 0, offset: 0 },
        };
        let end = match end {
            Bound::Included(bound) => after(bound),
            Bound::Excluded(bound) => before(bound),
            Bound::Unbounded => Cursor { rank: self.order.len(), offset: 0 },
        };
        (start, end)
    }

    /// Moves past a key, and returns its bucket.
    #[inline]
    pub(super) fn step_forward(&self, cursor: &mut Cursor) -> u32 {
        let (page, Cursor { rank, offset }) = (self.page(cursor.rank), *cursor);
        *cursor = if offset + 1 < page.len() {
            Cursor { rank, offset: offset + 1 }
        } else {
            Cursor { rank: rank + 1, offset: 0 }
        };
        page[offset].bucket
    }

    /// Moves back before a key, and returns its bucket.
    #[inline]
    pub(super) fn step_back(&self, cursor: &mut Cursor) -> u32 {
        if cursor.offset == 0 {
            *cursor = Cursor { rank: cursor.rank - 1, offset: self.page(cursor.rank - 1).len() };
        }
        cursor.offset -= 1;
        self.page(cursor.rank)[cursor.offset].bucket
    }

    /// The bucket of `key`, or else the place at which to insert it.
    pub(super) fn find(&self, key: &K) -> Result<u32, Cursor>
    where
        K: Ord,
    {
        let cursor = self.partition_point(|other| other < key);
        let next = (cursor.rank < self.order.len()).then(|| &self.page(cursor.rank)[cursor.offset]);
        next.filter(|next| next.key.cmp(key).is_eq()).map(|next| next.bucket).ok_or(cursor)
    }

    pub(super) fn insert(&mut self, Cursor { mut rank, mut offset }: Cursor, key: K, bucket: u32) {
        if self.order.is_empty() {
            let page = self.spare_page();
            self.order.push(page);
        } else if rank == self.order.len() {
            (rank, offset) = (rank - 1, self.page(rank - 1).len());
        }
        if bucket as usize >= self.page_of.len() {
            self.page_of.resize(bucket as usize + 1, 0);
        }
        self.page_of[bucket as usize] = self.order[rank];
        self.pages[self.order[rank] as usize].insert(offset, Entry { key, bucket });
        self.split_if_full(rank);
    }

    /// Takes out the key of a bucket, unless it is gone already.
    pub(super) fn remove(&mut self, bucket: u32) -> Option<K> {
        let page = self.page_of[bucket as usize];
        let entries = &mut self.pages[page as usize];
        let offset = entries.iter().position(|entry| entry.bucket == bucket)?;
        let Entry { key, .. } = entries.remove(offset);
        if entries.len() < MIN_KEYS && self.order.len() > 1 {
            let rank =
                self.order.iter().position(|&other| other == page).expect("the page is in use").saturating_sub(1);
            let emptied = self.order.remove(rank + 1);
            self.move_keys(emptied, 0, self.order[rank]);
            self.spare_pages.push(emptied);
            self.split_if_full(rank);
        } else if entries.is_empty() {
            self.spare_pages.append(&mut self.order);
        }
        Some(key)
    }

    pub(super) fn len(&self) -> usize {
        self.pages.iter().map(Vec::len).sum()
    }

    /// `ids` has the new id of each bucket.
    pub(super) fn shrink_to_fit(&mut self, ids: &[u32]) {
        let mut old = core::mem::replace(self, Self::new());
        for page in old.order {
            for Entry { key, bucket } in old.pages[page as usize].drain(..) {
                self.insert(Cursor { rank: self.order.len(), offset: 0 }, key, ids[bucket as usize]);
            }
        }
    }

    fn split_if_full(&mut self, rank: usize) {
        let len = self.page(rank).len();
        if len > MAX_KEYS {
            let upper = self.spare_page();
            self.move_keys(self.order[rank], len / 2, upper);
            self.order.insert(rank + 1, upper);
        }
    }

    /// Appends the keys of one page, from `start` on, to another.
    fn move_keys(&mut self, from: u32, start: usize, to: u32) {
        let [source, target] = self.pages.get_disjoint_mut([from as usize, to as usize]).expect("the pages differ");
        target.extend(source.drain(start..).inspect(|entry| self.page_of[entry.bucket as usize] = to));
    }

    fn spare_page(&mut self) -> u32 {
        self.spare_pages.pop().unwrap_or_else(|| {
            self.pages.push(Vec::with_capacity(MAX_KEYS + MIN_KEYS));
            self.spare_pages.reserve(self.pages.capacity());
            self.pages.len() as u32 - 1
        })
    }
}
