//! Ordered indices with computed keys.

use core::any::Any;
use core::fmt;
use core::marker::PhantomData;
use core::ops::RangeBounds;

use super::Context;
use super::read_access::{Lent, ReadAccess};
use crate::index::{Found, Keys, OrderedLookup, OrderedTable, fingerprint};
use crate::matching::Matcher;
use crate::schema::{OrPanic, Schema};
use crate::util::prelude::*;

/// Keeps the members of a matcher sorted by a key that is computed from their [`Key`](crate::Key) components.
///
/// To sort by a component or a field as it is, mark it `#[component(ordered_index)]` instead. The index lasts as long
/// as its context, and belongs to it as a [`Group`](crate::Group) does.
///
/// ```
/// # use ferritas::prelude::*;
/// use ferritas::OrderedIndex;
///
/// #[derive(Component, Clone)]
/// #[component(key)]
/// struct Health { current: u32, max: u32 }
/// context!(Game: Health);
///
/// let mut game = Context::<Game>::new();
/// let by_percent = OrderedIndex::new(&mut game, Matcher::all_of::<Health>(), |unit| {
///     100 * unit.health().current / unit.health().max
/// });
/// let giant = game.spawn(Health { current: 90, max: 900 });
/// game.spawn(Health { current: 8, max: 10 });
/// assert_eq!(by_percent.range(&game, ..).least(), Some(giant));
/// ```
pub struct OrderedIndex<C, K> {
    position: usize,
    fingerprint: u32,
    types: PhantomData<fn() -> (C, K)>,
}

impl<C: Schema, K: Ord + Clone + Send + Sync + 'static> OrderedIndex<C, K> {
    /// `key` must depend on nothing but its argument. It runs whenever a member's key component changes.
    #[track_caller]
    pub fn new(
        context: &mut Context<C>,
        matcher: Matcher<C>,
        key: impl Fn(Keys<'_, C>) -> K + Send + Sync + 'static,
    ) -> Self {
        let fingerprint = fingerprint(&matcher.pattern, Any::type_id(&key));
        let table = OrderedTable::boxed(Box::new(move |values, found| found(Found::Owned(key(Keys::new(values))))));
        let position = context.core.add_index(matcher.pattern, fingerprint, table).or_panic();
        Self { position, fingerprint, types: PhantomData }
    }

    /// The entities whose keys are in `range`, which may be `..` for all. One that ends before it starts is empty.
    #[track_caller]
    pub fn range(self, context: &impl ReadAccess<C>, range: impl RangeBounds<K>) -> OrderedLookup<'_, C, K> {
        let Lent { values, registries } = context.lend();
        OrderedLookup::new(registries.indices, values.slots(), self.position, self.fingerprint, range)
    }
}

impl<C, K> Clone for OrderedIndex<C, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, K> Copy for OrderedIndex<C, K> {}

impl<C: Schema, K> fmt::Debug for OrderedIndex<C, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ordered index {}", C::NAME, self.position)
    }
}
