//! Queries on a context: `fetch` makes the items, and `write` announces what they wrote.

mod guard;
mod listed;
mod others;

pub use guard::Query;
pub use others::Others;

use super::Context;
use super::write::{QueryShape, WriteLog};
use crate::fetch::{Iter, QueryData, ReadOnly};
use crate::matching::Selection;
use crate::schema::Schema;

pub(super) const fn shape_of<C: Schema, Q: QueryData<C>>() -> &'static QueryShape {
    const { &QueryShape { terms: Q::TERMS, written: Q::TERMS.written_bits(), constrain: Q::constrain } }
}

impl WriteLog {
    pub(crate) fn of<C: Schema, Q: QueryData<C>>() -> Self {
        Self::new(shape_of::<C, Q>())
    }
}

impl<C: Schema> Context<C> {
    /// Iterates over the entities that have the components of a read-only query.
    ///
    /// It needs only `&self`, so such queries nest.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone)] struct Health(i32);
    /// # context!(Game: Health);
    /// # let mut game = Context::<Game>::new();
    /// game.spawn_batch([Health(2), Health(3)]);
    /// assert_eq!(game.read::<&Health>().map(|health| health.0).sum::<i32>(), 5);
    /// ```
    #[inline]
    pub fn read<Q: ReadOnly<C>>(&self) -> Iter<'_, C, Q> {
        Iter::reading(self.typed_storage(), None)
    }

    /// Like [`read`](Self::read), for the members of a group or a matcher only.
    #[inline]
    #[track_caller]
    pub fn read_in<'a, Q: ReadOnly<C>>(&'a self, selection: impl Selection<'a, C>) -> Iter<'a, C, Q> {
        Iter::reading(self.typed_storage(), Some(selection.resolve(&self.core.groups)))
    }
}
