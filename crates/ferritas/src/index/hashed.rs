//! The hash table of an index: the part that depends on the type of its keys.

use core::any::Any;
use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::buckets::Buckets;
use super::members::Members;
use super::table::{AnyTable, Found, Holder, KeyFn, Values, declared_key, entity};
use super::tagged::TaggedTable;
use crate::schema::component::{IndexDecl, MoveToKey};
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
    let move_to_key: Option<MoveToKey> = if primary { None } else { Some(move_to_key::<T, N>) };
    IndexDecl { field, primary, ordered: false, make: declared_table::<T, N>, move_to_key }
}

fn declared_table<T: Indexed<N>, const N: usize>(column: usize, primary: bool) -> Box<dyn Any> {
    Box::new(HashedTable::boxed(primary, declared_key(column, <T as Indexed<N>>::key)))
}

#[inline(always)]
fn move_to_key<T: Indexed<N>, const N: usize>(table: &mut dyn Any, number: usize, value: &dyn Any) -> bool {
    let table = table.downcast_mut().and_then(TaggedTable::downcast_mut::<HashedTable<T::Key>>);
    let (Some(table), Some(value)) = (table, value.downcast_ref()) else { return false };
    match table.entry(<T as Indexed<N>>::key(value)) {
        Some(&Entry { link: Link::Bucket(bucket), .. }) => table.buckets.move_to(number, bucket),
        _ => false,
    }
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
    |entry| buckets.hash(entry.link.bucket(buckets))
}

fn leads_to<K>(buckets: &Buckets, bucket: u32) -> impl Fn(&Entry<K>) -> bool {
    move |entry| entry.link.bucket(buckets) == bucket
}

pub(crate) struct HashedTable<K> {
    entries: HashTable<Entry<K>>,
    hasher: RandomState,
    buckets: Buckets,
    keys: KeyFn<K>,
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

    /// The entities that have `key`, and how many they are.
    #[inline]
    pub(super) fn members(&self, key: &(impl Compare<K> + ?Sized)) -> Option<(Members<'_>, usize)> {
        Some(self.buckets.members(self.entry(key)?.link.bucket(&self.buckets)))
    }
}

impl<K: Hash + Eq + Clone + Send + Sync + 'static> HashedTable<K> {
    pub(crate) fn boxed(primary: bool, keys: KeyFn<K>) -> Box<dyn AnyTable> {
        let (entries, hasher, buckets) = Default::default();
        Box::new(Self { entries, hasher, buckets, keys, primary })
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
            if let Ok(mut entry) = self.entries.find_entry(buckets.hash(bucket), leads_to(buckets, bucket)) {
                entry.get_mut().link = number.map_or(Link::Bucket(bucket), |number| Link::Sole(entity(slots, number)));
            }
        });
    }

    fn tidy(&mut self) {
        self.buckets.end_change();
        while let Some(bucket) = self.buckets.next_empty() {
            let found = self.entries.find_entry(self.buckets.hash(bucket), leads_to(&self.buckets, bucket));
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
