//! What every kind of index can do.

use core::any::Any;

use crate::schema::{Component, ComponentRef, RawEntity};
use crate::storage::Slots;
use crate::util::prelude::*;

/// The components of an entity as they will be after a change, by lookup index.
pub(crate) type Values<'a> = &'a dyn Fn(usize) -> Option<ComponentRef<'a>>;

/// A key as a key function finds it. A borrowed one is cloned only if the index lacks it.
pub(crate) enum Found<'a, K> {
    Borrowed(&'a K),
    Owned(K),
}

impl<K> Found<'_, K> {
    pub(super) fn get(&self) -> &K {
        match self {
            Self::Borrowed(key) => key,
            Self::Owned(key) => key,
        }
    }

    pub(super) fn into_owned(self) -> K
    where
        K: Clone,
    {
        match self {
            Self::Borrowed(key) => key.clone(),
            Self::Owned(key) => key,
        }
    }
}

pub(super) type KeyFn<K> = Box<dyn for<'a> Fn(Values<'a>, &mut dyn FnMut(Found<'_, K>)) + Send + Sync>;

/// The key function of an index that the component in `column` declares.
pub(super) fn declared_key<T: Component, K>(column: usize, key: impl Fn(&T) -> &K + Send + Sync + 'static) -> KeyFn<K> {
    Box::new(move |values, found| {
        if let Some(value) = values(column).and_then(|value| value.downcast::<T>()) {
            found(Found::Borrowed(key(value)));
        }
    })
}

/// Stands for the number of an entity that is yet to be spawned.
pub(super) const UNBORN: usize = usize::MAX;

/// Who has a key.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    /// The entity with this number, which the pending change leaves alone.
    Other(usize),
    /// The entity at this position in the pending change.
    Pending(usize),
}

/// A table changes in steps, for any number of entities at once. `prepare` runs all user code (keys, hashes,
/// comparisons) and changes nothing that a lookup can see; `commit` runs none. So a panic or a refusal leaves the
/// index right.
///
/// `numbers` always has the number of each entity that was prepared, in that order and each at most once.
pub(crate) trait AnyTable: Any + Send + Sync {
    /// Adds an entity to the pending change, with the keys that `values` give it: none, without them.
    fn prepare<'a>(&mut self, values: Option<Values<'a>>);

    /// For a primary index: the first entity prepared since the last call that would share a key, and with whom.
    fn conflict(&mut self, numbers: &[usize]) -> Option<(usize, Holder)>;

    /// Makes the pending change. `slots` has the entities as they are after it.
    fn commit(&mut self, numbers: &[usize], slots: &Slots);

    /// Ends a change, made or not, and drops the keys that no entity has.
    fn tidy(&mut self);

    fn shrink_to_fit(&mut self);

    /// The number of keys.
    fn len(&self) -> usize;
}

/// The entity that has a number which a table holds.
#[inline(always)]
pub(super) fn entity(slots: &Slots, number: usize) -> RawEntity {
    slots.entity_numbered(number).expect("an index holds only live entities")
}
