//! The components that a view shows.

use crate::context::Context;
use crate::schema::terms::for_tuples;
use crate::schema::{Component, Entity, Has, Schema};
use crate::util::prelude::*;

/// What a view shows of an entity: a component, an `Option` of one, or a tuple of up to 12 of those.
///
/// Each must be `Clone` and `PartialEq`, since a view is told only of what differs from the copy that it saw last.
#[diagnostic::on_unimplemented(
    message = "a view cannot show `{Self}`",
    note = "it shows a component of `{C}` that is `Clone` and `PartialEq`, an `Option` of one, or a tuple of those"
)]
pub trait ViewComponents<C: Schema>: Copied<C> {}

impl<C: Schema, T: Copied<C>> ViewComponents<C> for T {}

pub trait Copied<C: Schema>: Clone + PartialEq + Send + 'static {
    /// Adds the lookup indices of the components.
    fn list(required: &mut Vec<usize>, optional: &mut Vec<usize>);

    /// `None` if the entity lacks one that is required.
    fn copy(context: &Context<C>, entity: Entity<C>) -> Option<Self>;
}

impl<C: Has<T>, T: Component + Clone + PartialEq + Send> Copied<C> for T {
    fn list(required: &mut Vec<usize>, _: &mut Vec<usize>) {
        required.push(C::INDEX);
    }

    fn copy(context: &Context<C>, entity: Entity<C>) -> Option<Self> {
        context.get(entity).cloned()
    }
}

impl<C: Has<T>, T: Component + Clone + PartialEq + Send> Copied<C> for Option<T> {
    fn list(_: &mut Vec<usize>, optional: &mut Vec<usize>) {
        optional.push(C::INDEX);
    }

    fn copy(context: &Context<C>, entity: Entity<C>) -> Option<Self> {
        Some(context.get(entity).cloned())
    }
}

macro_rules! copied_tuple {
    ($($type:ident $value:ident)*) => {
        impl<C: Schema, $($type: Copied<C>),*> Copied<C> for ($($type,)*) {
            fn list(_required: &mut Vec<usize>, _optional: &mut Vec<usize>) {
                $($type::list(_required, _optional);)*
            }

            fn copy(_context: &Context<C>, _entity: Entity<C>) -> Option<Self> {
                Some(($($type::copy(_context, _entity)?,)*))
            }
        }
    };
}
for_tuples!(copied_tuple);
