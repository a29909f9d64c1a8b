//! The hash table of an index.
//!
//! A change comes in two steps. `prepare` runs all user code (keys, hashes, comparisons) and changes
//! nothing that a lookup can see; `commit` runs none. So a panic or a refusal leaves the index right.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::Compare;
use crate::bits::{locate, ones};
use crate::entity::RawEntity;
use crate::storage::ComponentRef;

/// The components of an entity as they will be after a change, by lookup index.
pub(crate) type Values<'a> = &'a dyn Fn(usize) -> Option<ComponentRef<'a>>;

/// A key as a key function finds it. A borrowed one is cloned only if the index lacks it.
pub(super) enum Found<'a, K> {
    Borrowed(&'a K),
    Owned(K),
}

impl<K> Found<'_, K> {
    fn get(&self) -> &K {
        match self {
            Self::Borrowed(key) => key,
            Self::Owned(key) => key,
        }
    }
}

type KeyFn<K> = Arc<dyn for<'a> Fn(Values<'a>, &mut dyn FnMut(Found<'_, K>)) + Send + Sync>;

const NONE: u32 = u32::MAX;

pub trait AnyTable: Any + Send + Sync {
    /// Works out the keys that the next `commit` files an entity under: none, without `values`.
    fn prepare<'a>(&mut self, values: Option<Values<'a>>);

    /// The slot of an entity that already has one of the prepared keys.
    fn holder(&self) -> Option<usize>;

    fn commit(&mut self, entity: RawEntity);

    /// Like `prepare`, for two entities whose keys change at once.
    fn prepare_pair<'a>(&mut self, values: [Option<Values<'a>>; 2]);

    fn commit_pair(&mut self, entities: [RawEntity; 2]);

    fn remove(&mut self, slot: usize);

    /// Drops the keys that no entity has any more.
    fn tidy(&mut self);

    fn clear(&mut self);

    fn shrink_to_fit(&mut self);

    /// An empty table with the same key function.
    fn sibling(&self) -> Box<dyn AnyTable>;

    /// The number of keys.
    fn len(&self) -> usize;
}

/// The members of one key in one block.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) block: u32,
    pub(super) mask: u64,
}

/// The members of one key, sorted by slot, so that their order does not depend on their history.
#[derive(Default)]
struct Bucket {
    hash: u64,
    len: usize,
    spans: SmallVec<[Span; 2]>,
}

impl Bucket {
    /// Returns whether the slot is new to the bucket.
    fn insert(&mut self, slot: usize) -> bool {
        let (block, bit) = locate(slot);
        match self.spans.binary_search_by_key(&block, |span| span.block as usize) {
            Ok(at) if self.spans[at].mask & bit != 0 => return false,
            Ok(at) => self.spans[at].mask |= bit,
            Err(at) => self.spans.insert(at, Span { block: block as u32, mask: bit }),
        }
        self.len += 1;
        true
    }

    fn remove(&mut self, slot: usize) {
        let (block, bit) = locate(slot);
        let at = self.spans.partition_point(|span| (span.block as usize) < block);
        self.spans[at].mask &= !bit;
        if self.spans[at].mask == 0 {
            self.spans.remove(at);
        }
        self.len -= 1;
    }
}

/// Leads from a key to its bucket. In a primary index it is the key's entity while there is one, which
/// spares a lookup a second cache miss; the bucket is then that of the entity's slot.
#[derive(Clone, Copy)]
enum Link {
    Sole(RawEntity),
    Bucket(u32),
}

impl Link {
    #[inline]
    fn bucket(self, first_bucket: &[u32]) -> u32 {
        match self {
            Self::Sole(entity) => first_bucket[entity.slot()],
            Self::Bucket(bucket) => bucket,
        }
    }
}

struct Entry<K> {
    key: K,
    link: Link,
}

pub(super) struct Table<K> {
    entries: HashTable<Entry<K>>,
    hasher: RandomState,
    buckets: Vec<Bucket>,
    spare_buckets: Vec<u32>,
    /// For each slot, the bucket of its first key. Any others are in `more_buckets`.
    first_bucket: Vec<u32>,
    more_buckets: HashMap<u32, SmallVec<[u32; 8]>>,
    prepared: Vec<u32>,
    /// Where in `prepared` the keys of the second of a pair start.
    second: usize,
    /// Buckets that may be empty.
    doubtful: Vec<u32>,
    keys: KeyFn<K>,
    primary: bool,
}

