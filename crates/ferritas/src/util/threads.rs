//! Work on rayon's current pool, or without the `parallel` feature on this thread.

#[cfg(feature = "parallel")]
pub(crate) use rayon::{current_num_threads as count, join};

#[cfg(not(feature = "parallel"))]
pub(crate) fn count() -> usize {
    1
}

#[cfg(not(feature = "parallel"))]
pub(crate) fn join<L, R>(left: impl FnOnce() -> L + Send, right: impl FnOnce() -> R + Send) -> (L, R) {
    (left(), right())
}

/// Calls `work` with each item and its position. Any thread may take any item.
pub(crate) fn for_each<T: Send>(items: &mut [T], work: &(dyn Fn(usize, &mut T) + Sync)) {
    fn halve<T: Send>(first: usize, items: &mut [T], work: &(dyn Fn(usize, &mut T) + Sync)) {
        match items {
            [] => {}
            [item] => work(first, item),
            _ => {
                let middle = items.len() / 2;
                let (left, right) = items.split_at_mut(middle);
                join(|| halve(first, left, work), || halve(first + middle, right, work));
            }
        }
    }
    halve(0, items, work);
}
