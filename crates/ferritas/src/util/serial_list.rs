//! A list that keeps the order in which its items came, and is quick to remove from.

use super::prelude::*;

/// Items by ascending serial number. Removing one leaves a gap, until half the list is gaps.
pub(crate) struct SerialList<T> {
    entries: Vec<(u64, Option<T>)>,
    len: usize,
}

impl<T> Default for SerialList<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), len: 0 }
    }
}

impl<T> SerialList<T> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// `serial` is above all earlier ones.
    pub(crate) fn push(&mut self, serial: u64, item: T) {
        self.entries.push((serial, Some(item)));
        self.len += 1;
    }

    pub(crate) fn remove(&mut self, serial: u64) -> Option<T> {
        let position = self.entries.binary_search_by_key(&serial, |entry| entry.0).ok()?;
        let item = self.entries[position].1.take()?;
        self.len -= 1;
        if self.len * 2 <= self.entries.len() {
            self.entries.retain(|entry| entry.1.is_some());
        }
        Some(item)
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().filter_map(|entry| entry.1.as_ref())
    }

    #[inline]
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter_map(|entry| entry.1.as_mut())
    }
}
