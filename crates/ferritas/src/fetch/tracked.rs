//! Writes that count only when they happen.

use core::fmt;
use core::ops::{Deref, DerefMut};

/// In a query, a mutable borrow that counts as a replace only if it is used mutably.
///
/// `&mut T` counts for every entity that the loop is given, which is the faster choice when
/// nearly all are written.
///
/// ```
/// # use ferritas::prelude::*;
/// # #[derive(Component, Clone)] struct Health(i32);
/// # context!(Game: Health);
/// # let mut game = Context::<Game>::new();
/// let [_, overfull] = [game.spawn(Health(50)), game.spawn(Health(120))];
/// let mut changed = Collector::new(&mut game, Matcher::all_of::<Health>().updated());
///
/// game.query::<Tracked<Health>>().for_each(|mut health| {
///     if health.0 > 100 {
///         health.0 = 100;
///     }
/// });
/// assert_eq!(*changed.drain(&mut game), [overfull]);
/// ```
pub struct Tracked<'a, T> {
    pub(super) value: &'a mut T,
    pub(super) written: &'a mut u8,
}

impl<T> Deref for Tracked<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Tracked<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        *self.written = 1;
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Tracked<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
