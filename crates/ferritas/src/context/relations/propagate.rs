//! A query that goes down a hierarchy.

use crate::context::Context;
use crate::context::query::shape_of;
use crate::fetch::{QueryData, QueryItem, write_parents_first};
use crate::schema::{Error, Has, Writable};

/// Runs the query `(&mut T, Q)` parents first along the relation in `column`, and announces its writes.
#[inline]
pub(crate) fn propagate<C: Has<T>, T: Writable, Q: QueryData<C>>(
    context: &mut Context<C>,
    column: usize,
    write: impl for<'a> FnMut(Option<&'a T>, &'a mut T, QueryItem<'a, C, Q>),
) -> Result<(), Error> {
    let shape = shape_of::<C, (&mut T, Q)>();
    let is_watched = context.core.begin_query(shape, None);
    let mut scratch = core::mem::take(&mut context.core.scratch.relations);
    write_parents_first::<C, T, Q>(
        context.typed_storage_mut(),
        column,
        &mut scratch.marked,
        &mut scratch.waiting,
        write,
    );
    context.core.scratch.relations = scratch;
    if is_watched { context.core.end_query(shape, None, usize::MAX) } else { Ok(()) }
}
