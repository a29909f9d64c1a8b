//! A list that is quick both to walk and to remove from.

use core::hash::Hash;
use core::ops::Deref;

use super::prelude::*;

/// Values with their keys, in no particular order. Inserting and removing take constant time.
pub(crate) struct KeyedList<K, V> {
    entries: Vec<(K, V)>,
    positions: HashMap<K, usize>,
}

impl<K, V> Default for KeyedList<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), positions: HashMap::default() }
    }
}

impl<K: Copy + Hash + Eq, V> KeyedList<K, V> {
    /// Makes `value` that of `key`, or with `None` removes the key.
    pub(crate) fn set(&mut self, key: K, value: Option<V>) {
        if let Some(position) = self.positions.remove(&key) {
            self.entries.swap_remove(position);
            self.positions.extend(self.entries.get(position).map(|moved| (moved.0, position)));
        }
        if let Some(value) = value {
            self.positions.insert(key, self.entries.len());
            self.entries.push((key, value));
        }
    }
}

impl<K, V> Deref for KeyedList<K, V> {
    type Target = [(K, V)];

    #[inline(always)]
    fn deref(&self) -> &[(K, V)] {
        &self.entries
    }
}