impl<K> Drop for Table<K> {
    fn drop(&mut self) {
        // A hash table leaks the rest if a destructor panics; its drain does not.
        self.entries.drain().for_each(drop);
    }
}

impl<K> Table<K> {
    pub(super) fn new(primary: bool, keys: KeyFn<K>) -> Self {
        Self {
            entries: HashTable::new(),
            hasher: RandomState::default(),
            buckets: Vec::new(),
            spare_buckets: Vec::new(),
            first_bucket: Vec::new(),
            more_buckets: HashMap::default(),
            prepared: Vec::new(),
            second: 0,
            doubtful: Vec::new(),
            keys,
            primary,
        }
    }

    #[inline(always)]
    fn entry(&self, key: &(impl Compare<K> + ?Sized)) -> Option<&Entry<K>> {
        self.entries.find(self.hasher.hash_one(key), |entry| key.is(&entry.key))
    }

    /// The entity that has `key` in a primary index.
    #[inline(always)]
    pub(super) fn sole(&self, key: &(impl Compare<K> + ?Sized)) -> Option<RawEntity> {
        match self.entry(key)?.link {
            Link::Sole(entity) => Some(entity),
            Link::Bucket(_) => None,
        }
    }

    #[inline]
    pub(super) fn members(&self, key: &(impl Compare<K> + ?Sized)) -> (&[Span], usize) {
        let bucket = self.entry(key).map(|entry| &self.buckets[entry.link.bucket(&self.first_bucket) as usize]);
        bucket.map_or((&[], 0), |bucket| (&bucket.spans, bucket.len))
    }

    fn relink(&mut self, bucket: u32, link: Link) {
        let is_its = |entry: &Entry<K>| entry.link.bucket(&self.first_bucket) == bucket;
        if self.primary
            && let Some(entry) = self.entries.find_mut(self.buckets[bucket as usize].hash, is_its)
        {
            entry.link = link;
        }
    }

    fn leave(&mut self, bucket: u32, slot: usize) {
        self.buckets[bucket as usize].remove(slot);
        if self.buckets[bucket as usize].len == 0 {
            self.relink(bucket, Link::Bucket(bucket));
            self.doubtful.push(bucket);
        }
    }
}

impl<K: Hash + Eq + Clone> Table<K> {
    fn add_prepared<'a>(&mut self, values: Option<Values<'a>>) {
        let Some(values) = values else { return };
        let Self { entries, hasher, buckets, spare_buckets, first_bucket, prepared, doubtful, keys, .. } = self;
        keys(values, &mut |key| {
            let hash = hasher.hash_one(key.get());
            if let Some(entry) = entries.find(hash, |entry| entry.key == *key.get()) {
                return prepared.push(entry.link.bucket(first_bucket));
            }
            let key = match key {
                Found::Borrowed(key) => key.clone(),
                Found::Owned(key) => key,
            };
            // Where keys come and go, a table more than half full doubles at some late, random frame, when
            // the marks of removed keys have piled up. Better now.
            if !spare_buckets.is_empty() && entries.len() >= entries.num_buckets() * 7 / 16 {
                entries.reserve(entries.num_buckets() - entries.len(), |entry| {
                    buckets[entry.link.bucket(first_bucket) as usize].hash
                });
            }
            let bucket = spare_buckets.pop().unwrap_or_else(|| {
                buckets.push(Bucket::default());
                buckets.len() as u32 - 1
            });
            buckets[bucket as usize].hash = hash;
            entries.insert_unique(hash, Entry { key, link: Link::Bucket(bucket) }, |entry| {
                buckets[entry.link.bucket(first_bucket) as usize].hash
            });
            prepared.push(bucket);
            doubtful.push(bucket);
        });
    }

    /// Files `entity`, which is in no bucket, under the prepared keys from `from` on.
    fn file(&mut self, entity: RawEntity, from: usize) {
        let slot = entity.slot();
        for position in from..self.prepared.len() {
            let bucket = self.prepared[position];
            if !self.buckets[bucket as usize].insert(slot) {
                continue;
            }
            self.relink(bucket, Link::Sole(entity));
            if slot >= self.first_bucket.len() {
                self.first_bucket.resize(slot + 1, NONE);
            }
            match &mut self.first_bucket[slot] {
                first @ &mut NONE => *first = bucket,
                _ => self.more_buckets.entry(entity.slot).or_default().push(bucket),
            }
        }
        self.prepared.truncate(from);
    }
}

