//! A list whose positions are reused.

use core::ops::{Index, IndexMut};

use crate::util::prelude::*;

pub(super) struct Pool<T> {
    items: Vec<T>,
    free: Vec<u32>,
}

impl<T> Pool<T> {
    pub(super) fn new() -> Self {
        Self { items: Vec::new(), free: Vec::new() }
    }

    pub(super) fn used(&self) -> usize {
        self.items.len() - self.free.len()
    }

    /// Returns its position, which is a released one or else the next.
    pub(super) fn insert(&mut self, item: T) -> usize {
        if let Some(position) = self.free.pop() {
            self.items[position as usize] = item;
            return position as usize;
        }
        self.items.push(item);
        // So that releasing never allocates.
        self.free.reserve(self.items.capacity());
        self.items.len() - 1
    }

    pub(super) fn release(&mut self, position: usize) {
        self.free.push(position as u32);
    }

    pub(super) fn clear(&mut self) {
        self.items.clear();
        self.free.clear();
    }
}

impl<T> Index<usize> for Pool<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, position: usize) -> &T {
        &self.items[position]
    }
}

impl<T> IndexMut<usize> for Pool<T> {
    #[inline(always)]
    fn index_mut(&mut self, position: usize) -> &mut T {
        &mut self.items[position]
    }
}
