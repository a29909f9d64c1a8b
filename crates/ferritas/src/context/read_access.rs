//! Asking indices from a context, or from within a query that writes.

use super::Context;
use super::untyped::Core;
use crate::fetch::{QueryData, Unwritten};
use crate::index::Indices;
use crate::matching::Groups;
use crate::observe::Cache;
use crate::schema::{Entity, Schema};

/// What an index can be asked through: a [`Context`]; while a query writes, its [`Others`](crate::Others); or in a
/// stage, a member's [`Query`](crate::stage::Query).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot read the context `{C}`",
    note = "pass a reference to the `Context<{C}>`, to the `Others` that `Query::split` gives, or to a stage's `Query`"
)]
pub trait ReadAccess<C: Schema>: Lend<C> {}

/// Seals [`ReadAccess`].
pub trait Lend<C: Schema> {
    /// The query that is running meanwhile. For a context, it is one that writes nothing.
    type Writes: QueryData<C>;

    fn lend(&self) -> Lent<'_, C, Self::Writes>;
}

/// Users can get one from [`Lend`], so it shows them nothing.
pub struct Lent<'a, C: Schema, Q> {
    pub(crate) values: Unwritten<'a, C, Q>,
    pub(crate) registries: Registries<'a>,
}

/// The parts of a context that stay readable while a query has its storage.
#[derive(Clone, Copy)]
pub(crate) struct Registries<'a> {
    pub(crate) indices: &'a Indices,
    pub(crate) groups: &'a Groups,
    pub(crate) caches: &'a [Cache],
    /// As in [`Core`].
    pub(crate) unreported: &'a [usize],
}

impl<C: Schema> ReadAccess<C> for Context<C> {}

impl<C: Schema> Lend<C> for Context<C> {
    type Writes = Entity<C>;

    #[inline(always)]
    fn lend(&self) -> Lent<'_, C, Entity<C>> {
        let Core { indices, groups, observers, unreported, .. } = &self.core;
        let registries = Registries { indices, groups, caches: observers.caches(), unreported };
        Lent { values: Unwritten::whole(self.typed_storage()), registries }
    }
}

/// So that `&game` works where `game` is a reference already.
macro_rules! through_reference {
    ($($reference:ty),*) => {$(
        impl<C: Schema, R: ReadAccess<C>> ReadAccess<C> for $reference {}

        impl<C: Schema, R: ReadAccess<C>> Lend<C> for $reference {
            type Writes = R::Writes;

            #[inline(always)]
            fn lend(&self) -> Lent<'_, C, R::Writes> {
                (**self).lend()
            }
        }
    )*};
}
through_reference!(&R, &mut R);