impl<K: Hash + Eq + Clone + Send + Sync + 'static> AnyTable for Table<K> {
    fn prepare<'a>(&mut self, values: Option<Values<'a>>) {
        self.tidy();
        self.prepared.clear();
        self.add_prepared(values);
    }

    fn holder(&self) -> Option<usize> {
        let span = self.prepared.iter().find_map(|&bucket| self.buckets[bucket as usize].spans.first())?;
        ones(span.block as usize, span.mask).next()
    }

    fn commit(&mut self, entity: RawEntity) {
        self.remove(entity.slot());
        self.file(entity, 0);
    }

    fn prepare_pair<'a>(&mut self, [first, second]: [Option<Values<'a>>; 2]) {
        self.prepare(first);
        self.second = self.prepared.len();
        self.add_prepared(second);
    }

    fn commit_pair(&mut self, [first, second]: [RawEntity; 2]) {
        self.remove(first.slot());
        self.remove(second.slot());
        self.file(second, self.second);
        self.file(first, 0);
    }

    fn remove(&mut self, slot: usize) {
        let Some(&first) = self.first_bucket.get(slot).filter(|&&first| first != NONE) else { return };
        self.leave(first, slot);
        self.first_bucket[slot] = NONE;
        if !self.more_buckets.is_empty() {
            let more = self.more_buckets.remove(&(slot as u32));
            more.into_iter().flatten().for_each(|bucket| self.leave(bucket, slot));
        }
    }

    fn tidy(&mut self) {
        while let Some(bucket) = self.doubtful.pop() {
            let Bucket { hash, len: 0, .. } = self.buckets[bucket as usize] else { continue };
            if let Ok(entry) = self.entries.find_entry(hash, |entry| entry.link.bucket(&self.first_bucket) == bucket) {
                self.spare_buckets.push(bucket);
                entry.remove();
            }
        }
    }

    fn clear(&mut self) {
        self.first_bucket.clear();
        self.more_buckets.clear();
        self.prepared.clear();
        self.doubtful.clear();
        self.spare_buckets.clear();
        self.spare_buckets.extend((0..self.buckets.len() as u32).rev());
        for bucket in &mut self.buckets {
            bucket.len = 0;
            bucket.spans.clear();
        }
        // Last, since the keys' destructors may panic. A drain empties the table even then.
        self.entries.drain().for_each(drop);
    }

    fn shrink_to_fit(&mut self) {
        let mut old = std::mem::take(&mut self.buckets);
        let mut renumbered = vec![NONE; old.len()];
        for entry in &mut self.entries {
            let (bucket, new) = (entry.link.bucket(&self.first_bucket) as usize, self.buckets.len() as u32);
            renumbered[bucket] = new;
            old[bucket].spans.shrink_to_fit();
            self.buckets.push(std::mem::take(&mut old[bucket]));
            if let Link::Bucket(bucket) = &mut entry.link {
                *bucket = new;
            }
        }
        let lists =
            self.first_bucket.iter_mut().chain(self.more_buckets.values_mut().flatten()).chain(&mut self.doubtful);
        lists.filter(|bucket| **bucket != NONE).for_each(|bucket| *bucket = renumbered[*bucket as usize]);
        self.doubtful.retain(|&bucket| bucket != NONE);
        self.first_bucket
            .truncate(self.first_bucket.iter().rposition(|&bucket| bucket != NONE).map_or(0, |last| last + 1));
        (self.spare_buckets, self.prepared) = (Vec::new(), Vec::new());
        self.buckets.shrink_to_fit();
        self.first_bucket.shrink_to_fit();
        self.more_buckets.shrink_to_fit();
        self.doubtful.shrink_to_fit();
        self.entries.shrink_to_fit(|entry| self.buckets[entry.link.bucket(&self.first_bucket) as usize].hash);
    }

    fn sibling(&self) -> Box<dyn AnyTable> {
        Box::new(Self::new(self.primary, Arc::clone(&self.keys)))
    }

    fn len(&self) -> usize {
        self.entries.len()
    }
}
