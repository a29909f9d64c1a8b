//! The hash table of an index: the part that depends on the type of its keys.

use core::any::Any;
use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::bucket::Bucket;
use super::buckets::Buckets;
use super::table::{AnyTable, Found, Holder, KeyFn, Values, declared_key, entity};
use crate::schema::component::IndexDecl;
use crate::schema::{Indexed, RawEntity};
use crate::storage::Slots;
use crate::util::prelude::*;

/// A key, or a borrowed form of it, such as `str` for `String`.
pub trait KeyLike<K>: Compare<K> {}

pub trait Compare<K>: Hash {
    fn is(&self, key: &K) -> bool;
}

impl<K: Borrow<Q>, Q: Hash + Eq + ?Sized> Compare<K> for Q {
    #[inline(always)]
    fn is(&self, key: &K) -> bool {
        self == key.borrow()
    }
}

impl<K: Borrow<Q>, Q: Hash + Eq + ?Sized> KeyLike<K> for Q {}

/// The `N`th index of `T`, which is keyed on `field` or on the whole component.
#[doc(hidden)]
pub const fn declare_index<T: Indexed<N>, const N: usize>(field: Option<&'static str>, primary: bool) -> IndexDecl {
    IndexDecl { field, primary, ordered: false, make: declared_table::<T, N> }
}

fn declared_table<T: Indexed<N>, const N: usize>(column: usize, primary: bool) -> Box<dyn Any> {
    let mut table = HashedTable::new(primary, declared_key(column, <T as Indexed<N>>::key));
    table.own_key = Some(|value| value.downcast_ref().map(<T as Indexed<N>>::key));
    Box::new(Box::new(table) as Box<dyn AnyTable>)
}

/// Leads from a key to its bucket. In a primary index it is the key's entity while there is one, which
/// spares a lookup a second cache miss; the bucket is then that entity's.
#[derive(Clone, Copy)]
enum Link {
    Sole(RawEntity),
    Bucket(u32),
}

impl Link {
    #[inline]
    fn bucket(self, buckets: &Buckets) -> u32 {
        match self {
            Self::Sole(entity) => buckets.first_of(entity.number()),
            Self::Bucket(bucket) => bucket,
        }
    }
}

struct Entry<K> {
    key: K,
    link: Link,
}

/// One type for every place that may rehash, so that the code for that exists once.
fn stored_hash<K>(buckets: &Buckets) -> impl Fn(&Entry<K>) -> u64 {
    |entry| buckets.get(entry.link.bucket(buckets)).hash
}

fn leads_to<K>(buckets: &Buckets, bucket: u32) -> impl Fn(&Entry<K>) -> bool {
    move |entry| entry.link.bucket(buckets) == bucket
}

pub(crate) struct HashedTable<K> {
    entries: HashTable<Entry<K>>,
    hasher: RandomState,
    buckets: Buckets,
    keys: KeyFn<K>,
    /// The key in a value, if its component declares the index.
    own_key: Option<fn(&dyn Any) -> Option<&K>>,
    primary: bool,
}

impl<K> Drop for HashedTable<K> {
    fn drop(&mut self) {
        // A hash table leaks the rest if a destructor panics; its drain does not.
        self.entries.drain().for_each(drop);
    }
}

impl<K> HashedTable<K> {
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
    pub(super) fn bucket(&self, key: &(impl Compare<K> + ?Sized)) -> Option<&Bucket> {
        Some(self.buckets.get(self.entry(key)?.link.bucket(&self.buckets)))
    }
}

impl<K: Hash + Eq + Clone + Send + Sync + 'static> HashedTable<K> {
    fn new(primary: bool, keys: KeyFn<K>) -> Self {
        let (entries, hasher, buckets) = Default::default();
        Self { entries, hasher, buckets, keys, own_key: None, primary }
    }

    pub(crate) fn boxed(primary: bool, keys: KeyFn<K>) -> Box<dyn AnyTable> {
        Box::new(Self::new(primary, keys))
    }
}

impl<K: Hash + Eq + Clone + Send + Sync + 'static> AnyTable for HashedTable<K> {
    fn prepare<'a>(&mut self, values: Option<Values<'a>>) {
        let Self { entries, hasher, buckets, keys, .. } = self;
        let mut prepare = |key: Found<'_, K>| {
            let hash = hasher.hash_one(key.get());
            if let Some(entry) = entries.find(hash, |entry| entry.key == *key.get()) {
                return buckets.prepare(entry.link.bucket(buckets));
            }
            let key = key.into_owned();
            // Where keys come and go, a table more than half full doubles at some late, random frame, when
            // the marks of removed keys have piled up. Better now.
            if buckets.has_spare() && entries.len() >= entries.num_buckets() * 7 / 16 {
                entries.reserve(entries.num_buckets() - entries.len(), stored_hash(buckets));
            }
            let bucket = buckets.open(hash);
            entries.insert_unique(hash, Entry { key, link: Link::Bucket(bucket) }, stored_hash(buckets));
            buckets.prepare(bucket);
        };
        if let Some(values) = values {
            keys(values, &mut prepare);
        }
        buckets.next_entity();
    }

    fn conflict(&mut self, numbers: &[usize]) -> Option<(usize, Holder)> {
        self.buckets.conflict(numbers)
    }

    fn commit(&mut self, numbers: &[usize], slots: &Slots) {
        if !self.primary {
            return self.buckets.commit_shared(numbers);
        }
        self.buckets.commit(numbers, &mut |buckets, bucket, number| {
            if let Ok(mut entry) = self.entries.find_entry(buckets.get(bucket).hash, leads_to(buckets, bucket)) {
                entry.get_mut().link = number.map_or(Link::Bucket(bucket), |number| Link::Sole(entity(slots, number)));
            }
        });
    }

    fn find_shared_key(&self, number: usize, value: &dyn Any) -> Option<u32> {
        let key = self.own_key.filter(|_| !self.primary)?(value)?;
        let bucket = self.entry(key)?.link.bucket(&self.buckets);
        self.buckets.prefetch_move(number, bucket);
        Some(bucket)
    }

    fn move_to(&mut self, number: usize, bucket: u32) -> bool {
        self.buckets.move_to(number, bucket)
    }

    fn tidy(&mut self) {
        self.buckets.end_change();
        while let Some(bucket) = self.buckets.next_empty() {
            let found = self.entries.find_entry(self.buckets.get(bucket).hash, leads_to(&self.buckets, bucket));
            if let Ok(entry) = found {
                self.buckets.close(bucket);
                entry.remove();
            }
        }
    }

    fn shrink_to_fit(&mut self) {
        let ids = self.buckets.shrink_to_fit();
        for entry in &mut self.entries {
            if let Link::Bucket(bucket) = &mut entry.link {
                *bucket = ids[*bucket as usize];
            }
        }
        self.entries.shrink_to_fit(stored_hash(&self.buckets));
    }

    fn len(&self) -> usize {
        self.entries.len()
    }
}
