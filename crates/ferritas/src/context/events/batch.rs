//! What a collector hands out.

use core::fmt;
use core::ops::Deref;

use crate::context::Context;
use crate::observe::{Drained, Record};
use crate::schema::{Component, Entity, Has, Schema};
use crate::storage::{EntityList, Slots, Span, Spanned};
use crate::util::Tagged;

/// The entities that a collector gathered: each once, in the order first collected.
///
/// It is a slice of handles, and stays the same while a system edits the context. Some of the
/// entities may be destroyed, unless a filter has dropped those.
pub struct Batch<'a, C: Schema>(
    /// Old values claim to be `Send + Sync`; the tag takes that back for a `local` context.
    Tagged<&'a mut Drained, C::Mode>,
);

impl<'a, C: Schema> Batch<'a, C> {
    pub(super) fn new(drained: &'a mut Drained) -> Self {
        Self(Tagged::new(drained))
    }

    /// Whether there is neither an entity nor a value to take.
    pub(crate) fn is_idle(&self) -> bool {
        self.0.is_idle()
    }

    /// Iterates over the handles.
    pub fn iter(&self) -> core::iter::Copied<core::slice::Iter<'_, Entity<C>>> {
        (**self).iter().copied()
    }

    /// Calls `visit` for each entity that is alive when its turn comes, and lets it change anything.
    ///
    /// Use it where `visit` destroys: that may take later entities of the batch along, through a
    /// [`Relation`](crate::Relation) or a handler.
    pub fn walk(&self, context: &mut Context<C>, mut visit: impl FnMut(&mut Context<C>, Entity<C>)) {
        for entity in self {
            if context.contains(entity) {
                visit(context, entity);
            }
        }
    }

    /// The `T` that `entity` had when the last batch was drained. It is `None` if it had none, and may be if
    /// that has not changed since.
    ///
    /// # Panics
    ///
    /// Unless the trigger [keeps](crate::Trigger::keep) `T`.
    #[track_caller]
    pub fn previous<T: Component>(&self, entity: Entity<C>) -> Option<&T>
    where
        C: Has<T>,
    {
        self.kept(entity, |record| record.previous)
    }

    /// The `T` that `entity` lost last, by removal or destruction, since the last batch was drained.
    ///
    /// # Panics
    ///
    /// Unless the trigger [keeps](crate::Trigger::keep) `T`.
    #[track_caller]
    pub fn removed<T: Component>(&self, entity: Entity<C>) -> Option<&T>
    where
        C: Has<T>,
    {
        self.kept(entity, |record| record.removed)
    }

    #[track_caller]
    fn kept<T: Component>(&self, entity: Entity<C>, position: fn(&Record) -> Option<u32>) -> Option<&T>
    where
        C: Has<T>,
    {
        let Some(kept) = self.0.values.kept.iter().find(|kept| kept.column() == C::INDEX) else {
            not_asked::<C, T>("keep")
        };
        kept.values.get(position(kept.records.get(&entity.raw)?)? as usize)?.downcast()
    }

    /// Hands over each `T` that was removed, replaced, or lost with its entity, oldest first, whatever
    /// the filters say. Those not taken are dropped at the next drain.
    ///
    /// # Panics
    ///
    /// Unless the trigger [takes over](crate::Trigger::take_over) `T`.
    #[track_caller]
    pub fn take<T: Component>(&mut self) -> impl Iterator<Item = (Entity<C>, T)>
    where
        C: Has<T>,
    {
        let Some(taken) = self.0.values.taken.iter_mut().find(|taken| taken.column() == C::INDEX) else {
            not_asked::<C, T>("take_over")
        };
        core::iter::from_fn(|| Some((taken.owners.pop()?.typed(), taken.values.pop()?)))
    }

    /// Whether the handle was collected for one entity, and after a restore or a load for another.
    /// Only a [transient](crate::Trigger::transient) collector meets that: its view should start afresh.
    pub fn is_reborn(&self, entity: Entity<C>) -> bool {
        self.0.is_reborn(entity.raw)
    }
}

#[cold]
#[track_caller]
fn not_asked<C: Schema, T: Component>(call: &str) -> ! {
    let name = T::NAME;
    panic!("this {} batch has no values of {name}. Ask for them with `.{call}::<{name}>()` on the trigger.", C::NAME)
}

impl<C: Schema> Deref for Batch<'_, C> {
    type Target = [Entity<C>];

    fn deref(&self) -> &[Entity<C>] {
        Entity::typed_slice(&self.0.entities)
    }
}

impl<C: Schema> EntityList<C> for Batch<'_, C> {}

impl<C: Schema> Spanned<C> for Batch<'_, C> {
    #[inline(always)]
    fn handles(&self) -> &[Entity<C>] {
        self
    }

    #[inline(always)]
    fn spans(&self) -> &[Span] {
        self.0.entities.spans()
    }

    #[inline(always)]
    fn are_all_in_place(&self, slots: &Slots) -> bool {
        self.0.entities.are_all_in_place(slots)
    }
}

impl<'a, C: Schema> IntoIterator for Batch<'a, C> {
    type Item = Entity<C>;
    type IntoIter = core::iter::Copied<core::slice::Iter<'a, Entity<C>>>;

    fn into_iter(self) -> Self::IntoIter {
        Entity::typed_slice(&self.0.into_inner().entities).iter().copied()
    }
}

impl<'b, C: Schema> IntoIterator for &'b Batch<'_, C> {
    type Item = Entity<C>;
    type IntoIter = core::iter::Copied<core::slice::Iter<'b, Entity<C>>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<C: Schema> fmt::Debug for Batch<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
